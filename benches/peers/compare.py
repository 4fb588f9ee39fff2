"""Runs boolsieve beside RC2, caspo and clingo on a folder of cases, and checks that the answers agree.

The peers are installed from PyPI into a scratch environment on first use. Each case is a subfolder
with one prior (*.sif) and one or more MIDAS files, unless --cases names a list of them. Needs
Python 3.11 and GNU time.
"""

import argparse
import csv
import json
import os
import signal
import statistics
import subprocess
import sys
import tempfile
import time
import tomllib
import venv
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

HERE = Path(__file__).resolve().parent
# The peers compress the prior as caspo does.
SAME_CLAUSES = ["--compression", "caspo"]
ROOT = HERE.parents[1]
PACKAGES = {"rc2": ["python-sat"], "maboss": ["cmaboss"]}
CASPO_PACKAGES = ["caspo==4.0.3", "clingo", "joblib", "networkx", "pydot", "scikit-learn", "scipy", "seaborn"]
"""What every other peer needs."""
STOPPED_AT_LIMIT = 3
"""The exit status of a boolsieve that ran out of time."""
REPEAT_SECONDS = 3.0
"""A job is repeated, up to nine times, until it has run this long, and the median counts."""

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Case:
    name: str
    prior: str
    data: str
    time: int
    options: list[str] = field(default_factory=list)
    peers: list[str] = field(default_factory=lambda: ["clingo"])
    """`clingo` takes the faster of `cores` and `default`, which can also be named. Or `caspo`, or `rc2`."""
    scenarios: str | None = None


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float
    output: str


def run_once(command: Command, limit: float) -> Timing | None:
    """The wall time and peak memory of a whole process, or None if it passes `limit`."""
    with tempfile.NamedTemporaryFile("r") as memory:
        start = time.perf_counter()
        timed = ["time", "-f", "%M", "-o", memory.name, *command]
        pipe = subprocess.PIPE
        with subprocess.Popen(timed, stdout=pipe, stderr=pipe, text=True, start_new_session=True) as process:
            try:
                output, errors = process.communicate(timeout=limit)
            except subprocess.TimeoutExpired:
                return None
            finally:
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGKILL)
        seconds = time.perf_counter() - start
        if process.returncode != 0:
            raise RuntimeError(f"{command[0]} failed: {errors.strip()[-500:]}")
        return Timing(seconds, int(memory.read()) / 1024, output)


def repeat(command: Command, limit: float) -> list[Timing]:
    runs: list[Timing] = []
    while len(runs) < 9 and sum(run.seconds for run in runs) < REPEAT_SECONDS:
        if (run := run_once(command, limit)) is None:
            break
        runs.append(run)
    return runs


def median(runs: Sequence[Timing]) -> Timing | None:
    if not runs:
        return None
    seconds = statistics.median(run.seconds for run in runs)
    return Timing(seconds, max(run.megabytes for run in runs), runs[0].output)


def solving_time(command: Command, limit: float) -> Timing | None:
    """The median of the seconds that a peer's script reports for its solver alone."""
    runs = repeat(command, limit)
    return median([Timing(json.loads(run.output)["seconds"], run.megabytes, run.output) for run in runs])


def same_result(out: Path, theirs: Timing, keys: Sequence[str]) -> bool:
    """Whether what `learn` wrote to `out` agrees with what a peer's script printed."""
    found, expected = json.loads((out / "learn.json").read_text()), json.loads(theirs.output)
    return all(int(found[key]) == expected[key] for key in keys)


def total(timings: Sequence[Timing | None]) -> Timing | None:
    finished = [timing for timing in timings if timing]
    if len(finished) < len(timings):
        return None
    return Timing(
        sum(timing.seconds for timing in finished), max(timing.megabytes for timing in finished), ""
    )


def rows(path: Path) -> list[dict[str, str]]:
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def answer(step: str, out: Path) -> object:
    """What a step wrote, in a form that ignores order and the choice of representatives."""
    if step == "learn":
        networks = rows(out / "networks.csv")
        return {
            frozenset(name for name, cell in row.items() if "<-" in name and cell == "1") for row in networks
        }
    if step == "classify":
        return sorted(int(row["networks"]) for row in rows(out / "behaviors.csv"))
    if step == "design":
        cues = [
            (row["id"], frozenset(n for n, cell in row.items() if n[:3] == "TR:" and cell == "1"))
            for row in rows(out / "designs.csv")
        ]
        return {frozenset(present for other, present in cues if other == design) for design, _ in cues}
    name = {"predict": "predictions.csv", "control": "strategies.csv"}[step]
    return {
        frozenset((n, round(float(cell), 9)) for n, cell in row.items() if round(float(cell), 9))
        for row in rows(out / name)
    }


