"""Times RC2, a general MaxSAT solver, on a file from `learn --write-wcnf`. Prints JSON.

It finds the optimum and no family. Only solving is timed, so reading the file does not count against it.
"""

import argparse
import json
import re
import time
from pathlib import Path

from pysat.examples.rc2 import RC2Stratified
from pysat.formula import WCNF

COST_COMMENT = re.compile(r"^c rss = (\d+) \+ cost div (\d+)$", re.MULTILINE)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wcnf", type=Path)
    text = parser.parse_args().wcnf.read_text()
    [(unavoidable, unit)] = COST_COMMENT.findall(text)
    formula = WCNF(from_string=text)

    start = time.perf_counter()
    with RC2Stratified(formula, solver="g4", adapt=True, exhaust=True, minz=True, blo="div") as solver:
        solver.compute()
        seconds = time.perf_counter() - start
        rss, size = divmod(solver.cost, int(unit))
    print(json.dumps({"rss": int(unavoidable) + rss, "size": size, "seconds": seconds}))


if __name__ == "__main__":
    main()
