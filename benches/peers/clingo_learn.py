"""Times clingo alone on caspo's learning problem: the optimum, then the family. Prints JSON.

Only grounding and solving are timed, so none of caspo's Python counts against it.
"""

import argparse
import json
import math
import time

import clingo
from caspo import core, learn

FACTOR = 100
SEARCHES = {
    "cores": ["--opt-strategy=usc,oll,disjoint,succinct,stratify", "--opt-usc-shrink=min"],
    "default": [],
}


def ground(learner: learn.Learner, goal: str, options: list[str]) -> clingo.Control:
    control = clingo.Control([*options, "--warn=none"])
    control.add("base", [], learner.instance)
    for name in ("guess", "fixpoint", "rss", goal):
        control.load(learner.encodings[name])
    control.ground([("base", [])])
    return control


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prior")
    parser.add_argument("data")
    parser.add_argument("time", type=int)
    parser.add_argument("--length", type=int, default=0)
    parser.add_argument("--fit", type=float, default=0.0)
    parser.add_argument("--size", type=int, default=0)
    parser.add_argument("--search", choices=SEARCHES, default="cores")
    args = parser.parse_args()

    dataset = core.Dataset(args.data, args.time)
    prior = core.Graph.read_sif(args.prior).compress(dataset.setup)
    learner = learn.Learner(prior, dataset, args.length, "round", FACTOR)
    # caspo's objective leaves out the part of the RSS that no prediction can avoid.
    levels = [round(FACTOR * value) for value in dataset.readouts.values.flat if not math.isnan(value)]
    unavoidable = sum(min(level, FACTOR - level) ** 2 for level in levels)

    start = time.perf_counter()
    costs: list[list[int]] = []
    ground(learner, "opt", SEARCHES[args.search]).solve(on_model=lambda model: costs.append(model.cost))
    rss, size = unavoidable + costs[-1][0], costs[-1][1]
    bounds = [f"-c maxrss={int(rss + rss * args.fit)}", f"-c maxsize={size + args.size}"]
    family = ground(learner, "enum", ["0", *bounds])
    family.solve()
    networks = int(family.statistics["summary"]["models"]["enumerated"])
    print(
        json.dumps({"rss": rss, "size": size, "networks": networks, "seconds": time.perf_counter() - start})
    )


if __name__ == "__main__":
    main()
