"""Notes each shape of call made to the doubles, for .ci/check_calls.py to hold against RAPIDS."""

import functools
import json
import os
import traceback
from pathlib import Path

_LOG = os.environ.get("DOUBLES_CALL_LOG")
_DOUBLES = Path(__file__).parent
_seen = set()


def record(name, args=None, kwargs=()):
    """Note a call, or with no `args` the reading of an attribute."""
    call = name, None if args is None else len(args), tuple(kwargs)
    if _LOG and call not in _seen:
        _seen.add(call)
        stack = reversed(traceback.extract_stack())
        caller = next(frame for frame in stack if _DOUBLES not in Path(frame.filename).parents)
        with Path(_LOG).open("a") as log:
            log.write(json.dumps([*call, f"{caller.filename}:{caller.lineno}"]) + "\n")


def recorded(function):
    """Record a hand-written function, method or constructor under its public name."""
    module = function.__module__.partition("._")[0]
    name = f"{module}.{function.__qualname__}".removesuffix(".__init__")
    is_method = "." in function.__qualname__

    @functools.wraps(function)
    def call(*args, **kwargs):
        record(name, args[is_method:], kwargs)
        return function(*args, **kwargs)

    return call
