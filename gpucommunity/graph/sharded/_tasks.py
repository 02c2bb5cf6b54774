"""One call's tasks on a Dask cluster.

Each is a pure function of the results of others, and nothing is scattered. So Dask can spill any
result, and compute again whatever a worker takes with it.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from itertools import product
from operator import getitem
from typing import Any, NamedTuple, TypeAlias
from weakref import WeakSet

import numpy as np

from ...backend import Array, Client, Device, DeviceName, progress_bar, select_device
from ...errors import InputError, UnavailableError

Future: TypeAlias = Any
"""A `dask.distributed.Future`."""

_ARCS_A_SHARD = 2**23
_MOST_SHARDS = 256  # since a shuffle has a task for each shard and each piece
_VERTICES_A_SLOT = 8  # ROUNDS, in kernels/core/rounds.cuh


class Tasks:
    def __init__(self, client: Client, device: DeviceName, tick: Callable[[], None]) -> None:
        cluster: Any = select_device(device, client).cluster
        self.device: DeviceName = cluster.device_name
        self._client, self._tick = client, tick
        self._workers = sorted(client.nthreads())
        self._futures: WeakSet[Future] = WeakSet()

    @staticmethod
    @contextmanager
    def open(
        client: Client, purpose: str, device: DeviceName = "cpu", progress: bool | None = None
    ) -> Iterator["Tasks"]:
        """However the call ends, it leaves on the cluster only what it asks to `keep`."""
        with progress_bar(purpose, None, progress) as advance:
            tasks = Tasks(client, device, lambda: advance(1))
            try:
                yield tasks
            finally:
                for future in [*tasks._futures]:
                    future.release()

    @property
    def n_workers(self) -> int:
        return len(self._workers)

    def submit(
        self, function: Callable[..., Any], *arguments: Any, on: int | None = None
    ) -> Future:
        """Start a task. Those whose `on` is the same run on the same worker, while it lasts."""
        home = {} if on is None else self._home(on)
        return self._own([self._client.submit(function, *arguments, pure=False, **home)])[0]

    def compute(self, function: Callable[..., Any], *arguments: Any, on: int | None = 0) -> Future:
        """As `submit`, with the worker's device as the last argument, and arrays on it."""
        return self.submit(_with_device, function, self.device, *arguments, on=on)

    def each(self, function: Callable[..., Any], shards: Sequence[Future], *rest: Any) -> list[Any]:
        """As `compute`, for each shard where it lies."""
        return [self.compute(function, shard, *rest, on=at) for at, shard in enumerate(shards)]

    def map(self, function: Callable[..., Any], *columns: Sequence[Any]) -> list[Future]:
        return self._own(self._client.map(function, *columns, pure=False))

    def start(self, delayed: Sequence[Any]) -> list[Future]:
        return self._own(self._client.compute(delayed))

    def send(self, array: Array) -> Future:
        """Put an array on a worker's device. The scheduler keeps a copy, in case that is lost."""
        import dask

        with dask.config.set({"distributed.admin.large-graph-warning-threshold": 2**62}):
            return self.compute(_on_device, array)

    def shuffle(self, splits: Sequence[Future], n_shards: int) -> list[list[Future]]:
        """Return the pieces for each shard, from lists that have one for each."""
        shards, lists = zip(*product(range(n_shards), splits), strict=True)
        pieces = self.map(getitem, lists, shards)
        return [pieces[at : at + len(splits)] for at in range(0, len(pieces), len(splits))]

    def gather(self, futures: Sequence[Future]) -> list[Any]:
        from distributed import KilledWorker, as_completed

        try:
            for future in as_completed(futures, loop=self._client.loop):
                self._tick()
                if future.status != "finished":
                    future.result()
            return self._client.gather(futures)
        except KilledWorker as error:
            raise UnavailableError(
                "one task was lost with several Dask workers in a row; see their logs, and raise "
                "their memory limit if they ran out"
            ) from error
        except CancelledError as error:
            raise UnavailableError(
                "the Dask cluster has lost the graph for good; read it again"
            ) from error

    def result(self, future: Future) -> Any:
        return self.gather([future])[0]

    def keep(self, futures: Iterable[Future]) -> None:
        self._futures -= set(futures)

    def _home(self, index: int) -> dict[str, Any]:
        return {"workers": [self._workers[index % self.n_workers]], "allow_other_workers": True}

    def _own(self, futures: list[Future]) -> list[Future]:
        self._futures.update(futures)
        return futures


def current_client() -> Client:
    try:
        from distributed import Client

        return Client.current()
    except ImportError:
        raise UnavailableError("Dask is not installed; install gpucommunity's extra dask") from None
    except ValueError:
        raise InputError(
            "shard=True (--shard) needs a Dask cluster; open a dask.distributed.Client first, or "
            "on the command line add --scheduler"
        ) from None


def shard_bounds(row_lengths: np.ndarray, n_workers: int) -> list[int]:
    """Return where each shard's vertices start, and then their number. A row is never split."""
    ends = row_lengths.cumsum(dtype=np.int64)
    wanted = min(int(ends[-1]) // _ARCS_A_SHARD + 1, _MOST_SHARDS)
    wanted += -wanted % n_workers
    starts = ends.searchsorted(np.arange(wanted) * int(ends[-1]) // wanted)
    return [*sorted({*(starts - starts % _VERTICES_A_SLOT).tolist()}), len(ends)]


class _Boxed(NamedTuple):
    """Dask pickles this. A bare CuPy array it can send only where RMM or Numba is installed."""

    array: Array


def _with_device(function: Callable[..., Any], name: DeviceName, *arguments: Any) -> Any:
    from distributed import get_worker

    device = select_device(name).with_threads(get_worker().state.nthreads)
    result = function(*map(_unboxed, arguments), device)
    return _Boxed(result) if name == "gpu" and isinstance(result, device.xp.ndarray) else result


def _unboxed(value: Any) -> Any:
    if isinstance(value, list):
        return [*map(_unboxed, value)]
    return value.array if isinstance(value, _Boxed) else value


def _on_device(array: Array, device: Device) -> Array:
    return device.asarray(array)
