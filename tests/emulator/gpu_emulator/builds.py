"""Compiles the driver and the kernels, each once for all processes."""

import fcntl
import hashlib
import subprocess
from collections.abc import Callable
from functools import cache
from pathlib import Path

from . import CACHE, TOOLKIT
from .ptx import without_lines
from .translate import translate

_HERE = Path(__file__).parent
_DRIVER = _HERE / "driver"
_AS_KERNEL = [
    *("gcc", "-O1", "-pipe", "-shared", "-fPIC", "-nostdlib", "-fno-plt", "-w"),
    *("-ffp-contract=off", "-fno-strict-aliasing", "-fwrapv", "-fno-math-errno"),
]
_AS_DRIVER = [
    *("g++", "-O2", "-std=c++20", "-shared", "-fPIC", "-fno-semantic-interposition"),
    "-Wl,-soname,libcuda.so.1,-Bsymbolic-functions",
]


def driver_library() -> Path:
    # As one unit, so that CUDA's headers are read once and the lanes' hot calls can be inlined.
    source = "".join(f'#include "{path.name}"\n' for path in sorted(_DRIVER.glob("*.cpp")))
    command = [*_AS_DRIVER, f"-isystem{TOOLKIT}/nvidia/cu13/include", "-xc++"]
    return _cached([*_AS_DRIVER, _text("driver/*")], lambda to: _compile(command, source, to))


def kernel_library(definitions: list[str]) -> Path:
    """Return a kernel's build. A change to the translator rebuilds only what it alters."""
    definitions, header = [*map(without_lines, definitions)], _text("driver/kernel.h")

    def link_to_build(link: Path) -> None:
        source, command = translate(definitions), [*_AS_KERNEL, "-xc"]
        built = _cached([*command, header, source], lambda to: _compile(command, source, to))
        link.symlink_to(built.name)

    return _cached([*definitions, header, _text("*.py")], link_to_build)


@cache
def _text(pattern: str) -> str:
    return "".join(path.read_text() for path in sorted(_HERE.glob(pattern)))


def _cached(inputs: list[str], make: Callable[[Path], None]) -> Path:
    path = CACHE / f"{hashlib.sha256(''.join(inputs).encode()).hexdigest()[:20]}.so"
    if not path.exists():
        CACHE.mkdir(exist_ok=True)
        with path.with_suffix(".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not path.exists():
                (draft := path.with_suffix(".draft")).unlink(missing_ok=True)
                make(draft)
                draft.replace(path)
    return path


def _compile(command: list[str], source: str, to: Path) -> None:
    done = subprocess.run(
        [*command, f"-I{_DRIVER}", "-", "-o", to], input=source, text=True, capture_output=True
    )
    if done.returncode:
        raise RuntimeError(f"the emulator's {command[0]} failed:\n{done.stderr[:2000]}")