@dataclass
class Bench:
    boolsieve: Path
    programs: Path
    folder: Path
    limit: float
    disagreements: int = 0
    rc2_ratios: list[float] = field(default_factory=list)

    def report(
        self, work: str, ours: Timing | None, peer: str, theirs: Timing | None, agree: bool | None
    ) -> None:
        def cells(timing: Timing | None) -> str:
            return f"{timing.seconds:.3f} | {timing.megabytes:.0f}" if timing else f"> {self.limit:.0f} | "

        ratio = ""
        if ours:
            ratio = (
                f"{theirs.seconds / ours.seconds:,.1f}" if theirs else f"> {self.limit / ours.seconds:,.0f}"
            )
        elif theirs:
            ratio = f"< {theirs.seconds / self.limit:.2f}"
        self.disagreements += agree is False
        verdict = {True: "same", False: "DIFFERENT", None: "not compared"}[agree]
        print(f"| {work} | {cells(ours)} | {peer} | {cells(theirs)} | {ratio} | {verdict} |", flush=True)

    def arguments(self, case: Case) -> list[str | Path]:
        return [self.folder / case.prior, self.folder / case.data, str(case.time), *case.options]

    def against_clingo(self, case: Case, searches: Sequence[str], scratch: Path) -> None:
        learn: Command = [self.boolsieve, "--out", scratch, "learn", *self.arguments(case), *SAME_CLAUSES]
        ours = median(repeat(learn, self.limit))
        best: tuple[Timing, str] | None = None
        for search in searches:
            command = [
                self.programs / "python",
                HERE / "clingo_learn.py",
                *self.arguments(case),
                "--search",
                search,
            ]
            timing = solving_time(command, min(self.limit, best[0].seconds + 10) if best else self.limit)
            if timing and (not best or timing.seconds < best[0].seconds):
                best = (timing, search)
        agree = same_result(scratch, best[0], ["rss", "size", "networks"]) if ours and best else None
        peer = f"clingo ({best[1] if best else ', '.join(searches)})"
        self.report(f"{case.name}: learn", ours, peer, best[0] if best else None, agree)

    def against_rc2(self, case: Case, scratch: Path) -> None:
        """boolsieve finds the optimum and counts its family. RC2 finds the optimum alone."""
        wcnf, out = scratch / "problem.wcnf", scratch / "out"
        learn: Command = [self.boolsieve, "learn", *self.arguments(case), *SAME_CLAUSES, "--count"]
        # The file is written before the search, which the time limit then cuts short.
        export = [*learn, "--out", scratch / "export", "--write-wcnf", wcnf, "--time-limit", "0.1"]
        exported = subprocess.run(export, capture_output=True, text=True)
        if exported.returncode not in (0, STOPPED_AT_LIMIT):
            raise RuntimeError(f"{case.name} could not be exported: {exported.stderr.strip()[-500:]}")
        ours = median(repeat([*learn, "--out", out], self.limit))
        theirs = solving_time([self.programs / "python", HERE / "rc2_optimum.py", wcnf], self.limit)
        agree = same_result(out, theirs, ["rss", "size"]) if ours and theirs else None
        self.report(f"{case.name}: learn --count", ours, "RC2", theirs, agree)
        own, peer = (timing.seconds if timing else self.limit for timing in (ours, theirs))
        self.rc2_ratios.append(peer / own)

    def against_caspo(self, case: Case, scratch: Path) -> None:
        """Both sides take each step from boolsieve's files, so a step is compared on its own."""
        out, theirs_out = scratch / "boolsieve", scratch / "caspo"
        networks, behaviors, setup = out / "networks.csv", out / "behaviors.csv", out / "setup.json"
        steps: dict[str, Command] = {
            "learn": self.arguments(case),
            "classify": [networks, setup],
            "design": [behaviors, setup],
            "predict": [behaviors, setup],
        }
        if case.scenarios:
            steps["control"] = [networks, self.folder / case.scenarios]
        timings = []
        for step, arguments in steps.items():
            own = SAME_CLAUSES if step == "learn" else []
            ours = median(repeat([self.boolsieve, "--out", out, step, *arguments, *own], self.limit))
            theirs = median(
                repeat(
                    [self.programs / "caspo", "--quiet", "--out", theirs_out, step, *arguments], self.limit
                )
            )
            agree = answer(step, out) == answer(step, theirs_out) if ours and theirs else None
            self.report(f"{case.name}: {step}", ours, "caspo", theirs, agree)
            timings.append((ours, theirs))
            if not ours:
                return
        sides = [total([pair[side] for pair in timings[:3]]) for side in (0, 1)]
        self.report(f"{case.name}: learn, classify and design", sides[0], "caspo", sides[1], None)

    def compare(self, case: Case) -> None:
        for peer in case.peers:
            with tempfile.TemporaryDirectory() as scratch:
                if peer == "caspo":
                    self.against_caspo(case, Path(scratch))
                elif peer == "rc2":
                    self.against_rc2(case, Path(scratch))
                else:
                    self.against_clingo(
                        case, ["cores", "default"] if peer == "clingo" else [peer], Path(scratch)
                    )


