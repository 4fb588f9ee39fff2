"""How a call lives in an interpreter: signals, threads, warnings, panics and imports."""

import multiprocessing
import signal
import subprocess
import sys
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pytest
from conftest import fork_data, python, summary

import boolsieve
from boolsieve import _jobs, _native
from boolsieve._calls import Call

# A search that would go on for many minutes.
ENDLESS: dict[str, Any] = {
    "prior": "nine-prior.sif",
    "conditions": "three-readouts.csv",
    "search": "genetic",
    "population": 20,
    "generations": 2_500_000,
    "runs": 1,
    "max_models": 1,
    "threads": 1,
}


@pytest.mark.skipif(sys.platform == "win32", reason="it has no SIGINT for one process")
def test_a_long_call_shows_progress_and_ctrl_c_stops_it() -> None:
    process = python(f"""
import signal, boolsieve
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    boolsieve.infer(**{ENDLESS}, out="out")
except KeyboardInterrupt:
    print(boolsieve.learn("fork.sif", "fork.csv").count)
""")
    try:
        assert process.stderr and " s] " in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=120)[0] == "2\n"
    finally:
        process.kill()
    # What it had found is written, as by the command.
    assert summary("out/infer.json")["complete"] is False


def test_a_waiting_call_does_not_hold_the_gil() -> None:
    job = _native.start(Call.of("infer", ENDLESS).words, {})
    threading.Timer(0.2, job.stop).start()
    # Only the other thread can end this wait, and it needs the GIL.
    assert job.wait(120)
    assert not job.take_result().is_finished


def test_progress_is_one_line_in_a_notebook_and_none_if_quiet(
    monkeypatch: pytest.MonkeyPatch, capsys: pytest.CaptureFixture[str]
) -> None:
    monkeypatch.setitem(sys.modules, "ipykernel", sys)
    for quiet in [False, True]:
        with pytest.warns(boolsieve.BoolsieveWarning) as caught:
            assert len(boolsieve.infer(**ENDLESS, time_limit=2, quiet=quiet)) == 1
        assert caught[-1].category is boolsieve.IncompleteWarning
        shown = capsys.readouterr().err
        assert (
            shown == "" if quiet else shown.startswith("\r[") and shown.endswith(" \r") and "\n" not in shown
        )


def test_a_stop_before_any_result_is_an_exception() -> None:
    with pytest.raises(boolsieve.Stopped, match="nothing was written"):
        boolsieve.check("prior.sif", "data.csv", time_limit=0)


def test_a_warning_points_at_the_caller_and_can_be_an_error() -> None:
    data = fork_data().assign(**{"DV:CREB": 0.1})
    with pytest.warns(boolsieve.BoolsieveWarning, match="CREB") as caught:
        family = boolsieve.learn("fork.sif", data)
    assert {warning.filename for warning in caught} == {__file__}
    assert [str(warning.message) for warning in caught] == family.summary["warnings"]
    with warnings.catch_warnings(), pytest.raises(boolsieve.BoolsieveWarning):
        warnings.simplefilter("error")
        boolsieve.learn("fork.sif", data)


@pytest.mark.skipif(not hasattr(_native, "start_panic"), reason="a release build cannot be made to panic")
def test_a_panic_is_an_exception_and_later_calls_work() -> None:
    with pytest.raises(boolsieve.InternalError, match="a panic on request. This is a bug"):
        _jobs.finish(vars(_native)["start_panic"]())
    assert boolsieve.learn("fork.sif", "fork.csv").count == 2


def learn(size: int) -> boolsieve.Family:
    return boolsieve.learn("prior.sif", "data.csv", size=size, threads=size + 1)


@pytest.mark.skipif(sys.platform != "linux", reason="forking is safe only there")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_sweep_runs_in_threads_or_in_forked_processes() -> None:
    with ThreadPoolExecutor(3) as threads:
        families = list(threads.map(learn, range(3)))
    with multiprocessing.get_context("fork").Pool(2) as processes:
        forked = processes.map_async(learn, range(3)).get(timeout=120)
        # Workers that are killed leave their temporary folders behind.
        processes.close()
        processes.join()
    assert [family.count for family in families] == [2, 14, 56]
    assert [set(family) for family in forked] == [set(family) for family in families]


def test_pandas_and_networkx_are_needed_only_when_used() -> None:
    printed, errors = python("""
import sys, boolsieve
family = boolsieve.learn("prior.sif", "data.csv")
family[0].formulas(), boolsieve.design(family).summary, family.save("out")
print(sorted({"pandas", "networkx", "numpy", "typing_extensions"} & sys.modules.keys()))
sys.modules["pandas"] = None
family.edges
""").communicate()
    assert printed == "[]\n" and errors.endswith("ImportError: tables need pandas: pip install pandas\n")


def test_the_command_comes_with_the_module() -> None:
    for start in [[str(Path(sys.executable).with_name("boolsieve"))], [sys.executable, "-m", "boolsieve"]]:
        for arguments, status, text in [
            ("learn fork.sif fork.csv", 0, "2 networks"),
            ("learn fork.sif absent.csv", 1, "error: absent.csv"),
            ("learn", 2, "Usage: boolsieve learn"),
            ("check fork.sif fork.csv --time-limit 0", 3, "stopped"),
        ]:
            ended = subprocess.run([*start, *arguments.split()], capture_output=True, encoding="utf-8")
            assert ended.returncode == status and text in ended.stdout + ended.stderr
