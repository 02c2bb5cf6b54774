"""Hold the calls that the test doubles logged against the real packages' signatures.

Usage: check_calls.py LOG, with the packages on the path; they need no dependencies and no GPU.
cuDF and cuGraph are read by griffe, and cuVS and pylibcugraph ship their Cython source.
"""

import inspect
import json
import re
import sys
from functools import cache
from importlib.util import find_spec
from inspect import Parameter, Signature
from pathlib import Path

import griffe

ANYTHING = inspect.signature(lambda *args, **kwargs: None)
KNOWN_FAULTS = [
    ("cudf.read_csv", 1, ["encoding"]),
    ("cudf.DataFrame.merge", 1, ["copy_on_write"]),
    ("cudf.Series.factorise", 0, []),
    ("cugraph.Graph.nodes", 1, []),
    ("pylibcugraph.SGGraph", 4, ["weights"]),
    ("pylibcugraph.louvain", 5, []),
]


def cython_signature(declaration: str) -> Signature:
    """Read a parameter list such as `self, size_t level, order='C'`, without `self`."""
    parameters, kind = [], Parameter.POSITIONAL_OR_KEYWORD
    for text in re.sub(r"#.*|\[.*?\]|\(.*?\)", "", declaration).split(","):
        head, has_default, _ = text.partition("=")
        name = head.partition(":")[0].strip().rpartition(" ")[2]
        if name.startswith("**"):
            parameters.append(Parameter(name[2:], Parameter.VAR_KEYWORD))
        elif name.startswith("*"):
            parameters += [Parameter(name[1:], Parameter.VAR_POSITIONAL)] if name[1:] else []
            kind = Parameter.KEYWORD_ONLY
        elif name not in ("self", "/", ""):
            default = None if has_default else Parameter.empty
            parameters.append(Parameter(name, kind, default=default))
    return Signature(parameters)


def pyx_signature(name: str) -> Signature:
    package, *folders, name = name.split(".")
    start = rf"^(?:def {name}|cdef class {name}\b(?:(?!^cdef class).)*?def __cinit__)"
    for path in Path(find_spec(package).origin).parent.joinpath(*folders).glob("*.pyx"):
        if declared := re.search(start + r"\((.*?)\):", path.read_text(), re.MULTILINE | re.DOTALL):
            return cython_signature(declared[1])
    raise AttributeError(name)


@cache
def _read_package(name: str) -> griffe.Module:
    return griffe.load(name, allow_inspection=False)


def python_signature(name: str) -> Signature:
    package, *path = name.split(".")
    found = _read_package(package)
    for part in path:
        if part not in found.all_members:
            if _is_generated(found, part):
                return ANYTHING
            if found.name == "Graph":  # which passes unknown names on to its implementation
                found = found.package["structure.graph_implementation.simpleGraph.simpleGraphImpl"]
        found = found.all_members[part]
    if found.is_class:
        found = found.all_members["__init__"]
    if not found.is_function:
        return ANYTHING
    return Signature([_parameter(p) for p in found.parameters if p.name not in ("self", "cls")])


def _parameter(read: griffe.Parameter) -> Parameter:
    kind = getattr(Parameter, read.kind.name.upper())
    is_optional = not read.required and kind not in (kind.VAR_POSITIONAL, kind.VAR_KEYWORD)
    return Parameter(read.name, kind, default=None if is_optional else Parameter.empty)


def _is_generated(owner: griffe.Object, method: str) -> bool:
    """cuDF makes its reductions and scans from sets of names such as `_VALID_REDUCTIONS`."""
    lists = [member for name, member in owner.all_members.items() if name.startswith("_VALID_")]
    return any(repr(method) in str(names.value) for names in lists)


READERS = {
    "cudf": python_signature,
    "cugraph": python_signature,
    "cuvs": pyx_signature,
    "pylibcugraph": pyx_signature,
}


def fault(name: str, n_positional: int | None, keywords: list[str]) -> str | None:
    try:
        signature = READERS[name.partition(".")[0]](name)
    except (AttributeError, KeyError):
        return "does not exist"
    try:
        if n_positional is not None:
            signature.bind(*range(n_positional), **dict.fromkeys(keywords))
    except TypeError as error:
        return str(error)
    return None


def main(log: str) -> None:
    if unnoticed := [call for call in KNOWN_FAULTS if not fault(*call)]:
        sys.exit(f"this check no longer notices {unnoticed}")
    calls = [*map(json.loads, set(Path(log).read_text().splitlines()))]
    faults = {f"{place}: {call[0]} {why}" for *call, place in calls if (why := fault(*call))}
    if faults:
        sys.exit("\n".join(sorted(faults)))
    print(f"{len(calls)} calls to {len({call[0] for call in calls})} names fit their signatures")


if __name__ == "__main__":
    main(*sys.argv[1:])
