"""Studies and other results: their tables, their folders, and the loop at the bench."""

import gc
import html
import pickle
from pathlib import Path

import nbclient
import nbformat
import pandas
import pytest
from conftest import ROOT, contents, fork_data, fork_prior, summary
from pandas.testing import assert_frame_equal

import boolsieve


@pytest.fixture(scope="module")
def study() -> boolsieve.Study:
    return boolsieve.run(fork_prior(), fork_data(), nexp=2)


def test_a_study_has_its_verdict_tables_and_predictions(study: boolsieve.Study) -> None:
    assert study.verdict in ("predictive", "weak", "none")
    assert len(study.experiments) == len(study.plan) == 2 < len(study.form)
    assert set(study.experiments[["TR:EGF", "TR:TNF"]].itertuples(index=False)) <= {(0, 1), (1, 0)}
    assert len(study.edges) == 4 and "missing_edges" in dir(study)
    predicted = study.predict(fork_data())
    assert (predicted["AVG:ERK"] > 0.5).tolist() == [False, True, False, False]
    assert_frame_equal(predicted, boolsieve.predict(study, list=fork_data()))
    assert len(study.predict(study.experiments)) == 2
    assert len(study.predict(pandas.DataFrame({"TR:EGF": [0, 1]}))) == 2
    assert boolsieve.control(study, pandas.DataFrame({"SC:EGF": [1], "SG:ERK": [-1]}), quiet=True).tables
    with pytest.raises(AttributeError, match="no 'plate_map'; its tables are"):
        _ = study.plate_map


def test_a_study_with_nothing_to_propose_has_no_experiments() -> None:
    study = boolsieve.run("fork.sif", "fork.csv", size=0, require="EGF->MEK")
    assert (study.verdict, len(study.experiments), study.family.count) == (None, 0, 1)


def test_the_report_is_shown_apart_from_the_notebook_and_names_no_temporary_folder(
    study: boolsieve.Study,
) -> None:
    shown = study._repr_html_()
    assert shown and shown.startswith("<iframe sandbox") and shown.count("<") == 2
    assert "<svg" in html.unescape(shown) and "<base href" in html.unescape(shown)
    assert study.folder.name not in shown + str(study)


def test_cohorts_show_the_report_of_their_comparison_and_have_a_model_each() -> None:
    with pytest.warns(boolsieve.BoolsieveWarning, match="share only 4 conditions"):
        compared = boolsieve.cohorts("fork.sif", [fork_data(), fork_data()], quiet=True)
    assert "How to reproduce this" in str(compared._repr_html_())
    assert len(compared.table("cohort-2/edges")) == 4
    assert len(boolsieve.predict(compared.folder / "cohort-2", list=fork_data())) == 4


def test_a_study_is_the_same_when_loaded_copied_or_unpickled(study: boolsieve.Study) -> None:
    study.save("saved")
    boolsieve.load("saved").save("copy")
    assert contents("saved") == contents("copy")
    for other in [boolsieve.load("copy"), pickle.loads(pickle.dumps(study))]:
        assert (other.verdict, other.tables) == (study.verdict, study.tables)
        assert list(other.family) == list(study.family)
        assert_frame_equal(other.predict(fork_data()), study.predict(fork_data()))
    with pytest.raises(FileExistsError):
        boolsieve.load("saved").save("copy")


def test_a_family_and_a_network_are_pickled(family: boolsieve.Family) -> None:
    other, network = pickle.loads(pickle.dumps((family, family[3])))
    assert (list(other), str(other)) == (list(family), str(family))
    assert (network, network.mse) == (family[3], family[3].mse)


def test_a_filled_form_goes_round_again_and_is_never_lost() -> None:
    first = boolsieve.run("fork.sif", fork_data(), size=0)
    first.save("out")
    form = first.form
    form["DV:ERK"], form["DV:JNK"] = form["TR:EGF"] * (1 - form["TR:MEKi"]), form["TR:TNF"]
    form.to_csv("out/next-experiments.csv", index=False)

    second = boolsieve.run("fork.sif", fork_data(), add=form, previous=first, size=0)
    assert len(second.summary["previous"]["gone"]) == 1
    assert [network.rules["MEK"] for network in second.family] == ["EGF"]
    with pytest.warns(boolsieve.BoolsieveWarning, match="has been edited and stays as it is"):
        first.save("out")
    assert_frame_equal(pandas.read_csv("out/next-experiments.csv"), form)


def test_a_result_never_gives_the_tables_of_a_later_call() -> None:
    first = boolsieve.learn("prior.sif", "data.csv", out="out")
    boolsieve.learn("prior.sif", "data.csv", size=1, out="out")
    with pytest.raises(boolsieve.Error, match="have been replaced"):
        first.table("edges")
    assert len(list(first)) == first.count == 2


def test_a_temporary_folder_lasts_as_long_as_anything_needs_it() -> None:
    before = set(Path().iterdir())
    family = boolsieve.run("fork.sif", "fork.csv", size=0).family
    gc.collect()
    folder = family.folder
    assert len(family.edges) == 4 and set(Path().iterdir()) == before
    del family
    assert not folder.exists()


def test_a_loaded_list_that_lacks_networks_says_so() -> None:
    boolsieve.run("prior.sif", "data.csv", size=1, max_networks=5, out="out")
    study = boolsieve.load("out")
    with pytest.warns(boolsieve.IncompleteWarning, match="only 5 of the 14"):
        assert (study.family.count, len(list(study.family))) == (14, 5)
    with pytest.raises(boolsieve.Error, match="too few networks"):
        boolsieve.design(study.family)
    assert boolsieve.design(study).summary["pairs"] == 15


@pytest.mark.parametrize("release", sorted(path.parent for path in ROOT.glob("tests/released/*/out")))
def test_the_folders_of_each_release_open(release: Path) -> None:
    study, figures = boolsieve.load(release / "out"), summary(f"{release}/out/run.json")
    rows = {path.stem: len(path.read_text().splitlines()) - 1 for path in release.glob("out/*.csv")}
    assert {name: len(study.table(name)) for name in study.tables} == rows
    proposed = len(figures["plan"]["experiments"]) if figures.get("plan") else figures["perturbations"]
    assert (len(study.experiments), len(study.family)) == (proposed, int(figures["networks"]))
    assert len(study.predict(study.experiments)) == proposed


def test_released_models_with_feedback_open() -> None:
    models = boolsieve.load(ROOT / "tests/released/298bfba/feedback/out")
    assert len(models) == len(models.models) and models.network == models[0]


def test_what_is_no_results_folder_is_refused() -> None:
    with pytest.raises(boolsieve.Error, match="is no results folder"):
        boolsieve.load(".")
    for text, message in [
        ("[", "cannot read"),
        ('{"outputs": [{"path": "../a.csv"}]}', "outside its folder"),
    ]:
        Path("learn.json").write_text(text)
        with pytest.raises(boolsieve.Error, match=message):
            boolsieve.load(".")


def test_the_notebook_goes_from_the_raw_file_to_a_plate() -> None:
    notebook = nbformat.read(ROOT / "python/examples/raw-to-plate.ipynb", as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    nbclient.NotebookClient(notebook, kernel_name="python3").execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("<iframe" in output.get("data", {}).get("text/html", "") for output in outputs)
    assert pandas.read_csv("out/round-1/plate-map.csv", index_col=0).shape == (8, 12)


def test_the_examples_of_the_manual_run() -> None:
    names: dict[str, object] = {}
    for block in (ROOT / "docs/python.md").read_text().split("```python\n")[1:]:
        exec(block.split("```")[0], names)
    assert isinstance(names["study"], boolsieve.Study)
