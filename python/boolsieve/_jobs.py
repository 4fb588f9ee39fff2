"""Waiting for work in the compiled part: its progress, its warnings, and Ctrl-C."""

from __future__ import annotations

import shutil
import sys
import time
import warnings
from types import FrameType
from typing import TypeVar

from ._native import Job

T = TypeVar("T")

POLL_SECONDS = 0.1


class BoolsieveWarning(UserWarning):
    """What the command would print as a warning."""


class IncompleteWarning(BoolsieveWarning):
    """A limit cut a result short. The command would exit with status 3."""


def warn(text: str, category: type[Warning] = BoolsieveWarning) -> None:
    """Warns at the caller's line, however deep in this package the cause is."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(text, category, stacklevel=level)


class Progress:
    """One changing line in a notebook or a terminal, and otherwise a plain line every ten seconds."""

    def __init__(self) -> None:
        self.started = time.monotonic()
        self.is_live = "ipykernel" in sys.modules or sys.stderr.isatty()
        self.due = 1 if self.is_live else 2
        self.message = "working"
        self.width = 0

    def show(self, message: str | None) -> None:
        self.message = message or self.message
        elapsed = time.monotonic() - self.started
        if elapsed < self.due:
            return
        line = f"[{int(elapsed)} s] {self.message}"
        if self.is_live:
            line = line[: shutil.get_terminal_size().columns - 1]
            print(f"\r{line.ljust(self.width)}", end="", file=sys.stderr, flush=True)
            self.width = len(line)
        else:
            print(line, file=sys.stderr, flush=True)
        self.due = int(elapsed) + (1 if self.is_live else 10)

    def clear(self) -> None:
        if self.width:
            print(f"\r{' ' * self.width}\r", end="", file=sys.stderr, flush=True)
            self.width = 0


def finish(job: Job[T], quiet: bool = False) -> T:
    """Waits for `job`, and gives its result."""
    # A program without a console has no standard error.
    progress = None if quiet or sys.stderr is None else Progress()
    try:
        while True:
            has_ended = job.wait(POLL_SECONDS)
            for text in job.take_warnings():
                if progress:
                    progress.clear()
                warn(text)
            if has_ended:
                return job.take_result()
            if progress:
                progress.show(job.take_progress())
    finally:
        # After Ctrl-C the work writes what it has, as the command does. A second one ends this wait.
        job.stop()
        while not job.wait(POLL_SECONDS):
            pass
        if progress:
            progress.clear()
