from cupy.cuda.memory import Account, Block, OutOfMemoryError, card


class CudaMemoryResource:
    def allocate(self, size):
        try:
            return card.malloc(size)
        except OutOfMemoryError:
            raise MemoryError("std::bad_alloc: out_of_memory") from None


class _Reserve:
    """Takes all its memory at the start."""

    def __init__(self, size):
        self._reserved, self._lent = card.malloc(size), Account()

    def allocate(self, size):
        if self._lent.used + size > self._reserved.size:
            raise MemoryError("std::bad_alloc: out_of_memory")
        return Block(size, self._lent)


class CudaAsyncMemoryResource(_Reserve):
    def __init__(self, initial_pool_size):
        super().__init__(initial_pool_size)


class ArenaMemoryResource(_Reserve):
    def __init__(self, upstream_mr, arena_size):
        super().__init__(arena_size)
        self.upstream_mr = upstream_mr


class PoolMemoryResource(_Reserve):
    def __init__(self, upstream_mr, initial_pool_size):
        super().__init__(initial_pool_size)
        self.upstream_mr = upstream_mr

    def pool_size(self):
        return self._reserved.size


class StatisticsResourceAdaptor:
    def __init__(self, upstream_mr):
        self.upstream_mr, self.allocate = upstream_mr, upstream_mr.allocate


_current = CudaMemoryResource()


def get_current_device_resource():
    return _current


def set_current_device_resource(mr):
    global _current
    _current = mr
