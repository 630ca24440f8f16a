"""Python imports this at startup, from PYTHONPATH. It waits for pytest or unittest to be imported."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False  # importing typing would slow every start
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any

HOOKS = os.path.dirname(__file__)


class Watcher:
    """Finds no module of its own. It hands a runner's module to its adapter once that is loaded."""

    def __init__(self) -> None:
        self.adapters = {"_pytest.config": "sub_agy_pytest", "unittest.runner": "sub_agy_unittest"}
        self.started = (os.getcwd(), dict(os.environ))

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        adapter = self.adapters.pop(name, None)
        if adapter is None or "SUB_AGY_RECORDS" not in os.environ:
            return None
        found = (finder.find_spec(name, path, target) for finder in sys.meta_path if hasattr(finder, "find_spec"))
        spec = next(filter(None, found), None)
        if spec is None or type(spec.loader).__name__ != "SourceFileLoader":
            return spec
        loader: Any = spec.loader

        def exec_module(module: ModuleType) -> None:
            del loader.exec_module
            loader.exec_module(module)
            sys.path.insert(0, HOOKS)
            try:
                __import__(adapter).attach(module, self.started)
            except Exception:
                pass  # a version that is not understood leaves no record
            finally:
                sys.path.remove(HOOKS)

        loader.exec_module = exec_module
        return spec


def main() -> None:
    sys.path[:] = [folder for folder in sys.path if folder != HOOKS]
    try:
        if "SUB_AGY_RECORDS" in os.environ:
            sys.meta_path.insert(0, Watcher())
    except OSError:
        pass  # the working folder is gone
    # This module hides any other of its name, so it runs that one too.
    ours = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError as error:
        if error.name != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, ours)


main()
