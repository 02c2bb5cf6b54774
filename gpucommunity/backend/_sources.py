"""What the files in `kernels/` declare. A kernel's own signature is its only binding."""

import re
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

BLOCK_LANES, WARP_LANES = 128, 32  # of a GPU

# Fused multiply-adds would round differently from the host build.
NVRTC_OPTIONS = ("--std=c++17", "--fmad=false")

_DTYPES = {
    "bool": np.bool_,
    "u8": np.uint8,
    "u16": np.uint16,
    "i32": np.int32,
    "u32": np.uint32,
    "i64": np.int64,
    "u64": np.uint64,
    "float": np.float32,
    "double": np.float64,
}
_KERNEL = re.compile(r"^KERNEL\((\w+),([^)]*)\)", re.MULTILINE)
_DECLARATION = re.compile(r"(?:const )?(\w+)(\*?)(?: __restrict__)? (\w+)")
_INCLUDE = re.compile(r'^#include "(.+)"$', re.MULTILINE)


@dataclass(frozen=True)
class Parameter:
    """A kernel parameter or struct field: an array, a number, or a struct with `fields`."""

    name: str
    dtype: np.dtype | None = None
    is_array: bool = False
    fields: tuple["Parameter", ...] = ()


@dataclass(frozen=True)
class Signature:
    file: str
    parameters: dict[str, Parameter]
    """By name, in order."""


@cache
def sources() -> dict[str, str]:
    """Return the text of every kernel file and header, by its path in `kernels/`."""
    families = [path for path in files("gpucommunity.kernels").iterdir() if path.is_dir()]
    return {
        f"{family.name}/{path.name}": path.read_text("utf-8")
        for family in families
        for path in family.iterdir()
        if ".cu" in path.name
    }


def translation_unit(file: str, lanes: int = BLOCK_LANES) -> str:
    """Return a file with our headers pasted in, since CuPy's cache does not watch headers."""
    pasted = set()

    def paste(name: str) -> str:
        if name in pasted:
            return ""
        pasted.add(name)
        text = sources()[name].replace("#pragma once", "")
        return _INCLUDE.sub(lambda include: paste(include[1]), text)

    return f"#define LANES_IN_A_BLOCK {lanes}\n{paste(file)}"


@cache
def kernel_files() -> dict[str, str]:
    """Return the file that defines each kernel."""
    return {name: file for file, text in sources().items() for name, _ in _KERNEL.findall(text)}


@cache
def signature(kernel: str) -> Signature:
    file = kernel_files()[kernel]
    unit = re.sub(r"\s*//.*", "", translation_unit(file))
    declarations = dict(_KERNEL.findall(unit))[kernel].split(",")
    parameters = (_parse(declaration, unit) for declaration in declarations)
    return Signature(file, {parameter.name: parameter for parameter in parameters})


def _parse(declaration: str, unit: str) -> Parameter:
    match = _DECLARATION.fullmatch(" ".join(declaration.split()))
    if match is None:
        raise SyntaxError(f"cannot read the kernel parameter {declaration!r}")
    kind, pointer, name = match.groups()
    if kind in _DTYPES:
        dtype = np.dtype(_DTYPES[kind])
        if not pointer and dtype.itemsize != 8:
            raise SyntaxError(f"{name} is passed by value, so it must be i64, u64 or double")
        return Parameter(name, dtype, is_array=bool(pointer))
    # A struct's fields come first, one to a line, ahead of its methods.
    (fields,) = re.findall(rf"^struct {kind} \{{((?:\s+[\w *]+;)+)", unit, re.MULTILINE)
    return Parameter(name, fields=tuple(_parse(field, unit) for field in fields.split(";")[:-1]))
