"""The GPU libraries: importing them, and naming one that is absent, too old or broken."""

import importlib
import logging
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib.util import find_spec
from types import ModuleType
from typing import NamedTuple

from ..errors import UnavailableError

_log = logging.getLogger(__name__)


class _Library(NamedTuple):
    title: str
    oldest: str  # as in .ci/run


_LIBRARIES = {
    "cupy": _Library("CuPy", "14.0.1"),
    "cudf": _Library("cuDF", "26.8"),
    "cuvs": _Library("cuVS", "26.8"),
    "pylibcugraph": _Library("cuGraph", "26.8"),
}
_INSTALL = "install gpucommunity's extra cu12 or cu13"


def require(name: str) -> ModuleType:
    """Return a GPU library, or raise what is wrong with it."""
    if reason := why_not(name):
        raise UnavailableError(reason)
    return sys.modules[name]


@cache
def why_not(name: str) -> str | None:
    """Return what keeps a library from being used and its remedy, or None if it is ready."""
    if sys.modules.get(name) is None and find_spec(name) is None:
        return f"{_LIBRARIES[name].title} is not installed; {_INSTALL}"
    fault = _fault_of(name)
    return fault and unused(name, fault)


def unused(name: str, fault: str) -> str:
    """Warn that a library is installed to no avail, and return why."""
    _log.warning("gpucommunity does without %s: %s", name, fault)
    return fault


def _fault_of(name: str) -> str | None:
    title, oldest = _LIBRARIES[name]
    try:
        module = _import_cudf() if name == "cudf" else importlib.import_module(name)
    except Exception as error:  # a mismatched wheel or driver can raise anything
        return f"{title} is broken ({first_line(error)}); uninstall it and {_INSTALL}"
    if not hasattr(module, "__version__"):
        place = next(iter(getattr(module, "__path__", ())), None) or module.__file__
        return f"{place} is taken for {title}; rename it, and if {title} is absent, {_INSTALL}"
    if _numbers(module.__version__) < _numbers(oldest):
        return f"{title} {module.__version__} is too old; upgrade it to {oldest} or later"
    return None


def first_line(error: Exception) -> str:
    return f"{type(error).__name__}: {error}".strip().splitlines()[0]


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]


def _import_cudf() -> ModuleType:
    """Import cuDF, and take back the allocator that it sets for all of CuPy."""
    if "cudf" in sys.modules:
        return importlib.import_module("cudf")

    def load() -> ModuleType:
        cuda = require("cupy").cuda
        callers = cuda.get_allocator()
        try:
            return importlib.import_module("cudf")
        finally:
            cuda.set_allocator(callers)

    # CuPy refuses a new allocator from a thread that is inside `using_allocator`.
    with ThreadPoolExecutor(1) as other_thread:
        return other_thread.submit(load).result()
