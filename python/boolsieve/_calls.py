"""From a function's arguments to a command line, and from that to a results folder."""

from __future__ import annotations

import difflib
import os
import shutil
import tempfile
import weakref
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from . import _native
from ._inputs import content, is_one
from ._jobs import IncompleteWarning, finish, warn

# Shards are for launchers, which start the command.
PARAMETERS = {
    command: {one.name: one for one in parameters if one.name != "shard"}
    for command, parameters in _native.parameters().items()
}


class Scratch:
    """A temporary folder, which lasts as long as this object."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="boolsieve-"))
        weakref.finalize(self, self.remove, self.path, os.getpid())

    @staticmethod
    def remove(path: Path, owner: int) -> None:
        # A forked worker has a copy of the object, and the folder is not its to remove.
        if os.getpid() == owner:
            shutil.rmtree(path, ignore_errors=True)


class Call(NamedTuple):
    """A command line without `--out`, and the inputs in it that are no files."""

    words: list[str]
    inputs: dict[str, bytes]

    @classmethod
    def of(cls, command: str, arguments: Mapping[str, Any]) -> Call:
        call, known = cls(["boolsieve", command], {}), PARAMETERS[command]
        for name, value in arguments.items():
            if name not in known:
                hint = "".join(
                    f". Did you mean {one!r}?" for one in difflib.get_close_matches(name, known, 1)
                )
                raise TypeError(f"{command}() got an unexpected keyword argument {name!r}{hint}")
            if value is None and known[name].is_required:
                raise TypeError(f"{command}() needs `{name}`")
            if value is not None and name != "out":
                call.words.extend(call.spell(known[name], value))
        return call

    def spell(self, parameter: _native.Parameter, value: Any) -> Iterator[str]:
        name, flag = parameter.name, parameter.flag
        if flag and parameter.is_switch:
            if value not in (True, False):
                raise TypeError(f"`{name}` must be True or False, not {value!r}")
            yield from [flag] if value else []
            return
        if is_one(value) or (parameter.is_path and not parameter.is_repeated):
            values = [value]
        else:
            values = list(value) if parameter.is_repeated else [",".join(map(str, value))]
        for number, one in enumerate(values, 1):
            label = f"<{name}>" if len(values) == 1 else f"<{name} {number}>"
            word = self.path(label, content(name, one)) if parameter.is_path else str(one)
            yield f"{flag}={word}" if flag else word

    def path(self, label: str, source: Path | bytes) -> str:
        if isinstance(source, bytes):
            self.inputs[label] = source
            return label
        # Such a name would be taken for a flag.
        return os.path.join(os.curdir, source) if str(source).startswith("-") else str(source)

    def run(
        self,
        out: str | os.PathLike[str] | None,
        lists: bool | None = None,
        found: _native.Found | None = None,
    ) -> Ended:
        """Runs the command, or saves what it has `found`, in `out` or else in a temporary folder."""
        if out is None:
            scratch = Scratch()
            folder, job = scratch.path, _native.start(self.words, self.inputs, scratch.path, lists, found)
        else:
            scratch, folder = None, Path(out).expanduser()
            job = _native.start([*self.words, f"--out={folder}"], self.inputs, None, lists, found)
        outcome = finish(job, quiet="--quiet" in self.words)
        if not outcome.is_finished:
            warn(
                f"`{self.words[1]}` stopped at a limit; this is what it had found by then", IncompleteWarning
            )
        return Ended(folder.absolute(), scratch, outcome.text, Call(self.words, {}), outcome.found)


class Ended(NamedTuple):
    """A results folder, and how it came about if that is known."""

    folder: Path
    scratch: Scratch | None = None
    text: str = ""
    call: Call | None = None
    found: _native.Found | None = None
