"""Writes one runner's record, in the form that events.go reads."""

from __future__ import annotations

import os
import sys
from contextlib import suppress
from functools import wraps
from io import FileIO
from json import JSONEncoder
from typing import Any, Callable, Dict, Tuple

Started = Tuple[str, Dict[str, str]]  # the process's first working folder and environment

VARIABLE = "SUB_AGY_RECORDS"
LONGEST = 4000


class Record:
    """While one is open, runs nested in a test leave none of their own."""

    def __init__(self, runner: str, started: Started) -> None:
        cwd, env = started
        argv = command()
        self.records = os.environ[VARIABLE]
        self.folder = os.path.join(self.records, os.urandom(8).hex())
        self.encode = JSONEncoder().encode  # a test may replace json.dumps
        self.pending = ""
        self.whole = True
        fields = [runner, cwd, str(len(argv)), *argv, *(name + "=" + value for name, value in env.items())]
        os.mkdir(self.folder)
        self.append("start", os.fsencode("\0".join(fields) + "\0"))
        del os.environ[VARIABLE]

    def append(self, name: str, data: bytes) -> None:
        with FileIO(self.folder + "/" + name, "a") as file:
            file.write(data)

    def event(self, **fields: object) -> None:
        clipped = {name: value[:LONGEST] if isinstance(value, str) else value for name, value in fields.items()}
        self.pending += self.encode(clipped) + "\n"
        with suppress(OSError):  # a test may have faked the file system for now
            self.append("events", self.pending.encode())
            self.pending = ""

    def close(self, code: int, finished: bool) -> None:
        os.environ[VARIABLE] = self.records
        self.event(finished=finished and self.whole)
        self.append("exit", str(code).encode())

    def discard(self) -> None:
        os.environ[VARIABLE] = self.records
        os.remove(self.folder + "/start")


def guarded(method: Callable[..., None]) -> Callable[..., None]:
    """Keeps a fault in a listener's method from the suite, and marks its record as not whole."""

    @wraps(method)
    def call(self: Any, *args: Any) -> None:
        try:
            method(self, *args)
        except Exception:
            if self.record:
                self.record.whole = False

    return call


def command() -> list[str]:
    """Returns a command line that starts this program again."""
    import subprocess

    flags: list[str] = getattr(subprocess, "_args_from_interpreter_flags", list)()
    module = getattr(getattr(sys.modules["__main__"], "__spec__", None), "name", "")
    program = ["-m", module.rpartition(".__main__")[0] or module] if module else sys.argv[:1]
    return [sys.executable, *flags, *program, *sys.argv[1:]]
