"""Compares boolsieve with MaBoSS (`cmaboss` on PyPI) on networks with feedback, on one core.

MaBoSS runs in continuous time with every rate 1, so in one unit of time it updates each rule once
on average, as one round does. Both get the same number of rounds. MaBoSS is timed inside this
process and keeps only the readouts and the last time point; boolsieve is timed as a whole process,
files included. Times are CPU seconds.

Usage: python maboss.py BOOLSIEVE DATA
"""

import argparse
import csv
import json
import random
import re
import resource
import subprocess
import tempfile
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import cmaboss  # type: ignore[import-not-found,import-untyped,unused-ignore]

WYNN = Path(__file__).resolve().parents[2] / "datasets" / "wynn-2018"
NAME = re.compile(r"[\w+-]+")
OPERATORS = {"and": "&", "or": "|", "not": "!"}
REPLICATES = 100
SCORING_ROUNDS = 15

Rules = Mapping[str, str]
"""For each species, its rule as BooleanNet text, or nothing."""


@dataclass(frozen=True)
class Comparison:
    """How many things each program does in a CPU second."""

    task: str
    unit: str
    boolsieve: float
    maboss: float

    @property
    def ratio(self) -> float:
        return self.boolsieve / self.maboss


def run_boolsieve(binary: Path, out: Path, *args: object) -> float:
    """Runs a command on one thread, and gives its CPU seconds."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [str(word) for word in (binary, *args, "--threads", 1, "--quiet", "--out", out)]
    subprocess.run(command, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def read_booleannet(path: Path) -> tuple[dict[str, str], dict[str, bool]]:
    """The rules of a model, and its constant start values."""
    rules: dict[str, str] = {}
    starts: dict[str, bool] = {}
    for line in path.read_text().splitlines():
        *targets, value = line.split("#")[0].split(":")[-1].split("=")
        names = [target.strip(" *") for target in targets]
        if "*" in line:
            rules |= dict.fromkeys(names, value)
        else:
            starts |= dict.fromkeys(names, value.strip() == "True")
    named = [*starts, *(name for rule in rules.values() for name in NAME.findall(rule))]
    return {name: "" for name in named if name not in OPERATORS} | rules, starts


def run_maboss(
    rules: Rules, starts: Mapping[str, bool], readouts: Sequence[str], rounds: int, replicates: int
) -> list[float]:
    """The final probability of each readout."""
    nodes = {name: f"n{number}" for number, name in enumerate(rules)}
    words = nodes | OPERATORS
    network = "".join(
        f"Node {nodes[name]} {{ logic = {NAME.sub(lambda word: words[word[0]], rule or name)};"
        " rate_up = @logic ? 1 : 0; rate_down = @logic ? 0 : 1; }\n"
        for name, rule in rules.items()
    )
    config = (
        f"time_tick = {rounds / 10}; max_time = {rounds}; sample_count = {replicates};"
        "thread_count = 1; statdist_traj_count = 0; use_physrandgen = 0;"
        + "".join(f"{nodes[name]}.istate = {int(value)};" for name, value in starts.items())
        + "".join(f"{nodes[name]}.is_internal = 1;" for name in rules if name not in readouts)
    )
    result = engine(len(rules))(network_str=network, config_str=config).run(only_last_state=True)
    values, _, names = result.get_last_nodes_probtraj()[:3]
    final = dict(zip(names, values[-1], strict=True))
    return [float(final.get(nodes[name], 0)) for name in readouts]


def engine(species: int) -> type:
    """MaBoSS's simulator, in the narrowest build that holds so many species."""
    if species <= 64:
        return cmaboss.MaBoSSSim  # type: ignore[no-any-return]
    width = next(width for width in (128, 256, 512, 1024) if species <= width)
    return __import__(f"cmaboss_{width}n").MaBoSSSim  # type: ignore[no-any-return]


def maboss_values(rules: Rules, conditions: Iterable[Mapping[str, str]], rounds: int) -> list[float]:
    """The value of each readout in each condition."""
    values: list[float] = []
    for row in conditions:
        held = {key[4:]: cell == "1" for key, cell in row.items() if key.startswith("SET:") and cell}
        readouts = [key[3:] for key in row if key.startswith("DV:")]
        values += run_maboss({**rules, **dict.fromkeys(held, "")}, held, readouts, rounds, REPLICATES)
    return values


