"""Pickles that hold nothing of a GPU, so that they open on any machine."""

import copyreg
import io
import pickle
from typing import Any, Self

from ._arrays import Array, is_on_gpu, to_host
from ._device import Device
from ._frames import PANDAS, Frame, Frames
from ._select import own_device, why_no_gpu


class Picklable:
    """What was on a GPU comes back on one if there is one, and otherwise in NumPy and pandas."""

    def _state(self) -> dict[str, Any]:
        """Return the attributes worth keeping."""
        return vars(self)

    def __getstate__(self) -> bytes:
        packed = io.BytesIO()
        _HostPickler(packed, pickle.HIGHEST_PROTOCOL).dump(self._state())
        return packed.getvalue()

    def __setstate__(self, state: bytes | dict[str, Any]) -> None:
        vars(self).update(state if isinstance(state, dict) else pickle.loads(state))

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin


class _HostPickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, type):
            return NotImplemented
        if isinstance(value, Picklable):  # one inside another joins its pickle, and shares arrays
            return copyreg.__newobj__, (type(value),), value._state()  # type: ignore[attr-defined]
        if isinstance(value, Device):
            return _device, (value.name,)
        if isinstance(value, Frames):
            return _frames, (value.name,)
        if type(value).__module__.partition(".")[0] == "cudf" and hasattr(value, "to_pandas"):
            return _cudf_if_present, (value.to_pandas(),)
        if is_on_gpu(value):
            return _on_gpu_if_present, (to_host(value),)
        return NotImplemented


def _device(name: str) -> Device:
    return own_device("gpu" if name == "gpu" and not why_no_gpu() else "cpu")


def _frames(name: str) -> Frames:
    return PANDAS if name == "pandas" else _device("gpu").frames


def _cudf_if_present(table: Frame) -> Frame:
    return _device("gpu").frames.adopt(table)


def _on_gpu_if_present(array: Array) -> Array:
    return _device("gpu").asarray(array)
