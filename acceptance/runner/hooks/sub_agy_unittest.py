"""Records what unittest's text runner runs, which Django's uses too."""

from __future__ import annotations

import os
import re
import sys
from contextlib import suppress
from typing import Any, Callable

from sub_agy_record import VARIABLE, Record, Started, guarded

STATUSES = {
    "addSuccess": "passed",
    "addFailure": "failed",
    "addError": "failed",
    "addUnexpectedSuccess": "failed",
    "addSkip": "skipped",
    "addExpectedFailure": "skipped",
}


def attach(module: Any, started: Started) -> None:
    run = module.TextTestRunner.run

    def recorded(runner: Any, *args: Any, **kwargs: Any) -> Any:
        listener = Listener()
        if VARIABLE in os.environ:
            listener.begin(runner, started)
        try:
            return run(runner, *args, **kwargs)
        finally:
            listener.end(runner, sys.exc_info()[0] is None)

    module.TextTestRunner.run = recorded


class Listener:
    def __init__(self) -> None:
        self.record: Record | None = None
        self.result: Any = None
        self.running: Any = None

    @guarded
    def begin(self, runner: Any, started: Started) -> None:
        make_result = runner._makeResult
        self.record = Record("unittest", started)

        def watched() -> Any:
            self.result = make_result()
            for name in ("startTest", "stopTest", "addSubTest", *STATUSES):
                with suppress(AttributeError):
                    setattr(self.result, name, self.watch(name, getattr(self.result, name)))
            return self.result

        runner._makeResult = watched

    def watch(self, name: str, method: Callable[..., Any]) -> Callable[..., Any]:
        def call(*args: Any, **kwargs: Any) -> Any:
            returned = method(*args, **kwargs)
            self.heard(name, *args)
            return returned

        return call

    @guarded
    def heard(self, name: str, test: Any, *details: Any) -> None:
        assert self.record
        if name == "addSubTest":
            if details[1] is None:
                return
            name, details = "addFailure", details[1:]
        kind, error = type(test).__name__, self.failure(name, test, details)
        if kind in ("_FailedTest", "_ErrorHolder", "ModuleSkipped"):
            if name in STATUSES:
                status = "skipped" if name == "addSkip" else "load_error"
                self.record.event(suite=unloaded_file(test, error.get("message", "")), status=status, **error)
        elif name == "stopTest":
            # A test all of whose subtests were skipped gets no result of its own.
            self.record.event(id="test", status="skipped" if self.running else "passed")
            self.running = None
        elif kind != "_SubTest":
            if name == "startTest" or name == "addSkip" and self.running is not test:
                self.running = test
                self.record.event(id="test", **place(test))
            if name in STATUSES:
                self.running = None
                self.record.event(id="test", status=STATUSES[name], more=True, **error)

    def failure(self, name: str, test: Any, details: Any) -> dict[str, str]:
        if name not in ("addFailure", "addError"):
            return {}
        kind, error, _ = details[0]
        cause = f"{kind.__name__}: {error}".rstrip()
        if type(test).__name__ == "_FailedTest":  # whose text is a whole traceback
            return {"message": cause.splitlines()[-1] + "\n" + cause, "cause": cause.splitlines()[-1]}
        return {"message": cause + "\n" + self.result._exc_info_to_string(details[0], test), "cause": cause}

    @guarded
    def end(self, runner: Any, returned: bool) -> None:
        if self.record:
            del runner._makeResult
            self.record.close(int(not self.result.wasSuccessful()), returned and not self.result.shouldStop)


def module_file(name: str) -> str:
    return os.path.abspath(getattr(sys.modules.get(name), "__file__", None) or name)


def place(test: Any) -> dict[str, object]:
    kind = type(test)
    if hasattr(test, "_dt_test"):  # a doctest
        return {"suite": os.path.abspath(test._dt_test.filename or "."), "name": test.id()}
    method = getattr(kind, test._testMethodName, None)
    code = getattr(getattr(method, "__wrapped__", method), "__code__", None)
    found: dict[str, object] = {
        "suite": module_file(kind.__module__),
        "name": kind.__qualname__ + "." + test._testMethodName,
    }
    if code:
        found.update(file=os.path.abspath(code.co_filename), line=code.co_firstlineno)
    return found


def unloaded_file(test: Any, traceback: str) -> str:
    """Returns the file of a module that could not be imported or set up."""
    name: str = getattr(test, "_testMethodName", "")
    if not name:  # such as "setUpClass (package.module.Class)"
        name = test.id().partition("(")[2].rstrip(")")
        return module_file(name if name in sys.modules else name.rpartition(".")[0])
    stem = name.replace(".", "/")
    files: list[str] = re.findall(r'File "(.*)", line', traceback) + [
        os.path.join(folder, stem + ".py") for folder in sys.path
    ]
    fitting = (file for file in files if ("/" + file).endswith(f"/{stem}.py") and os.path.exists(file))
    return os.path.abspath(next(fitting, stem + ".py"))


# unittest leaves the frames of modules with this name out of tracebacks.
__unittest = True
