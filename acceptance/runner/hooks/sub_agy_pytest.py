"""Records a pytest session, through a plugin that no option or variable names."""

from __future__ import annotations

import os
from contextlib import suppress
from importlib import import_module
from typing import Any, Generator

from sub_agy_record import VARIABLE, Record, Started, guarded


def attach(module: Any, started: Started) -> None:
    get_config = module.get_config
    around = import_module("pluggy").HookimplMarker("pytest")(hookwrapper=True, tryfirst=True)
    around(Plugin.pytest_load_initial_conftests)
    around(Plugin.pytest_cmdline_main)

    def with_plugin(*args: Any, **kwargs: Any) -> Any:
        config = get_config(*args, **kwargs)
        if VARIABLE in os.environ:
            with suppress(Exception):
                config.pluginmanager.register(Plugin(started), "sub-agy")
        return config

    module.get_config = with_plugin


class Plugin:
    def __init__(self, started: Started) -> None:
        self.started = started
        self.record: Record | None = None
        self.session: Any = None
        self.root = ""
        self.ended: set[str] = set()

    def pytest_load_initial_conftests(self, early_config: Any) -> Generator[None, Any, None]:
        self.begin(early_config)
        outcome = yield
        if outcome.excinfo:
            self.conftest_failed(outcome.excinfo[1])

    def pytest_cmdline_main(self, config: Any) -> Generator[None, Any, None]:
        outcome = yield
        self.end(config, outcome)

    def pytest_sessionstart(self, session: Any) -> None:
        self.session = session

    def pytest_collectreport(self, report: Any) -> None:
        if not report.passed:
            self.not_collected(report)

    def pytest_runtest_logstart(self, nodeid: str, location: Any) -> None:
        self.test_started(nodeid, location)

    def pytest_runtest_logreport(self, report: Any) -> None:
        self.phase_ended(report)

    @guarded
    def begin(self, config: Any) -> None:
        self.root = str(getattr(config, "rootpath", None) or config.rootdir)
        self.record = Record("pytest", self.started)

    @guarded
    def conftest_failed(self, error: Any) -> None:
        assert self.record
        cause = error.__cause__ or error
        if hasattr(error, "path"):
            text = f"{type(cause).__name__}: {cause}"
            self.record.event(suite=str(error.path), status="load_error", message=text, cause=text)
        self.record.close(4, False)

    @guarded
    def not_collected(self, report: Any) -> None:
        assert self.record
        suite = os.path.join(self.root, report.nodeid.partition("::")[0])
        self.record.event(suite=suite, status="load_error" if report.failed else "skipped", **failure(report))

    @guarded
    def test_started(self, nodeid: str, location: Any) -> None:
        assert self.record
        suite, _, name = nodeid.partition("::")
        self.record.event(
            id=nodeid,
            suite=os.path.join(self.root, suite),
            name=name or suite,
            file=os.path.join(self.root, location[0]),
            line=0 if location[1] is None else location[1] + 1,
        )

    @guarded
    def phase_ended(self, report: Any) -> None:
        assert self.record
        more = report.when in ("setup", "call")
        if report.failed or report.skipped:
            # A skipped subtest leaves its test to the others.
            if report.failed or not hasattr(report, "context"):
                self.record.event(id=report.nodeid, status=report.outcome, more=more, **failure(report))
        elif report.passed and report.when == "teardown":
            self.record.event(id=report.nodeid, status="passed")
        elif report.outcome == "rerun":
            self.record.event(id=report.nodeid, again=True)
        if not more:
            self.ended.add(report.nodeid)

    @guarded
    def end(self, config: Any, outcome: Any) -> None:
        assert self.record
        session, option = self.session, config.option
        runs_nothing = ("collectonly", "setuponly", "showfixtures", "show_fixtures_per_test", "cacheshow")
        if not session or any(getattr(option, name, False) for name in runs_nothing):
            return self.record.discard()
        code = 3 if outcome.excinfo else int(outcome.get_result())
        stopped = session.shouldstop or session.shouldfail or len(self.ended) < session.testscollected
        self.record.close(code, code in (0, 1, 5) and not stopped)


def failure(report: Any) -> dict[str, str]:
    """Returns a failure's text, which starts with the error itself, and that error alone."""
    if not report.failed:
        return {}
    text = report.longreprtext
    crash = getattr(report.longrepr, "reprcrash", None)
    if crash:
        return {"message": f"{crash.path}:{crash.lineno}: {crash.message}", "cause": crash.message}
    errors = [line[1:].strip() for line in text.splitlines() if line.startswith("E ")]
    return {"message": "\n".join([*errors, text]), "cause": errors[-1] if errors else ""}
