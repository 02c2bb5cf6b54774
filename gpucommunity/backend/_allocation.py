"""Where a GPU's arrays get their memory, and how much of it is left.

A program that imports cuDF has CuPy allocate through RMM. By default that is a cudaMalloc and a
synchronising cudaFree for every temporary, so our calls put a pool in front of it.
"""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

# These hold memory for reuse without telling how much.
_SILENT_POOLS = {"ArenaMemoryResource", "CudaAsyncMemoryResource", "CudaAsyncViewMemoryResource"}
_TOLERABLE_IDLE_SHARE = 1 / 8
_LEAST_BLOCK_BYTES, _SIZES_PER_DOUBLING = 512, 8


@contextmanager
def pooled_memory() -> Iterator[None]:
    """Give this thread a pool if it allocates through RMM, and empty the pool on leaving."""
    rmm = sys.modules.get("rmm.allocators.cupy")
    if not (rmm and rmm.cupy and _cuda().get_allocator() is rmm.rmm_cupy_allocator):
        yield
        return
    pool = _PoolOverRMM(rmm.rmm_cupy_allocator)
    try:
        with _cuda().using_allocator(pool.malloc):
            yield
    finally:
        pool.is_open = False
        pool.free_all_blocks()


def free_gpu_bytes() -> int:
    """Return the memory that new arrays can take. Where RMM does not tell, it errs high."""
    free, total = _cuda().runtime.memGetInfo()
    pool = _pool_in_use()
    if isinstance(pool, _cuda().MemoryPool):
        # The driver counts what a pool has cached for reuse as taken.
        free += pool.free_bytes()
        return min(free, limit - pool.used_bytes()) if (limit := pool.get_limit()) else free
    idle, used = (pool.free_bytes(), pool.used_bytes) if pool else (0, 0)
    return min([reach - used for reach in _bounds_of_rmm(free, total)] or [free + idle])


def release_idle_memory() -> None:
    """Make room for cuDF or cuGraph, which cannot reach what CuPy keeps for reuse."""
    pool = _pool_in_use()
    if pool and pool.free_bytes() > _TOLERABLE_IDLE_SHARE * _cuda().runtime.memGetInfo()[0]:
        pool.free_all_blocks()


class _PoolOverRMM:
    """One call's pool. Unlike CuPy's it never splits a block, so a result pins only its own."""

    def __init__(self, allocate: Callable[[int], Any]) -> None:
        self._allocate = allocate
        self._idle: defaultdict[int, list[Any]] = defaultdict(list)
        self.is_open, self.used_bytes = True, 0

    def malloc(self, size: int) -> Any:
        step = max(_LEAST_BLOCK_BYTES, 2 ** size.bit_length() // 2 // _SIZES_PER_DOUBLING)
        size = -(-size // step) * step
        block = idle.pop() if (idle := self._idle[size]) else self._new_block(size)
        self.used_bytes += size
        cuda, loan = _cuda(), _Loan(self, block, size)
        return cuda.MemoryPointer(cuda.UnownedMemory(block.ptr, size, loan, block.device_id), 0)

    def _new_block(self, size: int) -> Any:
        with suppress(MemoryError):
            return self._allocate(size)
        self.free_all_blocks()
        return self._allocate(size)

    def take_back(self, block: Any, size: int) -> None:
        self.used_bytes -= size
        if self.is_open:
            self._idle[size].append(block)

    def free_bytes(self) -> int:
        return sum(size * len(blocks) for size, blocks in self._idle.items())

    def free_all_blocks(self) -> None:
        for blocks in self._idle.values():
            blocks.clear()


class _Loan:
    """Lives as long as the arrays in a block do."""

    def __init__(self, pool: _PoolOverRMM, block: Any, size: int) -> None:
        self._pool, self._block, self._size = pool, block, size

    def __del__(self) -> None:
        self._pool.take_back(self._block, self._size)


def _cuda() -> Any:
    return sys.modules["cupy"].cuda


def _pool_in_use() -> Any:
    pool = getattr(_cuda().get_allocator(), "__self__", None)
    return pool if isinstance(pool, (_cuda().MemoryPool, _PoolOverRMM)) else None


def _bounds_of_rmm(free: int, total: int) -> Iterator[int]:
    """Yield each bound on all that RMM could hand out. Without a pool or a limit there is none."""
    if (rmm := sys.modules.get("rmm")) is None:
        return
    resource = rmm.mr.get_current_device_resource()
    while resource is not None:
        upstream = getattr(resource, "upstream_mr", None)
        if hasattr(resource, "pool_size"):
            # The driver counts a managed pool's pages as free until they are touched.
            is_managed = isinstance(upstream, rmm.mr.ManagedMemoryResource)
            yield max(free, resource.pool_size()) if is_managed else free + resource.pool_size()
            yield from _maximum_pool_sizes()
        elif type(resource).__name__ in _SILENT_POOLS:
            yield total
        elif hasattr(resource, "get_allocation_limit"):
            yield min(resource.get_allocation_limit(), total)
        resource = upstream


def _maximum_pool_sizes() -> Iterator[int]:
    """RMM does not tell how far a pool may grow, but a dask-cuda worker's plugin does."""
    if distributed := sys.modules.get("distributed"):
        with suppress(ValueError):  # outside a worker
            plugins = distributed.get_worker().plugins.values()
            sizes = (getattr(plugin, "maximum_pool_size", None) for plugin in plugins)
            yield from (size for size in sizes if isinstance(size, int))
