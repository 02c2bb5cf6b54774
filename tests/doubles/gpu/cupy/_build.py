"""Compiling kernels for the simulated lanes, plainly or with the check named by SIMULATED_CHECK."""

import ctypes
import hashlib
import os
import re
import subprocess
import tempfile
from functools import cache
from pathlib import Path

_HERE = Path(__file__).parent
_CACHE = _HERE / "__pycache__"
_COMPILE = ["g++", "-std=c++17", "-shared", "-fPIC", f"-I{_HERE}"]
_AS_KERNELS = [
    *("-O1", "-fvisibility=hidden", "-ffp-contract=off", "-fcf-protection=none"),
    "-includeintrinsics.h",
]
_CHECKS = {
    "": [],
    "memory": [
        *("-g1", "-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"),
        "--param=asan-stack=0",  # it cannot follow the fibers
    ],
    "hazards": [
        *("-g1", "-fsanitize=thread", "--param=tsan-distinguish-volatile=1"),
        "--param=tsan-instrument-func-entry-exit=0",
        *("-nodefaultlibs", "-lstdc++", "-lm", "-lc", "-lgcc"),  # all but ThreadSanitizer's own
    ],
}
CHECK = os.environ.get("SIMULATED_CHECK", "")


def _compiled(source, options):
    inputs = [source, *_COMPILE, *options, *map(Path.read_text, sorted(_HERE.glob("*.h")))]
    library = _CACHE / f"{hashlib.sha256(''.join(inputs).encode()).hexdigest()[:16]}.so"
    if not library.exists():
        _CACHE.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=_CACHE) as folder:
            draft, kept = Path(folder, library.name), library.with_suffix(".cpp")
            kept.write_text(source)  # for the line numbers in reports
            subprocess.run(
                [*_COMPILE, "-o", draft, "-xc++", "-", *options],
                input=f'#line 1 "{kept}"\n{source}',
                env=os.environ | {"LD_PRELOAD": ""},
                text=True,
                check=True,
            )
            draft.replace(library)
    return library


@cache
def _culprits():
    """Load the check for hazards, and return its note of the code at fault."""
    hooks = _compiled((_HERE / "hazards.cpp").read_text(), ["-O2"])
    return (ctypes.c_size_t * 2).in_dll(ctypes.CDLL(hooks, ctypes.RTLD_GLOBAL), "culprits")


class Library:
    def __init__(self, source):
        self._culprits = _culprits() if CHECK == "hazards" else ()
        # A template's shared arrays get guard zones only if they have internal linkage.
        self._path = _compiled(f"namespace {{\n{source}\n}}", _AS_KERNELS + _CHECKS[CHECK])
        # PyDLL holds the GIL, so launches from several threads take turns as on one stream.
        self.functions = ctypes.PyDLL(self._path)

    def lines_at_fault(self):
        """Return each access of the last launch's hazard, with the calls that led to it."""
        return "".join(f"\nat\n{self._lines_at(code)}" for code in self._culprits if code)

    def _lines_at(self, return_address):
        # The first field of a glibc handle is the address that the library was loaded at.
        offset = return_address - 1 - ctypes.c_size_t.from_address(self.functions._handle).value
        found = subprocess.check_output(["addr2line", "-ie", self._path, hex(offset)], text=True)
        source = self._path.with_suffix(".cpp")
        lines = source.read_text().splitlines()
        numbers = re.findall(rf"{source.name}:(\d+)", found)
        return "\n".join(f"    {lines[int(number) - 1].strip()}" for number in numbers)
