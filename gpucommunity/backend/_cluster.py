"""Sharing out tasks to a Dask cluster. Importing this imports Dask.

Each worker gets a copy of the shared data under a key of its own, and one part at a time. A
broadcast would not do: Dask drops idle replicas, and cannot recompute the last one if it is lost.
"""

import logging
import math
from collections import Counter, deque
from collections.abc import Iterator
from concurrent.futures import CancelledError
from importlib.metadata import version
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from distributed import Client, Future, KilledWorker, as_completed

from ..errors import GPUCommunityError, InputError, UnavailableError
from ._arrays import Array, to_host
from ._select import DeviceName, device_of
from ._spread import Advance, Columns, Portable, Task
from ._worker import Capabilities, Payload, capabilities_of, run_part

_log = logging.getLogger(__name__)

_SECONDS_FOR_A_WORKER = 30
_MOST_ATTEMPTS = 4
# A part should outlast the messages that start and end it.
_BATCHES_PER_PART = 8
_LARGEST_IN_A_MESSAGE = 10**6


class Cluster:
    """A client's workers, for the length of one call. They all use one kind of device."""

    def __init__(self, client: Client, name: DeviceName) -> None:
        if not isinstance(client, Client) or client.asynchronous:
            raise InputError(f"client is {client!r:.60}; pass a blocking dask.distributed.Client")
        self._client = client
        self._copies: WeakKeyDictionary[Any, dict[str, Any]] = WeakKeyDictionary()
        by_worker = self._ask_workers(name)
        if len({capabilities.device for capabilities in by_worker}) > 1:
            by_worker = self._ask_workers("cpu")
        self._least = min(by_worker)
        self.device_name = self._least.device
        _log.info("Using %d Dask workers on the %s", len(by_worker), self.device_name.upper())

    def batches(
        self, task: Task, shared: Portable, items: range, advance: Advance, *rows: Array
    ) -> Iterator[tuple[range, Columns]]:
        """Yield the results in host memory, in any order. A lost worker's part is run again."""
        waiting = deque(self._parts(items, task.bytes_each))
        running: dict[Future, tuple[str, range]] = {}
        finished = as_completed(loop=self._client.loop)
        failures: Counter[range] = Counter()

        def lose(worker: str, part: range) -> None:
            _log.info("Lost the Dask worker %s; its part will run again", worker)
            for copies in self._copies.values():
                copies.pop(worker, None)
            failures[part] += 1
            if failures[part] == _MOST_ATTEMPTS:
                raise UnavailableError(
                    f"{_MOST_ATTEMPTS} Dask workers in a row were lost on {task.purpose}; "
                    "see their logs, and raise their memory limit if they ran out"
                )
            waiting.append(part)

        try:
            while waiting or running:
                busy = {worker for worker, _ in running.values()}
                for worker in [w for w in self._workers() if w not in busy][: len(waiting)]:
                    part = waiting.popleft()
                    own = slice(part.start - items.start, part.stop - items.start)
                    try:
                        future = self._submit(worker, task, shared, part, [r[own] for r in rows])
                    except (KeyError, OSError):  # the scheduler no longer knows or reaches it
                        lose(worker, part)
                    else:
                        running[future] = worker, part
                        finished.add(future)
                if running:
                    worker, part = running.pop(future := next(finished))
                    try:
                        yield from future.result()
                    except (CancelledError, KilledWorker) as error:
                        error.__traceback__ = None  # a cycle that would keep the workers' copies
                        lose(worker, part)
                    else:
                        advance(len(part))
        finally:
            for future in running:
                future.release()

    def _parts(self, items: range, bytes_each: int) -> list[range]:
        capabilities, n_workers = self._least, len(self._workers())
        most = max(
            _BATCHES_PER_PART * capabilities.best_batch_bytes / bytes_each,
            capabilities.concurrent_blocks,
        )
        n_parts = n_workers * math.ceil(len(items) / most / n_workers)
        size = math.ceil(len(items) / n_parts)
        return [items[first : first + size] for first in range(0, len(items), size)]

    def _submit(
        self, worker: str, task: Task, shared: Portable, part: range, rows: list[Array]
    ) -> Future:
        host = device_of(np.empty(0))
        task_copies, shared_copies = (self._copies.setdefault(key, {}) for key in (task, shared))
        if worker not in shared_copies:
            shared_copies[worker] = self._scatter(Payload(shared.for_worker(host)), worker)
        if worker not in task_copies:
            task_copies[worker] = self._post(Payload(task), worker)
        return self._client.submit(
            run_part,
            self.device_name,
            task_copies[worker],
            shared_copies[worker],
            part,
            *(self._post(Payload(to_host(array)), worker) for array in rows),
            workers=[worker],
            allow_other_workers=True,  # or the part would wait for ever on one that has retired
            pure=False,
        )

    def _post(self, payload: Payload, worker: str) -> Payload | Future:
        small = payload.__sizeof__() < _LARGEST_IN_A_MESSAGE
        return payload if small else self._scatter(payload, worker)

    def _scatter(self, payload: Payload, worker: str) -> Future:
        return self._client.scatter(payload, workers=[worker], hash=False)

    def _workers(self) -> list[str]:
        """Return the addresses of the workers, after waiting for one if there is none."""
        try:
            if self._client.status != "running":
                raise OSError(f"the client is {self._client.status}")
            while not (workers := self._client.nthreads()):
                self._client.wait_for_workers(1, timeout=_SECONDS_FOR_A_WORKER)
        except OSError as error:
            raise UnavailableError(
                f"the Dask cluster has no worker within reach ({error}); start one, or run without"
            ) from error
        return list(workers)

    def _ask_workers(self, name: DeviceName) -> list[Capabilities]:
        ours = version("gpucommunity")
        by_worker: list[Capabilities] = []
        while not by_worker:
            self._workers()
            for worker, capabilities in self._client.run(
                capabilities_of, name, on_error="return"
            ).items():
                if isinstance(capabilities, GPUCommunityError):
                    raise type(capabilities)(f"on the Dask worker {worker}, {capabilities}")
                if isinstance(capabilities, OSError):  # it has just left
                    continue
                if isinstance(capabilities, Exception) or capabilities.version != ours:
                    found = (
                        repr(capabilities)
                        if isinstance(capabilities, Exception)
                        else capabilities.version
                    )
                    raise UnavailableError(
                        f"the Dask worker {worker} needs gpucommunity {ours} and answers {found}; "
                        "install the same version there"
                    )
                by_worker.append(capabilities)
        return by_worker
