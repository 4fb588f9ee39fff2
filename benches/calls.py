"""Times calls from Python beside the command, on a planted input of the usual size and on ten times that.

    python benches/calls.py BOOLSIEVE DIR    (after `cargo bench --bench inputs -- DIR [SEED]`)

The interpreter needs pandas and an optimised build of the module. Each figure is the least of a few runs.
"""

import contextlib
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pandas

import boolsieve

# Each command with its files and keywords. Later ones read the results of earlier ones, from `{out}`.
CALLS: list[tuple[str, list[str], dict[str, Any]]] = [
    ("run", ["prior.sif", "data.csv"], {"length": 2}),
    ("run", ["prior.sif", "data.csv"], {"length": 2, "ladder": 0, "stimuli": 3, "inhibitors": 2}),
    ("learn", ["prior.sif", "data.csv"], {"length": 2}),
    ("design", ["{out}/1/behaviors.csv", "setup.json"], {"stimuli": 3, "inhibitors": 2}),
    ("predict", ["{out}/0"], {"list": "data.csv"}),
    ("control", ["{out}/0", "scenarios.csv"], {"size": 1}),
    ("simulate", ["model.txt", "conditions.csv"], {"replicates": 100_000}),
    (
        "infer",
        ["loops.sif", "conditions.csv"],
        {"search": "genetic", "signs": True, "generations": 10, "runs": 1},
    ),
    ("refine", ["model.txt", "conditions.csv"], {"runs": 1, "no_cross_validation": True}),
]
LIMIT = 60


def seconds(work: Callable[[], object]) -> float:
    """The least time of up to five runs, or of as many as fit in two seconds."""
    times: list[float] = []
    while len(times) < 5 and sum(times) < 2:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def execute(words: list[str]) -> None:
    status = subprocess.run(words).returncode
    if status not in (0, 3):
        sys.exit(f"{words} ended with status {status}")


def framed(value: object) -> object:
    """A data frame in place of a table's path."""
    return pandas.read_csv(value) if isinstance(value, str) and value.endswith(".csv") else value


def compare(program: Path, out: str) -> None:
    for number, (name, files, keywords) in enumerate(CALLS):
        paths = [file.format(out=out) for file in files]
        flags = [
            f"--{key.replace('_', '-')}" + ("" if one is True else f"={one}") for key, one in keywords.items()
        ]
        words = [
            str(program),
            name,
            *paths,
            *flags,
            "--quiet",
            f"--time-limit={LIMIT}",
            f"--out={out}/{number}",
        ]
        call = partial(getattr(boolsieve, name), quiet=True, time_limit=LIMIT)
        ways = [
            partial(execute, words),
            partial(call, *paths, **keywords),
            partial(call, *map(framed, paths), **{key: framed(one) for key, one in keywords.items()}),
        ]
        label = f"`{name}`" + (", with binary levels" if "ladder" in keywords else "")
        print(f"| {label} | {Path.cwd().name} |", *(f"{seconds(way):.3f} |" for way in ways), flush=True)


def main() -> None:
    program, inputs = (Path(argument).absolute() for argument in sys.argv[1:])
    warnings.simplefilter("ignore")
    print("| Call | Input | Program, s | Python with paths, s | With data frames, s |\n|---|---|--:|--:|--:|")
    for size in ["small", "large"]:
        with tempfile.TemporaryDirectory() as out, contextlib.chdir(inputs / size):
            compare(program, out)
    for command in [program, Path(sys.executable).with_name("boolsieve")]:
        start = partial(subprocess.run, [command, "--version"], check=True, capture_output=True)
        print(f"\n{command} starts in {seconds(start):.3f} s.")


if __name__ == "__main__":
    main()