def discover(folder: Path, options: list[str], peers: list[str]) -> Iterator[Case]:
    """A case for each MIDAS file beside a lone prior, at the file's last time."""
    for data in sorted(folder.glob("*/*.csv")):
        priors = list(data.parent.glob("*.sif"))
        times = {
            float(cell) for row in rows(data) for name, cell in row.items() if name.startswith("DA:") and cell
        }
        if len(priors) == 1 and times:
            name = str(data.relative_to(folder))
            yield Case(name, str(priors[0].relative_to(folder)), name, int(max(times)), options, peers)


def install(environment: Path, peers: Iterable[str]) -> Path:
    programs = environment / "bin"
    if not (programs / "pip").exists():
        venv.create(environment, with_pip=True)
    packages = {package for peer in peers for package in PACKAGES.get(peer, CASPO_PACKAGES)}
    pip: Command = [programs / "pip", "install", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, *sorted(packages)], check=True)
    return programs


def build() -> Path:
    command = ["cargo", "build", "--release", "--message-format", "json-render-diagnostics"]
    messages = subprocess.run(
        command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True
    ).stdout.splitlines()
    return Path(next(path for line in messages if (path := json.loads(line).get("executable"))))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    data = os.environ.get("BOOLSIEVE_DATA")
    parser.add_argument(
        "folder", type=Path, nargs="?", default=data, help="the folder of cases [default: $BOOLSIEVE_DATA]"
    )
    parser.add_argument("--cases", type=Path, help="a TOML list of cases, with paths relative to the folder")
    parser.add_argument(
        "--only", nargs="+", default=[""], help="take only cases with one of these in their name"
    )
    parser.add_argument("--options", default="--length 2", help="options of `learn`, without --cases")
    parser.add_argument("--peers", default="clingo", help="some of rc2,clingo,caspo, without --cases")
    parser.add_argument(
        "--time-limit", type=float, help="seconds for each process [default: that of --cases, or 600]"
    )
    parser.add_argument(
        "--maboss", action="store_true", help="also compare networks with feedback with MaBoSS"
    )
    parser.add_argument("--boolsieve", type=Path, help="the program [default: build it]")
    parser.add_argument(
        "--environment", type=Path, default=ROOT / "target" / "peers", help="where the peers go"
    )
    args = parser.parse_args()

    if not args.folder:
        parser.error("name the folder of cases, or set BOOLSIEVE_DATA")
    suite = tomllib.loads(args.cases.read_text()) if args.cases else {}
    if args.cases:
        cases = [Case(**suite.get("every_case", {}) | case) for case in suite["case"]]
    else:
        cases = list(discover(args.folder, args.options.split(), args.peers.split(",")))
    cases = [case for case in cases if any(part in case.name for part in args.only)]
    peers = [peer for case in cases for peer in case.peers] + (["maboss"] if args.maboss else [])
    if not peers:
        parser.error("there is no case to run")
    limit = args.time_limit or suite.get("time_limit", 600)
    bench = Bench(args.boolsieve or build(), install(args.environment, peers), args.folder, limit)
    print("| Work | boolsieve, s | MB | Peer | Peer, s | MB | Ratio | Answers |")
    print("|---|--:|--:|---|--:|--:|--:|---|")
    for case in cases:
        bench.compare(case)
    if ratios := bench.rc2_ratios:
        print(
            f"\nBeside RC2, the geometric mean of the {len(ratios)} ratios is"
            f" {statistics.geometric_mean(ratios):.2f} and the least is {min(ratios):.2f}."
            f" An unfinished run counts as {limit:g} s."
        )
    if args.maboss:
        print(flush=True)
        subprocess.run(
            [bench.programs / "python", HERE / "maboss.py", bench.boolsieve, args.folder], check=True
        )
    sys.exit(1 if bench.disagreements else 0)


if __name__ == "__main__":
    main()
