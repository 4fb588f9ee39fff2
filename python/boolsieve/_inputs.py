"""What can stand for a file, and the bytes that the library then reads."""

from __future__ import annotations

import csv
import io
import json
import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, Union

from ._native import Error, protect

if TYPE_CHECKING:
    import networkx
    import pandas

    Table = Union[str, os.PathLike[str], IO[str], IO[bytes], pandas.DataFrame]
    Prior = Union[Table, "networkx.DiGraph[Any]", Mapping[str, Any], "Input"]
    Rules = Union[Table, Mapping[str, Any], "Input"]
    Folder = Union[str, os.PathLike[str], "Input"]

# For these, a dict is JSON. For all others it holds formulas.
JSON_PARAMETERS = ("setup", "config")


class Input:
    """One of our own objects, which a command can read."""

    def _as_input(self) -> Path | bytes:
        raise NotImplementedError


def is_a(value: object, module: str, name: str) -> bool:
    """`isinstance` that imports nothing: nobody can hold an object of a module that is not loaded."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def is_one(value: object) -> bool:
    """Whether `value` is one value of a flag, though it may be iterable."""
    is_own = isinstance(value, (str, bytes, Mapping, Input)) or hasattr(value, "read")
    is_foreign = is_a(value, "pandas", "DataFrame") or is_a(value, "networkx", "Graph")
    return is_own or is_foreign or not hasattr(value, "__iter__")


def content(name: str, value: Any) -> Path | bytes:
    """The path or the bytes for which `value` stands, as the argument `name`."""
    if isinstance(value, (str, os.PathLike)):
        return Path(value).expanduser()
    if isinstance(value, Input):
        return value._as_input()
    if is_a(value, "pandas", "DataFrame"):
        text = table(name, value)
    elif is_a(value, "networkx", "Graph"):
        text = edges(name, value)
    elif isinstance(value, Mapping):
        text = json.dumps(dict(value), default=list) if name in JSON_PARAMETERS else formulas(value)
    elif hasattr(value, "read"):
        text = value.read()
    else:
        raise TypeError(f"`{name}` must be a path, a data frame or the like, not {type(value).__name__}")
    return text if isinstance(text, bytes) else text.encode()


def table(name: str, frame: pandas.DataFrame) -> str:
    if frame.columns.nlevels > 1:
        raise TypeError(f"`{name}` has several levels of headings; join them into one, as in `TR:EGF`")
    # An index is data, as after `groupby`, unless it only numbers the rows or repeats a column.
    index = frame.index
    levels = [
        level
        for level, title in enumerate(index.names)
        if (index.get_level_values(level).dtype.kind not in "iu" if title is None else title not in frame)
    ]
    headings = ["" if index.names[level] is None else index.names[level] for level in levels]
    whole = frame.reset_index(levels, allow_duplicates=True) if levels else frame
    return whole.to_csv(index=False, header=[*map(str, headings), *map(str, frame.columns)])


def edges(name: str, graph: networkx.DiGraph[Any]) -> str:
    if not graph.is_directed():
        raise TypeError(f"`{name}` is an undirected graph; give a DiGraph or a MultiDiGraph")
    text = io.StringIO()
    rows = csv.writer(text)
    rows.writerow(["source", "target", "sign"])
    for source, target, attributes in graph.edges(data=True):
        sign = attributes.get("sign", attributes.get("interaction"))
        if sign is None:
            raise Error(f"<{name}>: the edge from `{source}` to `{target}` has no `sign`; give it 1 or -1")
        rows.writerow([protect(str(source)), protect(str(target)), sign])
    rows.writerows([protect(str(node)), "", ""] for node, degree in graph.degree if degree == 0)
    return text.getvalue()


def formulas(rules: Mapping[str, object]) -> str:
    return "".join(f"{name}, {rule}\n" for name, rule in [("targets", "factors"), *rules.items()])
