"""One small card, so that grids are small and kernels still loop over their items."""

from call_log import recorded

from . import memory, runtime
from .memory import card

__all__ = ["memory", "runtime"]


@recorded
def is_available():
    return True


@recorded
def get_current_stream():
    return Stream()


class Device:
    @recorded
    def __init__(self, device=None):
        self.id = 0
        self.attributes = {"MultiProcessorCount": 1}


class Stream:
    @recorded
    def synchronize(self):
        """Simulated launches return when they are done."""


class MemoryPool:
    """Keeps no free blocks. While it is the allocator, its limit caps the card."""

    @recorded
    def __init__(self):
        self._limit = 0

    def malloc(self, size):
        raise NotImplementedError("simulated arrays take their memory from NumPy")

    @recorded
    def set_limit(self, size):
        self._limit = size

    @recorded
    def get_limit(self):
        return self._limit

    @recorded
    def used_bytes(self):
        return card.used

    @recorded
    def free_bytes(self):
        return 0


_allocator = MemoryPool().malloc


@recorded
def get_allocator():
    return _allocator


@recorded
def set_allocator(allocator):
    global _allocator
    _allocator = allocator
    card.cap(allocator and allocator.__self__._limit)
