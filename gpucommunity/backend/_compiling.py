"""Compiling kernel files for a GPU: each once, and side by side ahead of their first launch."""

import threading
from collections import defaultdict, deque
from contextlib import suppress
from functools import cache
from typing import Any

from ._host_limits import usable_cores
from ._libraries import require
from ._sources import NVRTC_OPTIONS, kernel_files, signature, translation_unit

_FIRST_NEEDED = {"core", "graph", "modularity", "partition"}
_ONLY_ON_REQUEST = {"sbm"}  # it takes as long as the rest, and an exit would wait for it

_compiling: defaultdict[tuple[str, int], threading.Lock] = defaultdict(threading.Lock)


@cache
def compiled_kernel(kernel: str, lanes: int) -> Any:
    """Return a kernel for blocks of so many lanes."""
    return _module(signature(kernel).file, lanes).get_function(kernel)


@cache
def start_compiling(names: tuple[str, ...], lanes: int) -> None:
    """Compile these folders or files, or else the usual ones, in threads. NVRTC frees the GIL."""
    files = sorted(
        set(kernel_files().values()), key=lambda file: _family(file) not in _FIRST_NEEDED
    )
    wanted = set(names) or set(map(_family, files)) - _ONLY_ON_REQUEST
    waiting = deque(file for file in files if {file, _family(file)} & wanted)
    cuda = require("cupy").cuda

    def work(card: int) -> None:
        # This ends when no file is left, or at a fault, which the launch that meets it reports.
        with suppress(Exception), cuda.Device(card):
            while threading.main_thread().is_alive():
                _module(waiting.popleft(), lanes)

    # One core is left to the caller, for reading and for CuPy's own kernels.
    for _ in range(min(max(usable_cores() - 1, 1), len(waiting))):
        threading.Thread(target=work, args=[cuda.Device().id], name="gpucommunity").start()


def _family(file: str) -> str:
    return file.partition("/")[0]


def _module(file: str, lanes: int) -> Any:
    with _compiling[file, lanes]:
        return _compile(file, lanes)


@cache
def _compile(file: str, lanes: int) -> Any:
    module = require("cupy").RawModule(code=translation_unit(file, lanes), options=NVRTC_OPTIONS)
    module.compile()
    return module
