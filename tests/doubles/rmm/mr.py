import cupy


class CudaMemoryResource:
    def allocate(self, size):
        try:
            return self._allocate(size)
        except (MemoryError, cupy.cuda.runtime.CUDARuntimeError):
            raise MemoryError("std::bad_alloc: out_of_memory") from None

    def _allocate(self, size):
        return cupy.cuda.MemoryPointer(cupy.cuda.Memory(size), 0)


class ManagedMemoryResource(CudaMemoryResource):
    pass


class _Reserve(CudaMemoryResource):
    """Takes all its memory at the start, unless that is managed: then the driver counts none."""

    def __init__(self, size, upstream_mr=None):
        self._pool = cupy.cuda.MemoryPool()
        self._pool.set_limit(size := size // 512 * 512)
        self._allocate = self._pool.malloc
        if upstream_mr:
            self.upstream_mr = upstream_mr
        if not isinstance(upstream_mr, ManagedMemoryResource):
            self._allocate(size)

    def __del__(self):
        self._pool.free_all_blocks()  # which CuPy 14.3 does not do for a pool that is dropped


class CudaAsyncMemoryResource(_Reserve):
    def __init__(self, initial_pool_size):
        super().__init__(initial_pool_size)


class ArenaMemoryResource(_Reserve):
    def __init__(self, upstream_mr, arena_size):
        super().__init__(arena_size, upstream_mr)


class PoolMemoryResource(_Reserve):
    """It does not tell its maximum size."""

    def __init__(self, upstream_mr, initial_pool_size, maximum_pool_size=None):
        super().__init__(initial_pool_size, upstream_mr)

    def pool_size(self):
        return self._pool.get_limit()


class StatisticsResourceAdaptor:
    def __init__(self, upstream_mr):
        self.upstream_mr, self.allocate = upstream_mr, upstream_mr.allocate


class PrefetchResourceAdaptor(StatisticsResourceAdaptor):
    pass


class LimitingResourceAdaptor(StatisticsResourceAdaptor):
    def __init__(self, upstream_mr, allocation_limit):
        super().__init__(upstream_mr)
        self.get_allocation_limit = lambda: allocation_limit


_current = CudaMemoryResource()


def get_current_device_resource():
    return _current


def set_current_device_resource(mr):
    global _current
    _current = mr
