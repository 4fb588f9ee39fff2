"""Results folders as objects: their tables, summaries and reports."""

from __future__ import annotations

import html
import io
import json
import os
import shutil
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from . import _native
from ._calls import PARAMETERS, Call, Ended, Scratch
from ._inputs import Input
from ._jobs import IncompleteWarning, finish, warn
from ._native import Error
from ._networks import Network, Networks

if TYPE_CHECKING:
    import pandas
    from typing_extensions import Unpack

    from ._inputs import Table
    from ._options import Columns

# `run` writes the files of the steps that it is made of.
STEPS = {"run": ["run", "learn", "classify", "design"]}


def read_table(content: bytes) -> pandas.DataFrame:
    try:
        import pandas
    except ImportError as error:
        raise ImportError("tables need pandas: pip install pandas") from error

    # Only an empty cell is missing, since a species may be called NA.
    frame = pandas.read_csv(io.BytesIO(content), keep_default_na=False, na_values=[""], low_memory=False)
    if b"'" not in content:
        return frame

    def plain(cell: Any) -> Any:
        return _native.unprotect(cell) if isinstance(cell, str) else cell

    for name in frame.select_dtypes(exclude="number"):
        frame[name] = frame[name].map(plain)
    return frame.rename(columns=plain)


class Result(Input):
    """What a command has written. Each CSV file is an attribute that gives a data frame.

    `print` gives the command's own words, and a notebook shows its report if it has one.
    """

    def __init__(self, command: str, ended: Ended) -> None:
        self._command, self._ended = command, ended
        self._summaries = {step: self._read_summary(step) for step in STEPS.get(command, [command])}
        self._steps = {file["path"]: step for step, one in self._summaries.items() for file in one["outputs"]}

    @property
    def summary(self) -> dict[str, Any]:
        """The key figures, warnings and options, as in `<command>.json`."""
        return self._summaries[self._command]

    @property
    def folder(self) -> Path:
        """Where the files are. Without `out`, they last only as long as this object."""
        return self._ended.folder

    @property
    def tables(self) -> list[str]:
        """The name of each table."""
        return [name.removesuffix(".csv") for name in self._steps if name.endswith(".csv")]

    def table(self, name: str) -> pandas.DataFrame:
        """A new data frame of the file `<name>.csv`."""
        return read_table(self._path(f"{name}.csv").read_bytes())

    def save(self, out: str | os.PathLike[str]) -> None:
        """Writes the results folder.

        A result of `run` or `learn` is written as the command would, into any folder. Others, and those
        that were loaded, are copied to a folder that must be new.
        """
        call, found = self._ended.call, self._ended.found
        if call and found:
            call.run(out, found=found)
            return
        target, files = Path(out).expanduser(), self._files()
        target.mkdir(parents=True)
        for name, path in files.items():
            (target / name).parent.mkdir(exist_ok=True, parents=True)
            shutil.copyfile(path, target / name)

    def _read_summary(self, step: str) -> dict[str, Any]:
        path = self.folder / f"{step}.json"
        try:
            summary: dict[str, Any] = json.loads(path.read_bytes())
            names = [Path(file["path"]) for file in summary["outputs"]]
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise Error(f"cannot read {path} as the summary of `{step}`: {error}") from error
        if any(name.anchor or os.pardir in name.parts for name in names):
            raise Error(f"{path} names a file outside its folder")
        return summary

    def _check(self, step: str) -> None:
        """Refuses to pass off the files of a later call as this one's."""
        if self._read_summary(step)["outputs"] != self._summaries[step]["outputs"]:
            raise Error(
                f"the results of `{step}` in {self.folder} have been replaced; `load` gives the new ones"
            )

    def _path(self, name: str) -> Path:
        if name not in self._steps:
            raise Error(f"this result of `{self._command}` has no {name}; its tables are {self.tables}")
        self._check(self._steps[name])
        return self.folder / name

    def _files(self) -> dict[str, Path]:
        summaries = {f"{step}.json": self.folder / f"{step}.json" for step in self._summaries}
        return {**{name: self._path(name) for name in self._steps}, **summaries}

    def _as_input(self) -> Path:
        self._check(self._command)
        return self.folder

    def __getattr__(self, name: str) -> pandas.DataFrame:
        if name.startswith("_") or name.replace("_", "-") not in self.tables:
            tables = "" if name.startswith("_") else f"; its tables are {self.tables}"
            raise AttributeError(f"this {type(self).__name__} has no {name!r}{tables}")
        return self.table(name.replace("_", "-"))

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *(name.replace("-", "_") for name in self.tables if "/" not in name)]

    def __repr__(self) -> str:
        return self._ended.text or f"<{type(self).__name__} in {self.folder}>"

    def _repr_html_(self) -> str | None:
        name = next((name for name in self._steps if name.endswith(".html") and "/" not in name), None)
        if name is None:
            return None
        # A frame keeps the report's styles and the notebook's apart, and the base keeps links inside it.
        page = self._path(name).read_text("utf-8").replace("<head>", '<head><base href="about:srcdoc">', 1)
        style = "width: 100%; height: 40em; border: 0; resize: vertical; background: white"
        return f'<iframe sandbox title="Report" style="{style}" srcdoc="{html.escape(page)}"></iframe>'

    def __reduce__(self) -> tuple[Any, ...]:
        files = {name: path.read_bytes() for name, path in self._files().items()}
        return unpickle, (type(self), self._command, self._ended.text, files)


