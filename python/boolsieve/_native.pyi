"""The compiled part, from python/src, which has the comments."""

from pathlib import Path
from typing import Generic, NoReturn, TypeVar

_T = TypeVar("_T")

__version__: str

class Error(Exception):
    """A call failed. The message is the command's."""

class Stopped(Error):
    """The time limit came before there was any result."""

class InternalError(Error):
    """A bug in boolsieve ended the call. Other calls can go on."""

class Job(Generic[_T]):
    def wait(self, seconds: float) -> bool: ...
    def stop(self) -> None: ...
    def take_progress(self) -> str | None: ...
    def take_warnings(self) -> list[str]: ...
    def take_result(self) -> _T: ...

class Parameter:
    name: str
    flag: str | None
    is_required: bool
    is_switch: bool
    is_repeated: bool
    is_path: bool
    default: str | None
    choices: list[str]
    help: str

class Network:
    mse: float | None
    def rules(self) -> list[tuple[str, str | None]]: ...
    def edges(self) -> list[tuple[str, str, int]]: ...
    def formulas(self) -> tuple[list[tuple[str, str]], list[tuple[str, str]]]: ...
    def booleannet(self) -> bytes: ...

class Networks:
    count: int
    @staticmethod
    def read(path: Path, setup: Path | None = None) -> Job[Networks]: ...
    def get(self, index: int) -> Network | None: ...
    def row(self, index: int) -> bytes | None: ...
    def behaviors(self) -> Job[bytes]: ...

class Found:
    def networks(self) -> Networks: ...

class Outcome:
    text: str
    is_finished: bool
    found: Found | None

def main() -> NoReturn: ...
def parameters() -> dict[str, list[Parameter]]: ...
def protect(text: str) -> str: ...
def unprotect(text: str) -> str: ...
def start(
    words: list[str],
    inputs: dict[str, bytes],
    scratch: Path | None = None,
    lists: bool | None = None,
    found: Found | None = None,
) -> Job[Outcome]: ...
