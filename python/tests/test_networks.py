"""Families that are walked without a list, and networks in the forms of other tools."""

import itertools
import pickle
from collections import Counter

import networkx
import pandas
import pytest
from colomoto import minibn
from conftest import command, fork_data, fork_prior
from pandas.testing import assert_frame_equal

import boolsieve


def test_a_family_is_walked_in_the_order_of_its_list(family: boolsieve.Family) -> None:
    command("learn prior.sif data.csv --size 1")
    listed = pandas.read_csv("out/networks.csv")
    assert not (family.folder / "networks.csv").exists()
    assert (family.count, len(family), len(set(family))) == (14, 14, 14)
    assert list(family) == list(boolsieve.load("out"))
    assert [network.mse for network in family] == pytest.approx(listed["mse"].tolist())
    assert (family[-1], family[2:4]) == (list(family)[13], list(family)[2:4])
    assert_frame_equal(family.networks, listed)
    with pytest.raises(IndexError):
        family[14]


def test_a_family_too_large_for_any_list_is_counted_and_sampled() -> None:
    # Each of 45 readouts follows any one of three stimuli.
    readouts, stimuli = [f"R{number}" for number in range(45)], ["A", "B", "C"]
    prior = networkx.DiGraph([(*edge, {"sign": 1}) for edge in itertools.product(stimuli, readouts)])
    columns = [*(f"TR:{name}" for name in stimuli), *(f"DV:{name}" for name in readouts)]
    family = boolsieve.learn(prior, pandas.DataFrame({**dict.fromkeys(columns, (0, 1)), "DA:ALL": 10}))
    assert family and family.count == 3**45 > 2**64
    assert family[0] == next(iter(family)) != family[family.count - 1] == family[-1]
    drawn = family.sample(300, seed=1)
    assert len(set(drawn)) == 300 and drawn == family.sample(300, seed=1) != family.sample(300, seed=2)
    for readout in ["R0", "R22", "R44"]:
        shares = Counter(network.rules[readout] for network in drawn)
        assert all(70 < shares[name] < 130 for name in stimuli)
    with pytest.raises(boolsieve.Error, match="past the limit"):
        family.table("networks")


def test_a_sample_has_no_repeats(family: boolsieve.Family) -> None:
    assert set(family.sample(14)) == set(family)
    with pytest.raises(ValueError, match="15 different networks from 14"):
        family.sample(15)


def test_a_family_goes_on_to_the_other_steps_as_its_files_do(family: boolsieve.Family) -> None:
    for line in [
        "learn prior.sif data.csv --size 1",
        "classify out/networks.csv setup.json",
        "design out/behaviors.csv out/setup.json",
        "predict out/behaviors.csv out/setup.json",
        "control out/networks.csv scenarios.csv --setup setup.json",
    ]:
        command(line)
    for source in [family, boolsieve.load("out")]:
        assert_frame_equal(source.behaviors, pandas.read_csv("out/behaviors.csv"))
        assert_frame_equal(boolsieve.design(source).designs, pandas.read_csv("out/designs.csv"))
        assert_frame_equal(boolsieve.predict(source), pandas.read_csv("out/predictions.csv"))
        found = boolsieve.control(source, "scenarios.csv")
        assert_frame_equal(found.strategies, pandas.read_csv("out/strategies.csv"))


def test_one_network_of_a_family_is_scored_and_predicts(family: boolsieve.Family) -> None:
    predictions = []
    for network in pickle.loads(pickle.dumps(list(family))):
        assert boolsieve.score(network, "data.csv").summary["mse"] == pytest.approx(network.mse)
        predictions.append(boolsieve.predict(network, family.setup, list="plate-2.csv").filter(like="AVG:"))
    assert_frame_equal(
        sum(predictions) / 14, boolsieve.predict(family, list="plate-2.csv").filter(like="AVG:")
    )
    assert len(boolsieve.control(family[0], "scenarios.csv").strategies) >= 2
    assert len(boolsieve.design(family, suggest=True).suggestions) > 0


def test_minibn_computes_from_the_formulas_the_error_that_was_learned(family: boolsieve.Family) -> None:
    data = pandas.read_csv("data.csv").query("`DA:ERK` == 30")
    for network in family:
        errors = []
        for row in data.to_dict("records"):
            model = minibn.BooleanNetwork(network.formulas())
            model |= {name: int(row[f"TR:{name}"]) for name in family.setup["stimuli"]}
            model |= {name: 0 for name in family.setup["inhibitors"] if row[f"TR:{name}i"]}
            state = model.zero()
            for _ in model:
                state = model(state)
            errors += [(state[name] - row[f"DV:{name}"]) ** 2 for name in family.setup["readouts"]]
        assert sum(errors) / len(errors) == pytest.approx(network.mse)


def test_a_name_that_minibn_cannot_read_is_changed_with_a_warning() -> None:
    prior = networkx.relabel_nodes(fork_prior(), {"MEK": "MEK 1,2"})
    network = boolsieve.learn(prior, fork_data().rename(columns={"TR:MEKi": "TR:MEK 1,2i"}))[0]
    with pytest.warns(boolsieve.BoolsieveWarning, match="`MEK 1,2` as MEK_1_2"):
        assert str(minibn.BooleanNetwork(network.formulas())["ERK"]) == "MEK_1_2"
    assert network.to_networkx().has_edge("MEK 1,2", "ERK")


def test_the_graph_has_the_influences_that_minibn_finds() -> None:
    refined = boolsieve.refine(
        "nine-hypothesis.booleannet", "three-readouts.csv", runs=1, no_cross_validation=True
    )
    graph, theirs = refined.network.to_networkx(), minibn.BooleanNetwork(refined.network.formulas())
    inputs = {(name, name, 1) for name, rule in graph.nodes(data="rule") if rule is None}
    assert set(graph.edges(data="sign")) | inputs == set(theirs.influence_graph().edges(data="sign"))
    assert {sign for *_, sign in graph.edges(data="sign")} == {1, -1}
    assert len(refined) == len(refined.models) > 0


def test_an_inferred_network_is_a_model_for_other_calls() -> None:
    truth = {"A": "A", "B": "A & !C", "C": "C"}
    conditions = pandas.DataFrame({"SET:A": [0, 0, 1, 1], "SET:C": [0, 1, 0, 1]}, index=list("pqrs"))
    data = boolsieve.simulate(truth, conditions, as_conditions=True, readouts=["B"], replicates=64)
    models = boolsieve.infer(None, data)
    assert {network.rules["B"] for network in models} == {"A and not C"}
    assert boolsieve.simulate(models.network, conditions)["B"].tolist() == [0, 0, 1, 0]
    assert boolsieve.score(models.network, data, dynamics="async").summary["p_score"] == 0
    assert "round" in boolsieve.simulate(models[0], conditions, trajectory=True)