def unpickle(kind: type[Result], command: str, text: str, files: dict[str, bytes]) -> Result:
    scratch = Scratch()
    for name, content in files.items():
        (scratch.path / name).parent.mkdir(exist_ok=True, parents=True)
        (scratch.path / name).write_bytes(content)
    return kind(command, Ended(scratch.path, scratch, text))


class Family(Result, Networks):
    """Every network within a tolerance of the best fit, from `learn`.

    It can be iterated, indexed and sampled without being listed. Only `networks`, `save`, `control`,
    `score`, `suggest` and pickling list it.
    """

    @property
    def count(self) -> int:
        """How many networks there are."""
        return int(self.summary["networks"])

    @property
    def setup(self) -> dict[str, list[str]]:
        """The stimuli, inhibitors and readouts."""
        setup: dict[str, list[str]] = json.loads(self._setup.read_bytes())
        return setup

    @property
    def behaviors(self) -> pandas.DataFrame:
        """A network for each distinct way of responding to experiments, with how many networks share it."""
        return read_table(self._behaviors)

    @property
    def tables(self) -> list[str]:
        """The name of each table."""
        return [*super().tables, *(["networks"] if self._is_unlisted else [])]

    def table(self, name: str) -> pandas.DataFrame:
        """A new data frame of the file `<name>.csv`."""
        return Result.table(self._listed if name == "networks" else self, name)

    @property
    def _is_unlisted(self) -> bool:
        return "networks.csv" not in self._steps and self._ended.found is not None

    @property
    def _listed(self) -> Family:
        return self._listing if self._is_unlisted else self

    @cached_property
    def _listing(self) -> Family:
        assert self._ended.call is not None
        return Family("learn", self._ended.call.run(None, lists=True, found=self._ended.found))

    @property
    def _setup(self) -> Path:
        return self._path("setup.json" if "setup.json" in self._steps else "setup-learned.json")

    @cached_property
    def _behaviors(self) -> bytes:
        if self._ended.found is None and self._networks.count < self.count:
            raise Error(
                f"{self.folder} lists too few networks to classify them all; use the study's behaviours"
            )
        return finish(self._networks.behaviors())

    @cached_property
    def _networks(self) -> _native.Networks:
        if self._ended.found:
            return self._ended.found.networks()
        networks = finish(_native.Networks.read(self._path("networks.csv"), self._setup))
        if networks.count < self.count:
            warn(f"{self.folder} lists only {networks.count} of the {self.count} networks", IncompleteWarning)
        return networks

    def _as_input(self) -> Path:
        return self._listed._path("networks.csv")

    def __reduce__(self) -> tuple[Any, ...]:
        return Result.__reduce__(self._listed)


class Study(Result):
    """A model, how far it can be trusted, and the experiments to do next, from `run`.

    Among its tables are `edges`, `missing_edges`, `accuracy`, `plan` and `plate_map`.
    """

    @property
    def verdict(self) -> Literal["predictive", "weak", "none"] | None:
        """Whether the model predicts conditions that it has not seen. Binary levels are not tested."""
        verdict: Literal["predictive", "weak", "none"] | None = self.summary.get("verdict")
        return verdict

    @property
    def form(self) -> pandas.DataFrame:
        """The next experiments with their controls, and empty `DV:` columns. Filled in, it goes to `add`."""
        form = self.summary["next_experiments"]
        return self.table(form["file"].removesuffix(".csv")) if form else read_table(b"ID:role\n")

    @property
    def experiments(self) -> pandas.DataFrame:
        """The proposed rows of the form, the best first. `plan` says what each decides."""
        form, roles = self.form, (self.summary["next_experiments"] or {}).get("rows", [])
        rows = [row for row, role in enumerate(roles) if role == "proposed"]
        return form.iloc[rows].filter(regex="^(TR|DA):(?!.*:CellLine$)").reset_index(drop=True)

    @cached_property
    def family(self) -> Family:
        """The networks of the exact search."""
        self._check("learn")
        return Family("learn", self._ended._replace(text=""))

    def predict(self, experiments: Table, **options: Unpack[Columns]) -> pandas.DataFrame:
        """Each readout's value, with its 90% interval, in each row of a table of `TR:` columns."""
        call = Call.of("predict", {"behaviors": self, "list": experiments, **options})
        return Result("predict", call.run(options.get("out"))).table("predictions")

    def _as_input(self) -> Path:
        self._check("learn")
        return super()._as_input()


class Models(Result, Networks):
    """The networks with feedback that `infer` or `refine` has listed, to iterate, index and sample."""

    @cached_property
    def network(self) -> Network:
        """The refined network, or else the first that was listed."""
        if "refined.bnet" not in self._steps:
            return self[0]
        native = finish(_native.Networks.read(self._path("refined.bnet"))).get(0)
        assert native is not None
        return Network(native)

    @cached_property
    def _networks(self) -> _native.Networks:
        return finish(_native.Networks.read(self._path("models.csv")))

    def _as_input(self) -> Path:
        return self._path("models.csv")


KINDS: dict[str, type[Result]] = {"run": Study, "learn": Family, "infer": Models, "refine": Models}


def load(folder: str | os.PathLike[str], command: str | None = None) -> Any:
    """Opens a results folder, of Python or of the command.

    It gives a `Study`, a `Family`, `Models` or a plain `Result`, as the function `command` does. By
    default that is the first of `run`, `learn`, `infer`, `refine` and the others whose results are there.
    """
    path = Path(folder).expanduser().absolute()
    present = (name for name in [*KINDS, *sorted(PARAMETERS)] if (path / f"{name}.json").is_file())
    command = command or next(present, None)
    if command is None:
        raise Error(f"{folder} is no results folder")
    return KINDS.get(command, Result)(command, Ended(path))
