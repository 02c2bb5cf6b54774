"""The only package that knows a CPU from a GPU: arrays, frames, kernels, memory and progress."""

from ._arrays import Array, to_host
from ._calls import public_call
from ._device import BLOCK_LANES, WARP_LANES, Device
from ._frames import PANDAS, Frame, Frames, Series, cudf_frames
from ._progress import progress_bar
from ._random import sample_keys, stream_key
from ._scheduler import connect
from ._select import Client, DeviceName, device_of, select_device
from ._spread import Advance, Columns, Task

__all__ = [
    "BLOCK_LANES",
    "PANDAS",
    "WARP_LANES",
    "Advance",
    "Array",
    "Client",
    "Columns",
    "Device",
    "DeviceName",
    "Frame",
    "Frames",
    "Series",
    "Task",
    "connect",
    "cudf_frames",
    "device_of",
    "progress_bar",
    "public_call",
    "sample_keys",
    "select_device",
    "stream_key",
    "to_host",
]
