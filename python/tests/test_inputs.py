"""Data frames, graphs and dicts, as people have them, give what the clean files give."""

import io
from collections.abc import Callable
from pathlib import Path

import networkx
import numpy
import pandas
import pytest
from colomoto import minibn
from conftest import fork_data, fork_prior
from pandas import DataFrame
from pandas.testing import assert_frame_equal

import boolsieve


def cues(frame: DataFrame) -> list[str]:
    return [name for name in frame.columns if name.startswith("TR:")]


def long(frame: DataFrame) -> DataFrame:
    wide = frame[frame["DA:ERK"] == 30].filter(regex="^(DV|TR):[^:]*$").rename(columns=lambda name: name[3:])
    doses = [name[3:] for name in cues(frame)[1:]]
    return wide.melt(doses, var_name="readout").assign(time=30)


SHAPES: dict[str, Callable[[DataFrame], DataFrame]] = {
    "as read": lambda frame: frame,
    "shuffled": lambda frame: frame.sample(frac=1, random_state=1),
    "row names": lambda frame: frame.rename(index="well {}, left".format),
    "a named index": lambda frame: frame.rename_axis("ID:row"),
    "cues in the index": lambda frame: frame.set_index(cues(frame)),
    "an index that repeats a column": lambda frame: frame.set_index("TR:EGF", drop=False),
    "concatenated with keys": lambda frame: pandas.concat({"first": frame[:9], "second": frame[9:]}),
    "grouped": lambda frame: frame.groupby([*cues(frame), "DA:ERK"]).mean(),
    "booleans": lambda frame: frame.astype(dict.fromkeys(cues(frame), bool)),
    "floats": lambda frame: frame.astype("float32"),
    "NaN for absent": lambda frame: frame.replace({name: {0: numpy.nan} for name in cues(frame)}),
    "nullable": lambda frame: frame.convert_dtypes().replace({"TR:EGF": {0: pandas.NA}}),
    "categorical": lambda frame: frame.astype(dict.fromkeys(cues(frame), "category")),
    "text": lambda frame: frame.astype(str),
    "notes": lambda frame: frame.assign(**{"ID:note": 'said "fine, or\nnearly"; ü'}),
    "long": long,
    "long and categorical": lambda frame: long(frame).astype({"readout": "category"}),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_a_frame_of_any_shape_gives_the_family_of_its_file(family: boolsieve.Family, shape: str) -> None:
    frame = SHAPES[shape](pandas.read_csv("data.csv"))
    before = frame.copy()
    learned = boolsieve.learn("prior.sif", frame, size=1)
    assert (learned.summary["rss"], set(learned)) == (family.summary["rss"], set(family))
    assert_frame_equal(frame, before)


def test_a_missing_value_is_not_a_zero() -> None:
    frame = fork_data()
    frame.loc[1, "DV:JNK"] = numpy.nan
    summary = boolsieve.learn("fork.sif", frame).summary
    assert (summary["measurements"], summary["rss"]) == (7, 4 * 10**2 + 10**2 + 2 * 20**2)


@pytest.mark.parametrize("name", ["ERK1,2", 'the "ERK"', "p44 ERK; β", "NA", "=ERK", "#7", "1", "ERK/2"])
@pytest.mark.filterwarnings("ignore:stimuli that can affect nothing")
def test_an_odd_name_comes_back_as_it_went_in(name: str) -> None:
    prior = networkx.relabel_nodes(fork_prior(), {"ERK": name, "TNF": f"{name}x"})
    data = fork_data().rename(columns={"DV:ERK": f"DV:{name}", "TR:TNF": f"TR:{name}x"})
    family = boolsieve.learn(prior, data)
    assert [network.rules[name] for network in family] == ["MEK", "MEK"]
    assert set(zip(family.edges["source"], family.edges["target"])) == set(prior.edges)
    assert f"{name}<-MEK" in family.networks
    assert boolsieve.predict(family, list=data)[f"AVG:{name}"].tolist() == [0, 1, 0, 0]
    assert all(list(boolsieve.learn(network, data)) == [network] for network in family)


def test_a_name_in_a_list_may_have_a_comma() -> None:
    prior = fork_prior()
    prior.add_edge("RAS, mutant", "JNK", sign=1)
    family = boolsieve.learn(prior, fork_data(), always_on=pandas.Series(["RAS, mutant"]))
    assert family.setup["always_on"] == ["RAS, mutant"]


def test_a_prior_is_a_graph_a_table_or_text(family: boolsieve.Family) -> None:
    table = pandas.read_csv("prior.sif", sep="\t", names=["source", "sign", "target"])
    graph = networkx.from_pandas_edgelist(table, edge_attr="sign", create_using=networkx.MultiDiGraph)
    graph.add_node("bystander")
    worded = networkx.DiGraph()
    for source, target, sign in graph.edges(data="sign"):
        worded.add_edge(source, target, interaction="activates" if sign > 0 else "blocks", weight=0.3)
    for prior in [table, graph, worded, family.edges, io.StringIO(Path("prior.sif").read_text())]:
        assert set(boolsieve.learn(prior, "data.csv", size=1, relation="blocks=-1")) == set(family)


def test_a_graph_without_signs_or_directions_is_refused() -> None:
    with pytest.raises(boolsieve.Error, match="from `EGF` to `ERK` has no `sign`"):
        boolsieve.learn(networkx.DiGraph([("EGF", "ERK")]), fork_data())
    with pytest.raises(TypeError, match="undirected"):
        boolsieve.learn(fork_prior().to_undirected(), fork_data())


def test_an_error_names_the_argument_and_the_line() -> None:
    bad = fork_data().astype({"DV:JNK": object})
    bad.loc[2, "DV:JNK"] = "high"
    with pytest.raises(boolsieve.Error, match="^<add 2>: line 4.*high"):
        boolsieve.run("fork.sif", fork_data(), add=[fork_data(), bad])
    with pytest.raises(TypeError, match="several levels of headings"):
        boolsieve.learn("fork.sif", fork_data().groupby("TR:EGF").agg(["mean"]))
    with pytest.raises(boolsieve.Error, match="^<data>: "):
        boolsieve.learn("fork.sif", DataFrame())


def test_conditions_and_scenarios_may_have_gaps_and_an_index(family: boolsieve.Family) -> None:
    expected = boolsieve.simulate("fifteen-final.booleannet", "five-readouts.csv")
    conditions = pandas.read_csv("five-readouts.csv", index_col="condition")
    assert_frame_equal(boolsieve.simulate("fifteen-final.booleannet", conditions), expected)
    gaps = DataFrame([{"SC:EGF": 1, "SG:S6K": -1, "SC:IGF1": 1}, {"SC:IL1a": 1, "SG:NFkB": 1}])
    found = boolsieve.control(family, gaps).strategies
    assert_frame_equal(found, boolsieve.control(family, gaps.fillna(0).astype(int)).strategies)
    assert len(found) > 0


def test_a_model_is_a_dict_or_of_minibn() -> None:
    rules = {"A": "!B", "B": "!A & C", "C": True}
    for model in [rules, minibn.BooleanNetwork(rules)]:
        attractors = boolsieve.simulate(model, attractors=True)
        assert sorted(attractors[["A", "B", "C"]].values.tolist()) == [[0, 1, 1], [1, 0, 1]]


def test_a_setup_is_a_dict_and_numbers_may_be_numpy_s() -> None:
    data = fork_data().rename(columns={"TR:MEKi": "TR:MEK"})
    setup = {"stimuli": data.columns[:2].str[3:], "inhibitors": ("MEK",), "readouts": ["ERK"]}
    with pytest.warns(boolsieve.BoolsieveWarning, match="JNK"):
        family = boolsieve.learn(
            "fork.sif", data, numpy.int64(10), setup=setup, fit=numpy.float64(0), count=numpy.True_
        )
    assert family.setup == {"stimuli": ["EGF", "TNF"], "inhibitors": ["MEK"], "readouts": ["ERK"]}


def test_a_path_may_start_with_a_dash_or_a_tilde(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("HOME", str(Path.cwd()))
    Path("fork.sif").rename("--fit")
    assert boolsieve.learn(Path("--fit"), "~/fork.csv").count == 2
