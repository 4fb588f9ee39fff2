"""A call and the command give the same files, words, warnings and errors."""

import inspect
import shutil
import warnings
from pathlib import Path
from typing import Any

import pandas
import pytest
from conftest import command, contents
from pandas.testing import assert_frame_equal

import boolsieve
from boolsieve import _options

CALLS: list[tuple[str, dict[str, Any]]] = [
    ("run fork.sif fork.csv", {"plate": 24, "seed": 3}),
    (
        "run prior.sif data.csv 30",
        {"size": 1, "stimuli": -1, "inhibitors": 1, "forbid": ["AKT-|RAF", "RAS->JNK"]},
    ),
    ("learn prior.sif data.csv", {"fit": 0.04, "length": 2, "explain_edges": True, "bootstrap": 3}),
    ("learn prior.sif data.csv", {"count": True, "always_on": ["RAS"], "threads": 1}),
    ("design exact/behaviors.csv setup.json", {"nexp": 2, "objective": "pairs"}),
    ("predict exact/behaviors.csv setup.json", {}),
    ("predict exact", {"list": "data.csv"}),
    ("control exact/networks.csv scenarios.csv", {"size": 2, "druggable": ["AKT=-1", "PI3K"]}),
    ("simulate fifteen-final.booleannet five-readouts.csv", {"replicates": 200, "seed": 1}),
    ("simulate fifteen-final.booleannet five-readouts.csv", {"attractors": True}),
    (
        "infer nine-prior.sif three-readouts.csv",
        {"search": "genetic", "population": 20, "generations": 2, "runs": 1},
    ),
    ("refine nine-hypothesis.booleannet three-readouts.csv", {"runs": 1, "no_cross_validation": True}),
    ("score planted.csv data.csv", {"prior": "prior.sif"}),
    ("cohorts fork.sif fork.csv", {"levels": "binary"}),
    ("check prior.sif raw.csv", {"aliases": "aliases.csv"}),
    ("normalize raw.csv", {"aliases": "aliases.csv", "noise": 0.1}),
]


def flags(keywords: dict[str, Any]) -> str:
    pairs = [
        (name, one) for name, value in keywords.items() for one in (value if type(value) is list else [value])
    ]
    return " ".join(f"--{name.replace('_', '-')}" + ("" if one is True else f"={one}") for name, one in pairs)


@pytest.mark.parametrize(("line", "keywords"), CALLS, ids=[line for line, _ in CALLS])
def test_a_call_writes_and_says_what_the_command_does(line: str, keywords: dict[str, Any]) -> None:
    name, *arguments = line.split()
    if "exact" in line:
        command("run prior.sif data.csv --size 1 --out exact")
    if name == "cohorts":
        shutil.copy("fork.csv", "spoon.csv")
        line, arguments = f"{line} spoon.csv", ["fork.sif", ["fork.csv", "spoon.csv"]]  # type: ignore[list-item]
    printed = command(f"{line} {flags(keywords)} --out=out")
    Path("out").rename("expected")

    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        result = getattr(boolsieve, name)(*arguments, **keywords, out="out")
    assert contents("out") == contents("expected")
    said = [
        line.removeprefix("warning: ") for line in printed.stderr.splitlines() if line.startswith("warning")
    ]
    assert [str(warning.message) for warning in caught] == said
    if isinstance(result, pandas.DataFrame):
        (table,) = Path("expected").glob("*.csv")
        assert_frame_equal(result, pandas.read_csv(table))
    else:
        assert f"{result}\n" == printed.stdout


@pytest.mark.parametrize(("line", "keywords"), CALLS[:4], ids=[line for line, _ in CALLS[:4]])
@pytest.mark.filterwarnings("ignore::boolsieve.BoolsieveWarning")
def test_saving_later_gives_the_folder_of_the_command(line: str, keywords: dict[str, Any]) -> None:
    name, *arguments = line.split()
    command(f"{line} {flags(keywords)} --out=out")
    Path("out").rename("expected")
    getattr(boolsieve, name)(*arguments, **keywords).save("out")
    assert contents("out") == contents("expected")


@pytest.mark.parametrize(
    ("line", "keywords"),
    [
        ("learn prior.sif plate.csv", {}),
        ("learn data.csv prior.sif", {}),
        ("run prior.sif absent.csv", {}),
        ("run prior.sif data.csv", {"always_on": "RASS"}),
        ("simulate prior.sif", {}),
        ("infer fifteen-prior.sif five-readouts.csv", {"search": "exhaustive", "max_space": 10}),
    ],
)
def test_an_error_has_the_message_of_the_command(line: str, keywords: dict[str, Any]) -> None:
    name, *arguments = line.split()
    with pytest.raises(boolsieve.Error) as raised:
        getattr(boolsieve, name)(*arguments, **keywords)
    assert f"error: {raised.value}\n" == command(f"{line} {flags(keywords)}", status=1).stderr


def test_a_bad_keyword_is_refused_before_any_work() -> None:
    with pytest.raises(TypeError, match="'always_one'. Did you mean 'always_on'"):
        boolsieve.run("prior.sif", "data.csv", always_one="RAS")  # type: ignore[call-arg]
    with pytest.raises(TypeError, match="needs `setup`"):
        boolsieve.design("planted.csv")
    with pytest.raises(TypeError, match="`count` must be True or False"):
        boolsieve.learn("prior.sif", "data.csv", count="no")  # type: ignore[arg-type]
    with pytest.raises(TypeError, match="`data` must be a path, a data frame or the like, not list"):
        boolsieve.learn("prior.sif", [1])  # type: ignore[arg-type]
    with pytest.raises(
        boolsieve.Error, match="^invalid value '-1' for '--fit <F>': give a number from 0 up$"
    ):
        boolsieve.learn("prior.sif", "data.csv", fit=-1)
    with pytest.raises(boolsieve.Error, match="cannot be used with"):
        boolsieve.learn("prior.sif", "data.csv", fit=0, max_mse=1)


@pytest.mark.parametrize("name", sorted({line.split()[0] for line, _ in CALLS}))
def test_every_flag_is_a_keyword_with_a_type_and_a_description(name: str) -> None:
    function = getattr(boolsieve, name)
    parameters = inspect.signature(function).parameters.values()
    keywords = {one.name for one in parameters if one.kind == one.KEYWORD_ONLY}
    lines = [
        line.split()
        for line in command(f"{name} --help").stdout.splitlines()
        if line.startswith(" " * 6 + "--")
    ]
    assert keywords == {words[0][2:].replace("-", "_") for words in lines} - {"shard"}
    assert keywords == set(getattr(_options, name.capitalize()).__annotations__)
    assert all(f"\n{one.name}" in function.__doc__ for one in parameters)


def test_the_stub_of_the_package_has_its_names() -> None:
    stub = Path(boolsieve.__file__).with_suffix(".pyi").read_text()
    assert sorted(line.split()[-1] for line in stub.splitlines()) == dir(boolsieve)
    assert all(getattr(boolsieve, name).__doc__ for name in boolsieve.__all__)
    assert command("--version").stdout == f"boolsieve {boolsieve.__version__}\n"