def check_agreement(binary: Path, out: Path) -> None:
    """Fixed points do not depend on the update scheme, so both programs must reach the same ones."""
    model, conditions = WYNN / "fifteen-final.booleannet", WYNN / "five-readouts.csv"
    run_boolsieve(binary, out, "simulate", model, conditions)
    rows = read_rows(conditions)
    readouts = [key[3:] for key in rows[0] if key.startswith("DV:")]
    ours = [float(row[name]) for row in read_rows(out / "simulation.csv") for name in readouts]
    theirs = maboss_values(read_booleannet(model)[0], rows, 100)
    if any(abs(a - b) > 0.02 for a, b in zip(ours, theirs, strict=True)):
        raise SystemExit(f"boolsieve and MaBoSS disagree on {model.name}: {ours} and {theirs}")


def compare_scoring(binary: Path, out: Path) -> list[Comparison]:
    """Networks of the 15-species space, each scored whole in 6 conditions."""
    prior, conditions = WYNN / "fifteen-prior.sif", WYNN / "five-readouts.csv"
    # Every network fits a readout that is held, so this lists networks from all over the space.
    anything = out / "anything.csv"
    anything.write_text("SET:ERK,DV:ERK\n1,1\n")
    run_boolsieve(binary, out, "infer", prior, anything, "--max-models", 200)
    networks = [
        {name: rule for name, rule in row.items() if name not in ("p_score", "complete")}
        for row in read_rows(out / "models.csv")
    ]
    rows = read_rows(conditions)
    started = time.process_time()
    for rules in networks:
        maboss_values(rules, rows, SCORING_ROUNDS)
    maboss = len(networks) / (time.process_time() - started)

    def rate(*settings: object) -> float:
        search = ("--search", "genetic", "--rounds", SCORING_ROUNDS, *settings)
        seconds = run_boolsieve(binary, out, "infer", prior, conditions, *search)
        return float(json.loads((out / "infer.json").read_text())["scored"]) / seconds

    first_generation = rate("--runs", 1, "--generations", 1, "--population", 200_000)
    return [
        Comparison("15 species, genetic search", "networks", rate("--runs", 5), maboss),
        Comparison("15 species, random first generation", "networks", first_generation, maboss),
    ]


def compare_simulation(
    binary: Path, out: Path, task: str, model: Path, readout: str, rounds: int, replicates: int
) -> Comparison:
    """Trajectories of one model. boolsieve runs 200 times as many, to last long enough to time."""
    rules, starts = read_booleannet(model)
    started = time.process_time()
    run_maboss(rules, starts, [readout], rounds, replicates)
    maboss = replicates / (time.process_time() - started)
    many = 200 * replicates
    seconds = run_boolsieve(binary, out, "simulate", model, "--rounds", rounds, "--replicates", many)
    return Comparison(f"{task}, {rounds} rounds", "trajectories", many / seconds, maboss)


def write_random_model(path: Path, species: int) -> None:
    """Each species gets a rule over three others, so that the network is full of feedback."""
    draw = random.Random(0)
    with path.open("w") as file:
        for target in range(species):
            a, b, c = (f"{draw.choice(['', 'not '])}S{one}" for one in draw.sample(range(species), 3))
            outer, inner = draw.sample(["and", "or"], 2)
            print(f"S{target}* = {a} {outer} ({b} {inner} {c})", file=file)


def compare(binary: Path, data: Path) -> list[Comparison]:
    """Every comparison. `data` is the folder of published data, which has the ABA model."""
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder)
        check_agreement(binary, out)
        aba, large = data / "models-booleannet" / "ABA.txt", out / "large.txt"
        write_random_model(large, 500)
        return [
            *compare_scoring(binary, out),
            compare_simulation(binary, out, "ABA model", aba, "Closure", 20, 20_000),
            compare_simulation(binary, out, "500 random species", large, "S0", 20, 200),
        ]


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description="Compare boolsieve with MaBoSS, on one core.")
    parser.add_argument("boolsieve", type=Path, help="a release build of the program")
    parser.add_argument("data", type=Path, help="the folder of published data")
    args = parser.parse_args(argv)
    print("| Task | Per CPU second | boolsieve | MaBoSS | Ratio |\n|---|---|--:|--:|--:|")
    for row in compare(args.boolsieve, args.data):
        print(f"| {row.task} | {row.unit} | {row.boolsieve:,.0f} | {row.maboss:,.0f} | {row.ratio:,.0f} |")


if __name__ == "__main__":
    main()
