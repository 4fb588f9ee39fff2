"""Simulate the example's measurements from a planted network.

Run `python3 recipe.py` to write the tables of measurements, planted.csv and setup.json beside this file.
"""

import csv
import json
import random
from collections.abc import Iterable, Sequence
from pathlib import Path

FOLDER = Path(__file__).parent
SEED = 1
TIME = 30
STIMULI = ["EGF", "IGF1", "TNFa", "IL1a"]
# Each inhibited species with its drug, and each readout with the plate reader's name for it.
INHIBITORS = {"MEK": "trametinib", "PI3K": "pictilisib", "p38": "SB203580", "IKK": "TPCA-1"}
READOUTS = {
    "AKT": "p-AKT (75)",
    "ERK": "ERK1/2",
    "S6K": "p70S6K",
    "NFkB": "p65",
    "JNK": "p-JNK (34)",
    "HSP27": "p-HSP27 (51)",
    "CREB": "p-CREB (19)",
}
# A species is the OR of its clauses, and comes after its regulators.
PLANTED = {
    "EGFR": ["EGF"],
    "IGF1R": ["IGF1"],
    "TNFR": ["TNFa"],
    "IL1R": ["IL1a"],
    "IRS1": ["IGF1R"],
    "RAS": ["EGFR"],
    "PI3K": ["EGFR", "IRS1"],
    "AKT": ["PI3K"],
    "TAK1": ["IL1R", "TNFR"],
    "IKK": ["TAK1"],
    "NFkB": ["IKK"],
    "RAF": ["RAS"],
    "MEK": ["IKK", "RAF"],
    "ERK": ["MEK"],
    "RSK": ["ERK"],
    "mTOR": ["AKT"],
    "S6K": ["mTOR"],
    "JNK": ["TAK1"],
    "p38": ["TAK1"],
    "HSP27": ["p38"],
    "CREB": ["RSK", "p38"],
}

Condition = tuple[str | None, str | None]
# A first screen: each stimulus alone, and each inhibitor under the two growth factors.
CONDITIONS: list[Condition] = [(stimulus, None) for stimulus in [None, *STIMULI]]
CONDITIONS += [(stimulus, inhibitor) for stimulus in ["EGF", "IGF1"] for inhibitor in INHIBITORS]
# A second one: each inhibitor under the two inflammatory stimuli, with the controls.
FOLLOW_UP: list[Condition] = [(None, None)]
FOLLOW_UP += [(stimulus, inhibitor) for stimulus in ["TNFa", "IL1a"] for inhibitor in [None, *INHIBITORS]]


def simulate(condition: Condition, network: dict[str, list[str]] = PLANTED) -> list[bool]:
    """Whether each readout is on."""
    stimulus, inhibitor = condition
    on = {name: name == stimulus for name in STIMULI}
    for species, clauses in network.items():
        active = any(all(on[name] for name in clause.split("+")) for clause in clauses)
        on[species] = active and species != inhibitor
    return [on[name] for name in READOUTS]


def noisy(on: bool, rng: random.Random) -> float:
    """0 or 1, moved towards the other by a Beta(1, 5) draw."""
    noise: float = 1 - rng.random() ** (1 / 5)
    return 1 - noise if on else noise


def cues(condition: Condition) -> list[int]:
    """1 for each cue that is present, and 0 for the others."""
    return [int(name in condition) for name in [*STIMULI, *INHIBITORS]]


def write(name: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write a CSV file."""
    with (FOLDER / name).open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header, *rows])


def write_data(rng: random.Random) -> None:
    """Values in [0, 1], in the MIDAS layout that caspo and CellNOpt also read."""
    header = ["TR:simulated:CellLine"]
    header += [f"TR:{name}" for name in STIMULI] + [f"TR:{name}i" for name in INHIBITORS]
    header += [f"{prefix}:{name}" for prefix in ("DA", "DV") for name in READOUTS]
    rows: list[list[object]] = [[1, *cues(c), *[0] * (2 * len(READOUTS))] for c in CONDITIONS]
    for condition in CONDITIONS:
        values = [f"{noisy(on, rng):.2f}" for on in simulate(condition)]
        rows.append([1, *cues(condition), *[TIME] * len(READOUTS), *values])
    write("data.csv", header, rows)


def write_raw(rng: random.Random) -> None:
    """Intensities under a lab's own names: a baseline for each readout, raised about 3-fold when on."""
    header = ["ID:well", *[f"TR:{name}" for name in [*STIMULI, *INHIBITORS.values()]]]
    header += ["TR:DMSO", "DA:ALL", *[f"DV:{name}" for name in READOUTS.values()]]
    baselines = [200 + 1800 * rng.random() for _ in READOUTS]
    samples: list[tuple[Condition, int]] = [((None, None), 0), ((None, None), 0)]
    samples += [(condition, TIME) for condition in CONDITIONS]
    rows = []
    for index, (condition, time) in enumerate(samples):
        levels = zip(baselines, simulate(condition), strict=True)
        values = [round(base * (3 if on else 1) * (0.7 + 0.6 * rng.random())) for base, on in levels]
        well = f"{'AB'[index // 12]}{index % 12 + 1}"
        rows.append([well, *cues(condition), int(condition[1] is None), time, *values])
    write("raw.csv", header, rows)


def write_plates(rng: random.Random) -> None:
    """Raw intensities of other cells, in which AKT also activates CREB. The prior lacks that edge.

    Each readout has its own baseline and fold change, and each drug a side effect on each readout.
    """
    network = PLANTED | {"CREB": [*PLANTED["CREB"], "AKT"]}
    header = ["ID:well", *[f"TR:{name}" for name in STIMULI], *[f"TR:{name}i" for name in INHIBITORS]]
    header += ["DA:ALL", *[f"DV:{name}" for name in READOUTS]]
    levels = [(200 + 1800 * rng.random(), 1.8 + 3 * rng.random()) for _ in READOUTS]
    side_effects = {name: [rng.gauss(0, 0.1) for _ in READOUTS] for name in INHIBITORS}
    for name, conditions in [("plate.csv", CONDITIONS), ("plate-2.csv", FOLLOW_UP)]:
        rows = []
        for index, condition in enumerate(2 * conditions):
            shifts = side_effects.get(condition[1] or "", [0.0] * len(READOUTS))
            readouts = zip(levels, simulate(condition, network), shifts, strict=True)
            values = [
                round(base * (fold if on else 1) * 2 ** rng.gauss(shift, 0.2))
                for (base, fold), on, shift in readouts
            ]
            rows.append([f"{'ABC'[index // 12]}{index % 12 + 1}", *cues(condition), TIME, *values])
        write(name, header, rows)


def main() -> None:
    """Write all the generated files."""
    rng = random.Random(SEED)
    write_data(rng)
    write_raw(rng)
    write_plates(rng)
    clauses = [f"{species}<-{clause}" for species, rule in PLANTED.items() for clause in rule]
    write("planted.csv", clauses, [[1] * len(clauses)])
    setup = {"stimuli": STIMULI, "inhibitors": list(INHIBITORS), "readouts": list(READOUTS)}
    (FOLDER / "setup.json").write_text(json.dumps(setup, indent=2) + "\n")


if __name__ == "__main__":
    main()
