"""This process's own devices. One that is asked for and absent is an error, never a fallback."""

from collections.abc import Sized
from functools import cache
from typing import Literal, TypeAlias

from ..errors import UnavailableError
from ._arrays import Array, is_on_gpu
from ._cpu import CPU, host_library
from ._device import Device
from ._libraries import first_line, require, unused, why_not

DeviceName: TypeAlias = Literal["auto", "gpu", "cpu"]

LEAST_GPU_WORK = 10**6
"""Edges times Louvain runs. Two cores do this much in a tenth of a second."""


def own_device(
    name: DeviceName, data: Sized | None = None, passes: float = 1, kernels: bool = True
) -> Device:
    """Return the named device. "auto" is the GPU if there is one and the work repays it."""
    if name == "auto":
        name = "cpu" if _is_small_work(data, passes) or why_no_gpu() else "gpu"
    if name == "cpu":
        if kernels:
            host_library()
        return _the_cpu()
    if reason := why_no_gpu():
        raise UnavailableError(f"no GPU can be used: {reason}, or choose the device 'cpu'")
    return _the_gpu()


def device_of(array: Array) -> Device:
    """Return the device that holds an array."""
    return _the_gpu() if is_on_gpu(array) else _the_cpu()


def devices_in_use() -> list[Device]:
    return [_the_cpu(), _the_gpu()] if _the_gpu.cache_info().currsize else [_the_cpu()]


@cache
def why_no_gpu() -> str | None:
    """Return what is missing and its remedy, or None if a GPU is ready."""
    if reason := why_not("cupy"):
        return reason
    cuda = require("cupy").cuda
    # CuPy imports without a driver or a compiler, so the import alone proves nothing.
    if not cuda.is_available():
        return "CuPy finds no NVIDIA GPU; check nvidia-smi (in Docker, pass --gpus all)"
    try:
        cuda.nvrtc.getVersion()
    except Exception as error:
        return unused("cupy", f"CuPy finds no NVRTC ({first_line(error)}); install its extra ctk")
    return None


def _is_small_work(data: Sized | None, passes: float) -> bool:
    """Whether the CPU should take it. Nothing here may depend on the machine's speed or state."""
    is_there = is_on_gpu(data) or type(data).__module__.partition(".")[0] == "cudf"
    if data is None or is_there or len(data) * passes >= LEAST_GPU_WORK:
        return False
    try:
        host_library()
    except UnavailableError:
        return False
    return True


@cache
def _the_cpu() -> Device:
    return CPU()


@cache
def _the_gpu() -> Device:
    from ._gpu import GPU

    return GPU()
