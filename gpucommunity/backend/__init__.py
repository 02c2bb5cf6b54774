"""The only package that knows a CPU from a GPU: arrays, frames, kernels, memory and progress."""

from ._allocation import release_idle_memory
from ._arrays import (
    Array,
    any_true,
    count_true,
    first_of,
    pair_keys,
    second_of,
    split_keys,
    to_host,
    unordered_keys,
)
from ._calls import public_call
from ._clients import Client, connect, select_device
from ._device import Device
from ._frames import PANDAS, Frame, Frames, Series, cudf_frames
from ._greedy import Matching, halve_until_better, match_pairs
from ._neighbours import Search, nearest_points
from ._pickling import Picklable
from ._progress import progress_bar
from ._random import sample_keys, stream_key
from ._select import DeviceName, device_of
from ._sources import BLOCK_LANES, WARP_LANES
from ._spread import Advance, Columns, Task
from ._sums import (
    add_at,
    distinct,
    least_in_runs,
    max_at,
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
    "Matching",
    "Picklable",
    "Search",
    "Series",
    "Task",
    "add_at",
    "any_true",
    "connect",
    "count_true",
    "cudf_frames",
    "device_of",
    "distinct",
    "first_of",
    "halve_until_better",
    "least_in_runs",
    "match_pairs",
    "max_at",
    "nearest_points",
    "pair_keys",
    "progress_bar",
    "public_call",
    "release_idle_memory",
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
