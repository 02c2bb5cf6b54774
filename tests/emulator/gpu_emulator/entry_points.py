"""Leads CuPy's calls to the driver, and answers the driver's own questions.

CuPy's CUB and Thrust need nothing here: the driver is loaded first, so its functions win.
"""

import ctypes
import re
import subprocess
from ctypes import CFUNCTYPE, c_char_p, c_int, c_size_t, c_void_p
from functools import cache
from importlib.util import find_spec
from mmap import PAGESIZE, PROT_EXEC, PROT_READ, PROT_WRITE
from pathlib import Path

from . import CACHE, TOOLKIT, ptx
from .builds import driver_library, kernel_library

_NOT_SUPPORTED = 801

driver = ctypes.CDLL(driver_library(), ctypes.RTLD_GLOBAL)


@cache
def connect() -> None:
    for library in "libnvrtc.so.13", "libcudart.so.13":  # CuPy takes what is already loaded
        ctypes.CDLL(TOOLKIT / "nvidia/cu13/lib" / library)
    set_hook("build_kernel", _build_kernel)
    set_hook("describe_site", _describe_site)
    (runtime,) = Path(find_spec("cupy").origin).parents[1].glob("cupy_backends/*/api/runtime.*.so")
    if b"cuda.bindings.cyruntime" in runtime.read_bytes():
        _replace_bindings()
    else:
        _patch_static_runtime(runtime)


def set_hook(name: str, function: object) -> None:
    c_void_p.in_dll(driver, name).value = ctypes.cast(function, c_void_p).value


def _address_of(name: str) -> int:
    return ctypes.cast(getattr(driver, name, None) or _refusal(name), c_void_p).value


@cache
def _refusal(name: str) -> object:
    @CFUNCTYPE(c_int)
    def refuse() -> int:
        driver.add_to_report(f"the emulator lacks the entry point {name}".encode())
        return _NOT_SUPPORTED

    return refuse


def _replace_bindings() -> None:
    """From 14.3, CuPy takes CUDA's functions from the capsules that cuda.bindings exports."""
    from cuda.bindings import cydriver, cyruntime

    name_of = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))
    capsule = ctypes.PYFUNCTYPE(ctypes.py_object, c_void_p, c_void_p, c_void_p)
    capsule = capsule(("PyCapsule_New", ctypes.pythonapi))
    for exported in cydriver.__pyx_capi__, cyruntime.__pyx_capi__:
        for name, theirs in exported.items():
            if re.match("cu(da)?[A-Z]", name):
                exported[name] = capsule(_address_of(name), name_of(theirs), None)


def _patch_static_runtime(module: Path) -> None:
    """Before 14.3, CUDA's runtime is linked into CuPy, so each function gets a jump to ours."""
    base = c_size_t.from_address(ctypes.CDLL(module)._handle).value  # first in a glibc handle
    symbols, libc = subprocess.check_output(["nm", module], text=True), ctypes.CDLL(None)
    for offset, name in re.findall(r"^(\w+) [tT] (cuda[A-Z]\w+)$", symbols, re.MULTILINE):
        start = base + int(offset, 16)
        page = c_void_p(start - start % PAGESIZE)
        libc.mprotect(page, 2 * PAGESIZE, PROT_READ | PROT_WRITE | PROT_EXEC)
        jump = b"\x49\xbb" + _address_of(name).to_bytes(8, "little") + b"\x41\xff\xe3"  # via r11
        ctypes.memmove(start, jump, len(jump))


@CFUNCTYPE(c_void_p, c_char_p, c_char_p)
def _build_kernel(module: bytes, name: bytes) -> int | None:
    try:
        library = kernel_library(ptx.parts_of(name.decode(), module.decode()))
        return ctypes.addressof(c_int.in_dll(ctypes.CDLL(library), "kernel"))
    except Exception as error:
        driver.add_to_report(f"{name.decode()}: {error!r}".encode())
        return None


@CFUNCTYPE(None, c_char_p, c_char_p, c_int)
def _describe_site(module: bytes, name: bytes, site: int) -> None:
    """Report an instruction, and the source lines that led to it if the PTX has them."""
    parts = map(ptx.read, ptx.parts_of(name.decode(), module.decode()))
    callers, place, sites = {}, None, []
    for function in (part for part in parts if isinstance(part, ptx.Function)):
        for statement in function.statements():
            if statement.startswith(".loc "):
                place, *caller = re.findall(r"(\d+) (\d+) (\d+)", statement)
                callers[place] = [place, *callers.get(caller[0], caller)] if caller else [place]
            elif ptx.is_instruction(statement):
                sites.append((statement, callers.get(place, [])))
    statement, places = sites[site]
    files = dict(re.findall(r'\.file\s+(\d+) "(.*?)"', module.decode()))
    lines = dict.fromkeys(_source_line(files[file], int(number)) for file, number, _ in places)
    driver.add_to_report("\n    ".join([f"\nat {statement}", *filter(None, lines)]).encode())


def _source_line(file: str, number: int) -> str | None:
    source = CACHE / "ptx" / Path(file).name
    return source.read_text().splitlines()[number - 1].strip() if source.exists() else None
