"""The compiled core, if it was built and is wanted. Everything works without it, more slowly."""

import contextlib
import os
from importlib import import_module
from types import ModuleType

compiled: ModuleType | None = None
if not os.environ.get("JUDGE_PURE_PYTHON"):
    with contextlib.suppress(ImportError):
        compiled = import_module("judge.process._core")


def describe() -> str:
    if compiled:
        return "compiled"
    if os.environ.get("JUDGE_PURE_PYTHON"):
        return "Python, since JUDGE_PURE_PYTHON is set"
    return "Python; for more speed, install again with a C compiler and Python's headers"
