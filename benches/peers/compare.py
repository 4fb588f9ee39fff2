"""Runs boolsieve beside caspo and clingo on a folder of cases, and checks that the answers agree.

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
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

HERE = Path(__file__).resolve().parent
# The peers compress the prior as caspo does.
SAME_CLAUSES = ["--compression", "caspo"]
ROOT = HERE.parents[1]
PACKAGES = [
    "caspo==4.0.3",
    "clingo",
    "cmaboss",
    "joblib",
    "networkx",
    "pydot",
    "scikit-learn",
    "scipy",
    "seaborn",
]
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
    """`clingo` takes the faster of `cores` and `default`, which can also be named. Or `caspo`."""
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
            runs = repeat(command, min(self.limit, best[0].seconds + 10) if best else self.limit)
            timing = median(
                [Timing(json.loads(run.output)["seconds"], run.megabytes, run.output) for run in runs]
            )
            if timing and (not best or timing.seconds < best[0].seconds):
                best = (timing, search)
        agree = None
        if ours and best:
            found, expected = json.loads((scratch / "learn.json").read_text()), json.loads(best[0].output)
            agree = all(int(found[key]) == expected[key] for key in ("rss", "size", "networks"))
        peer = f"clingo ({best[1] if best else ', '.join(searches)})"
        self.report(f"{case.name}: learn", ours, peer, best[0] if best else None, agree)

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


def install(environment: Path) -> Path:
    programs = environment / "bin"
    if not (programs / "caspo").exists():
        venv.create(environment, with_pip=True)
        subprocess.run([programs / "pip", "install", "--quiet", *PACKAGES], check=True)
    return programs


def build() -> Path:
    command = ["cargo", "build", "--release", "--message-format", "json-render-diagnostics"]
    messages = subprocess.run(
        command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True
    ).stdout.splitlines()
    return Path(next(path for line in messages if (path := json.loads(line).get("executable"))))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the folder of cases")
    parser.add_argument("--cases", type=Path, help="a TOML list of cases, with paths relative to the folder")
    parser.add_argument("--only", default="", help="take only the cases with this in their name")
    parser.add_argument("--options", default="--length 2", help="options of `learn`, without --cases")
    parser.add_argument("--peers", default="clingo", help="clingo, caspo or clingo,caspo, without --cases")
    parser.add_argument("--time-limit", type=float, default=600, help="seconds for each process")
    parser.add_argument(
        "--maboss", action="store_true", help="also compare networks with feedback with MaBoSS"
    )
    parser.add_argument("--boolsieve", type=Path, help="the program [default: build it]")
    parser.add_argument(
        "--environment", type=Path, default=ROOT / "target" / "peers", help="where the peers go"
    )
    args = parser.parse_args()

    if args.cases:
        cases = [Case(**case) for case in tomllib.loads(args.cases.read_text())["case"]]
    else:
        cases = list(discover(args.folder, args.options.split(), args.peers.split(",")))
    bench = Bench(args.boolsieve or build(), install(args.environment), args.folder, args.time_limit)
    print("| Work | boolsieve, s | MB | Peer | Peer, s | MB | Ratio | Answers |")
    print("|---|--:|--:|---|--:|--:|--:|---|")
    for case in cases:
        if args.only in case.name:
            bench.compare(case)
    if args.maboss:
        print(flush=True)
        subprocess.run(
            [bench.programs / "python", HERE / "maboss.py", bench.boolsieve, args.folder], check=True
        )
    sys.exit(1 if bench.disagreements else 0)


if __name__ == "__main__":
    main()
