"""Where a GPU's arrays get their memory, and how much of it is left.

A program that imports cuDF has CuPy allocate through RMM. By default that is a cudaMalloc and a
synchronising cudaFree for every temporary, so our calls put a pool in front of it.
"""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache
from typing import Any

# These hold memory for reuse without telling how much.
_SILENT_POOLS = {"ArenaMemoryResource", "CudaAsyncMemoryResource", "CudaAsyncViewMemoryResource"}
_TOLERABLE_IDLE_SHARE = 1 / 8


def pooled_memory() -> AbstractContextManager[None]:
    """Give this thread a pool if it allocates through RMM, and empty the pool on leaving."""
    rmm = sys.modules.get("rmm.allocators.cupy")
    if rmm and rmm.cupy and rmm.cupy.cuda.get_allocator() is rmm.rmm_cupy_allocator:
        return _pool_over_rmm().lent()
    return nullcontext()


def free_gpu_bytes() -> int:
    """Return the memory that new arrays can take. Where RMM does not tell, it errs high."""
    free, total = _cuda().runtime.memGetInfo()
    pool = _pool_in_use()
    if pool is None:
        return _reach_of_rmm(free, total) or free
    if pool is _pool_over_rmm().pool and (reach := _reach_of_rmm(free, total)):
        return reach - pool.used_bytes()
    # The driver counts what a pool has cached for reuse as taken.
    free += pool.free_bytes()
    return min(free, limit - pool.used_bytes()) if (limit := pool.get_limit()) else free


def release_idle_memory() -> None:
    """Make room for cuDF or cuGraph, which cannot reach what CuPy keeps for reuse."""
    pool = _pool_in_use()
    if pool and pool.free_bytes() > _TOLERABLE_IDLE_SHARE * _cuda().runtime.memGetInfo()[0]:
        pool.free_all_blocks()


class _PoolOverRMM:
    """It outlives the calls, as a block that a result still shares can only be freed later."""

    def __init__(self) -> None:
        self.pool = _cuda().MemoryPool(self._allocate)
        self._has_allocated = False  # until then there may be no GPU to ask

    @contextmanager
    def lent(self) -> Iterator[None]:
        try:
            with _cuda().using_allocator(self.pool.malloc):
                yield
        finally:
            if self._has_allocated:
                self.pool.free_all_blocks()

    def _allocate(self, size: int) -> Any:
        allocate = sys.modules["rmm.allocators.cupy"].rmm_cupy_allocator
        self._has_allocated = True
        try:
            return allocate(size)
        except MemoryError:  # CuPy does this itself only for the driver's own error
            self.pool.free_all_blocks()
            return allocate(size)


_pool_over_rmm = cache(_PoolOverRMM)


def _cuda() -> Any:
    return sys.modules["cupy"].cuda


def _pool_in_use() -> Any:
    pool = getattr(_cuda().get_allocator(), "__self__", None)
    return pool if isinstance(pool, _cuda().MemoryPool) else None


def _reach_of_rmm(free: int, total: int) -> int | None:
    """Return the most that RMM could hand out, or None if it keeps no pool."""
    rmm = sys.modules.get("rmm")
    resource = rmm and rmm.mr.get_current_device_resource()
    while resource is not None:
        if hasattr(resource, "pool_size"):
            return free + resource.pool_size()
        if type(resource).__name__ in _SILENT_POOLS:
            return total
        resource = getattr(resource, "upstream_mr", None)
    return None
