"""Inputs that the tests share, and the command to compare with."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import networkx
import pandas
import pytest

import boolsieve

ROOT = Path(__file__).parents[2]
# The static program if it is named, and otherwise the command that was installed with the module.
COMMAND = os.environ.get("BOOLSIEVE") or shutil.which("boolsieve", path=Path(sys.executable).parent)


@pytest.fixture(autouse=True)
def workspace(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    """Each test works in a folder of its own, which has the examples."""
    for example in ["signalling", "wynn-2018"]:
        shutil.copytree(ROOT / "datasets" / example, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    fork_data().to_csv("fork.csv", index=False)
    Path("fork.sif").write_text("".join(f"{source} 1 {target}\n" for source, target in FORK))


FORK = [("EGF", "MEK"), ("TNF", "MEK"), ("MEK", "ERK"), ("TNF", "JNK")]


def fork_prior() -> "networkx.DiGraph[str]":
    return networkx.DiGraph([(source, target, {"sign": 1}) for source, target in FORK])


def fork_data() -> pandas.DataFrame:
    """Either ligand may act on MEK, since they were only added together."""
    rows = [(0, 0, 0, 0.1, 0.1), (1, 1, 0, 0.9, 0.8), (1, 1, 1, 0.2, 0.9), (0, 0, 1, 0.1, 0.2)]
    frame = pandas.DataFrame(rows, columns=["TR:EGF", "TR:TNF", "TR:MEKi", "DV:ERK", "DV:JNK"])
    return frame.assign(**{"DA:ALL": 10})


@pytest.fixture
def family() -> boolsieve.Family:
    return boolsieve.learn("prior.sif", "data.csv", size=1)


def command(line: str, status: int = 0) -> subprocess.CompletedProcess[str]:
    assert COMMAND
    ended = subprocess.run([COMMAND, *line.split()], capture_output=True, encoding="utf-8")
    assert ended.returncode == status, ended.stderr
    return ended


def contents(folder: str) -> dict[str, Any]:
    """Every file of a results folder, without the time that it took."""
    files = {str(path.relative_to(folder)): path for path in Path(folder).rglob("*") if path.is_file()}
    return {name: re.sub(rb'"seconds": \S+', b"", path.read_bytes()) for name, path in files.items()}


def summary(path: str) -> Any:
    return json.loads(Path(path).read_text())


def python(script: str) -> "subprocess.Popen[str]":
    """Starts another interpreter."""
    pipe = subprocess.PIPE
    return subprocess.Popen([sys.executable, "-c", script], stdout=pipe, stderr=pipe, encoding="utf-8")
