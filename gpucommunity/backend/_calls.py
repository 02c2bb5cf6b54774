"""What every public call that computes has in common."""

import logging
import time
import traceback
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

from ..errors import OutOfMemoryError
from ._allocation import pooled_memory
from ._select import devices_in_use

P = ParamSpec("P")
T = TypeVar("T")


def public_call(function: Callable[P, T]) -> Callable[P, T]:
    """Pool the call's memory, log its time, and turn any lack of memory into our error."""
    log, name = logging.getLogger(function.__module__), function.__name__.removeprefix("find_")

    @wraps(function)
    def call(*arguments: P.args, **options: P.kwargs) -> T:
        started = time.perf_counter()
        try:
            with pooled_memory():
                result = function(*arguments, **options)
        except MemoryError as error:
            # Whoever catches the error may try again, and needs the failed attempt's memory back.
            traceback.clear_frames(error.__traceback__)
            if isinstance(error, OutOfMemoryError):
                raise
            free = (
                f"{d.free_bytes() / 1e9:.3g} GB on the {d.name.upper()}" for d in devices_in_use()
            )
            raise OutOfMemoryError(
                f"{name} needs more memory than is free ({', '.join(free)}); "
                "use fewer samples or a device with more memory"
            ) from error
        log.debug("%s took %.3f s", name, time.perf_counter() - started)
        return result

    return call
