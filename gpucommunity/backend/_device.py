"""What the rest of the package may ask of a device."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from copy import copy
from types import ModuleType
from typing import Any, Literal, Protocol, TypeVar

from ..errors import OutOfMemoryError
from ._arrays import Array
from ._frames import Frames
from ._packing import layout_of

T = TypeVar("T")

_log = logging.getLogger(__name__)

_USABLE_MEMORY_SHARE = 0.6


class Workers(Protocol):
    """Other processes that share a call's work."""

    @property
    def device_name(self) -> str: ...

    @property
    def batches(self) -> Callable[..., Iterator[tuple[range, Any]]]:
        """As `Task.batches`, with the task in place of the device."""


class Device(ABC):
    """The CPU or a GPU."""

    name: Literal["cpu", "gpu"]
    xp: ModuleType
    """NumPy or CuPy."""
    best_batch_bytes: float
    """A batch larger than this is no faster, and only delays progress and Ctrl-C."""
    table_slots_on_chip = 2**62
    """Larger hash tables need a spill buffer (kernels/core/hash_table.cuh)."""
    cluster: Workers | None = None
    """Where `Task.map` sends its work."""

    @property
    @abstractmethod
    def frames(self) -> Frames:
        """cuDF on a GPU that has it, else pandas."""

    @property
    @abstractmethod
    def concurrent_blocks(self) -> int:
        """How many blocks keep the whole device busy."""

    @abstractmethod
    def blocks(self, items: int, *, lanes: int = 1, steps: float = 1, stages: int = 1) -> int:
        """Return a grid size for items that each take a team of `lanes` about `steps` loads."""

    @abstractmethod
    def asarray(self, array: Array, dtype: Any = None) -> Array:
        """Return the array on this device and contiguous, copied only if it must be."""

    @abstractmethod
    def free_bytes(self) -> int: ...

    @abstractmethod
    def describe(self) -> str: ...

    @abstractmethod
    def synchronize(self) -> None:
        """Wait for all launched work."""

    @abstractmethod
    def _address(self, array: Array) -> int: ...

    @abstractmethod
    def _run(self, kernel: str, blocks: int, words: bytes) -> None: ...

    def with_cluster(self, cluster: Workers | None) -> "Device":
        if cluster is self.cluster:
            return self
        device = copy(self)
        device.cluster = cluster
        return device

    def resident_blocks(self, kernel: str) -> int:
        """Return how many of a kernel's blocks run at once, given its registers and memory."""
        return self.concurrent_blocks

    def with_threads(self, most: int) -> "Device":
        """Return this device, held to so many of the host's threads."""
        return self

    @property
    def narrow(self) -> "Device":
        """This device with blocks of one warp, for many graphs that are too small for more."""
        return self

    @property
    def local(self) -> "Device":
        """This device without its cluster, for whatever outlives the call."""
        return self.with_cluster(None)

    @property
    def label(self) -> str:
        """What a result says it was computed on: "cpu+gpu" if the workers' device is the other."""
        mixed = self.cluster is not None and self.cluster.device_name != self.name
        return "cpu+gpu" if mixed else self.name

    def compile_ahead(self, *names: str) -> None:  # noqa: B027 (the CPU's are compiled)
        """Start compiling these folders or files of `kernels/`, or else the usual ones."""

    def why_no_cugraph(self) -> str | None:
        """Return what cuGraph lacks here, or None if it is ready."""
        return "it runs only on a GPU"

    def launch(self, kernel: str, blocks: int, /, **arguments: Any) -> None:
        """Run a kernel of `kernels/` on a grid of blocks, with its arguments by name.

        An array must be contiguous, of the declared type and on this device; None is a null
        pointer. A struct is any object with attributes named as its fields.
        """
        self.prepare(kernel, blocks, **arguments)()

    def launch_stages(self, kernel: str, blocks: int, stages: range, /, **arguments: Any) -> None:
        """Run a grid once for each stage. The kernel reads it as `first_stage + stage_index()`."""
        launch = self.prepare(kernel, blocks, **arguments)
        for stage in stages:
            launch(first_stage=stage)

    def prepare(self, kernel: str, blocks: int, /, **fixed: Any) -> Callable[..., None]:
        """Check and pack some arguments once; return a function that launches with the rest."""
        layout = layout_of(kernel)
        ready = layout.filled(layout.blank(), fixed, self._checked_address)

        # The default keeps the arrays alive for as long as their addresses are in use.
        def launch(_alive: object = fixed, /, **rest: Any) -> None:
            words = layout.filled(ready, rest, self._checked_address) if rest else ready
            if blocks > 0:
                self._run(kernel, int(blocks), layout.packed(words))

        return launch

    def _checked_address(self, array: Array, dtype: Any, name: str) -> int:
        if isinstance(array, self.xp.ndarray) and array.dtype == dtype and array.flags.c_contiguous:
            return self._address(array)
        raise TypeError(f"{name} must be a contiguous {dtype} array on the {self.name}")

    def bincount(self, values: Array, minlength: int = 0) -> Array:
        """Return how often each whole number from 0 occurs, in memory linear in the result."""
        return self.xp.bincount(values, minlength=minlength)

    def most_for_one_warp(self, n_items: int) -> int:
        """Return how many of a launch's items one warp can take without keeping others waiting."""
        return n_items

    def most_for_one_block(self, n_items: int) -> int:
        """As `most_for_one_warp`, for a block."""
        return n_items

    def usable_bytes(self) -> int:
        """Return the memory that one step may plan to take, leaving room for temporaries."""
        return int(self.free_bytes() * _USABLE_MEMORY_SHARE)

    def require_memory(self, needed: int, purpose: str, remedy: str) -> None:
        """Refuse at once work that cannot fit."""
        if needed > self.free_bytes():
            raise self.out_of_memory(needed, purpose, remedy)

    def out_of_memory(self, needed: int, purpose: str, remedy: str) -> OutOfMemoryError:
        return OutOfMemoryError(
            f"{purpose} needs about {needed / 1e9:.3g} GB and the {self.name.upper()} has "
            f"{self.free_bytes() / 1e9:.3g} GB free; {remedy}"
        )

    def in_batches(
        self, count: int, bytes_each: int, work: Callable[[range], T], purpose: str, kept: int = 0
    ) -> Iterator[tuple[range, T]]:
        """Yield each batch of `range(count)` with its `work`, halving batches that do not fit.

        `kept` is the bytes that the caller has yet to take, for the results.
        """
        bytes_each = max(bytes_each, 1)
        efficient = max(self.best_batch_bytes / bytes_each, self.concurrent_blocks)
        room = self.usable_bytes() - kept * _USABLE_MEMORY_SHARE if count > 1 else 0
        size = max(1, int(min(efficient, room / bytes_each)))
        size -= size % min(size, self.concurrent_blocks)  # so that no core waits for the others
        first = 0
        while first < count:
            batch = range(first, min(first + size, count))
            try:
                result = work(batch)
            except MemoryError:
                size = len(batch) // 2
                _log.info("A batch of %d did not fit in memory (%s)", len(batch), purpose)
            else:
                first = batch.stop
                yield batch, result
            # Raised out here, once the failed attempt's arrays have been freed.
            if size == 0:
                raise self.out_of_memory(bytes_each, purpose, "use a device with more memory")
