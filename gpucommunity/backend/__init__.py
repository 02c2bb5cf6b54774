"""The only package that knows a CPU from a GPU: arrays, frames, kernels, memory and progress."""

from ._arrays import Array, to_host
from ._calls import public_call
from ._device import BLOCK_LANES, WARP_LANES, Device
from ._frames import PANDAS, Frame, Frames, Series, cudf_frames
from ._greedy import halve_until_better, match_pairs
from ._pairs import first_of, pair_keys, second_of, split_keys, unordered_keys
from ._pickling import Picklable
from ._progress import progress_bar
from ._random import sample_keys, stream_key
from ._scheduler import connect
from ._select import Client, DeviceName, device_of, select_device
from ._spread import Advance, Columns, Task
from ._sums import (
    least_in_runs,
    run_starts,
    running_starts,
    sum_by,
    sum_counts,
    sum_runs,
    sum_sorted,
)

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
    "Picklable",
    "Series",
    "Task",
    "connect",
    "cudf_frames",
    "device_of",
    "first_of",
    "halve_until_better",
    "least_in_runs",
    "match_pairs",
    "pair_keys",
    "progress_bar",
    "public_call",
    "run_starts",
    "running_starts",
    "sample_keys",
    "second_of",
    "select_device",
    "split_keys",
    "stream_key",
    "sum_by",
    "sum_counts",
    "sum_runs",
    "sum_sorted",
    "to_host",
    "unordered_keys",
]
