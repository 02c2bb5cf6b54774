"""What runs on a Dask worker."""

import pickle
from importlib.metadata import version
from typing import Any, NamedTuple

from distributed import get_worker

from ._allocation import pooled_memory
from ._arrays import to_host
from ._device import Device
from ._select import DeviceName, own_device
from ._spread import Columns


class Payload:
    """An object on its way to a worker, which opens it once however many tasks use it."""

    def __init__(self, content: Any) -> None:
        self._packed = pickle.dumps(content, pickle.HIGHEST_PROTOCOL)
        self._opened: Any = None

    def open(self, device: Device | None = None) -> Any:
        """Return the content; given a device, moved to it."""
        if self._opened is None:
            content = pickle.loads(self._packed)
            self._opened = content if device is None else content.for_worker(device)
        return self._opened

    def __getstate__(self) -> dict[str, Any]:
        return {"_packed": self._packed, "_opened": None}

    def __sizeof__(self) -> int:
        return len(self._packed)


class Capabilities(NamedTuple):
    """What a worker has to compute with."""

    version: str
    device: DeviceName
    best_batch_bytes: float
    concurrent_blocks: int


def capabilities_of(name: DeviceName, dask_worker: Any) -> Capabilities:
    device = own_device(name).with_threads(dask_worker.state.nthreads)
    sizes = device.best_batch_bytes, device.concurrent_blocks
    return Capabilities(version("gpucommunity"), device.name, *sizes)


def run_part(
    name: DeviceName, task: Payload, shared: Payload, items: range, *rows: Payload
) -> list[tuple[range, Columns]]:
    """Return the results of some items in host memory, batch by batch."""
    device = own_device(name).with_threads(get_worker().state.nthreads)
    inputs = (payload.open() for payload in rows)
    with pooled_memory():
        batches = task.open().batches(shared.open(device), items, device, lambda _: None, *inputs)
        return [
            (batch, {column: to_host(values) for column, values in columns.items()})
            for batch, columns in batches
        ]
