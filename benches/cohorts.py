"""Counts the true and false calls of `boolsieve cohorts` on planted cell lines.

    python3 benches/cohorts.py BOOLSIEVE [TRIALS]

Each trial draws a network of 4 stimuli and 8 readouts, and a prior that also has edges that are not there.
Every line has its own levels, noise and side effects, and is measured once in the same 40 conditions.
"""

import csv
import random
import subprocess
import sys
import tempfile
from pathlib import Path

STIMULI, SPECIES, INHIBITORS, CONDITIONS = 4, 12, 3, 40
# A cut edge changes some readout in at least this many conditions.
LEAST_CHANGED = 8
# For each design, which of its lines lack an edge. With eight, the halves are two groups.
DESIGNS = {
    "2 lines, alike": [0, 0],
    "2 lines, one lacks an edge": [0, 1],
    "4 and 4 lines, alike": [0] * 8,
    "4 and 4 lines, one group lacks an edge": [0] * 4 + [1] * 4,
}

# A source, a sign and a target; and the stimuli as bits, with the species that is inhibited.
Edge = tuple[int, int, int]
Condition = tuple[int, int | None]


class Network:
    def __init__(self, rng: random.Random) -> None:
        self.edges: list[Edge] = []
        self.decoys: list[Edge] = []
        self.needs_all: set[int] = set()
        for target in range(STIMULI, SPECIES):
            first, second, decoy = rng.sample(range(target), 3)
            self.edges.append((first, 1, target))
            self.decoys.append((decoy, 1, target))
            if rng.random() < 0.5:
                if rng.random() < 0.4:
                    self.needs_all.add(target)
                self.edges.append((second, rng.choice([1, -1]) if target in self.needs_all else 1, target))
        self.inhibited = rng.sample(range(STIMULI, SPECIES - 2), INHIBITORS)
        every = [(stimuli, drug) for stimuli in range(2**STIMULI) for drug in [None, *self.inhibited]]
        self.conditions = rng.sample(every, CONDITIONS)

    def states(self, condition: Condition, cut: Edge | None) -> list[bool]:
        stimuli, drug = condition
        on = [bool(stimuli >> bit & 1) for bit in range(STIMULI)]
        for target in range(STIMULI, SPECIES):
            inputs = [
                on[edge[0]] == (edge[1] > 0) for edge in self.edges if edge[2] == target and edge != cut
            ]
            on.append(any(inputs) and (all(inputs) or target not in self.needs_all) and target != drug)
        return on

    def shows(self, edge: Edge) -> bool:
        return (
            sum(self.states(own, edge) != self.states(own, None) for own in self.conditions) >= LEAST_CHANGED
        )

    def measure(self, cut: Edge | None, rng: random.Random) -> list[list[float]]:
        noise, readouts = rng.uniform(0.05, 0.09), range(STIMULI, SPECIES)
        levels = {readout: (rng.uniform(0.15, 0.35), rng.uniform(0.55, 0.85)) for readout in readouts}
        effects = {readout: [rng.gauss(0, 0.03) for _ in range(STIMULI + INHIBITORS)] for readout in readouts}
        rows = []
        for condition in self.conditions:
            on, well = self.states(condition, cut), rng.gauss(0, 0.03)
            cues = [int(state) for state in on[:STIMULI]] + [
                int(drug == condition[1]) for drug in self.inhibited
            ]
            side = {own: sum(by for at, by in enumerate(effects[own]) if cues[at]) for own in readouts}
            rows.append(
                [*cues, 30, *(rng.gauss(levels[own][on[own]] + side[own] + well, noise) for own in readouts)]
            )
        return rows


def trial(
    program: str, lacking: list[int], seed: int, folder: Path
) -> tuple[dict[str, set[Edge]], set[Edge]]:
    """The edges that each test calls, and the one that was cut, if any was."""
    rng = random.Random(seed)
    network = Network(rng)
    cut = rng.choice([edge for edge in network.edges if network.shows(edge)])
    edges = network.edges + network.decoys
    (folder / "prior.sif").write_text(
        "".join(f"s{source} {sign} s{target}\n" for source, sign, target in edges)
    )
    header = [
        "TR:CellLine",
        *(f"TR:s{own}" for own in range(STIMULI)),
        *(f"TR:s{own}i" for own in network.inhibited),
    ]
    rows: list[list[object]] = [[*header, "DA:ALL", *(f"DV:s{own}" for own in range(STIMULI, SPECIES))]]
    for line, lacks in enumerate(lacking):
        rows += [[f"line{line}", *row] for row in network.measure(cut if lacks else None, rng)]
    with (folder / "lines.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    groups = "".join(f"line{line},g{2 * line // len(lacking)}\n" for line in range(len(lacking)))
    (folder / "groups.csv").write_text("cohort,group\n" + groups)
    command = [program, "cohorts", "prior.sif", "lines.csv", "--groups", "groups.csv"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    with (folder / "out/cohort-edges.csv").open() as file:
        found = {
            (int(row["source"][1:]), int(row["interaction"]), int(row["target"][1:])): row
            for row in csv.DictReader(file)
        }
    calls = {
        test: {edge for edge, row in found.items() if row[test] == "1"}
        for test in ["differs", "groups_differ"]
    }
    return calls, {cut} if any(lacking) else set()


def main() -> None:
    program, trials = str(Path(sys.argv[1]).resolve()), int(sys.argv[2]) if len(sys.argv) > 2 else 20
    print("| Design | Test | Trials | Cut edge called | Any other edge called |\n|---|---|--:|--:|--:|")
    for design, lacking in DESIGNS.items():
        with tempfile.TemporaryDirectory() as folder:
            # Every design gets about the same number of lines.
            results = [
                trial(program, lacking, seed, Path(folder)) for seed in range(2 * trials // len(lacking))
            ]
        for test in ["differs", "groups_differ"][: 1 + (len(lacking) > 2)]:
            true = sum(bool(calls[test] & cut) for calls, cut in results) if any(lacking) else ""
            false = sum(bool(calls[test] - cut) for calls, cut in results)
            print(f"| {design} | `{test}` | {len(results)} | {true} | {false} |", flush=True)


if __name__ == "__main__":
    main()
