"""The simulated card's memory. The bytes are NumPy's, so a block is only an entry in the books."""

import threading
import weakref
from contextlib import contextmanager

from call_log import recorded

from .._meter import meter


class OutOfMemoryError(MemoryError):
    pass


class Account:
    used = peak = 0


class Block:
    """Counts as used for as long as it is referred to."""

    def __init__(self, size, account):
        self.size, self._account = size, account
        account.used += size
        account.peak = max(account.peak, account.used)

    def __del__(self):
        self._account.used -= self.size


class Card(Account):
    """One small card, so that grids are small and kernels still loop over their items."""

    total, multiprocessors = 2 * 10**9, 1

    @property
    def free(self):
        return self.total - self.used

    def malloc(self, size):
        if size > self.free:
            raise OutOfMemoryError(f"Out of memory allocating {size:,} bytes")
        return Block(size, self)


card = Card()


class MemoryPool:
    """It splits and joins its blocks without waste."""

    @recorded
    def __init__(self, allocator=None):
        self._allocate, self._lent, self._blocks = allocator or card.malloc, Account(), []
        self._limit = self._size = 0

    def malloc(self, size):
        if 0 < self._limit < self._lent.used + size:
            raise OutOfMemoryError(f"Out of memory allocating {size:,} bytes")
        if size > self._size - self._lent.used:
            try:
                block = self._allocate(size)
            except OutOfMemoryError:  # but not another allocator's MemoryError
                self._shrink()
                block = self._allocate(size)
            self._blocks.append(block)
            self._size += size
        return Block(size, self._lent)

    def _shrink(self):
        for block in self._blocks:
            spare = max(min(block.size, self._size - self._lent.used), 0)
            block.size -= spare
            block._account.used -= spare
            self._size -= spare
        self._blocks = [block for block in self._blocks if block.size]

    @recorded
    def free_all_blocks(self):
        self._shrink()

    @recorded
    def set_limit(self, size):
        self._limit = size

    @recorded
    def get_limit(self):
        return self._limit

    @recorded
    def used_bytes(self):
        return self._lent.used

    @recorded
    def free_bytes(self):
        return self._size - self._lent.used


class _ThisThread(threading.local):
    allocator = None


default_pool = MemoryPool()
_allocator, _this_thread, _held = default_pool.malloc, _ThisThread(), {}


@recorded
def get_allocator():
    return _this_thread.allocator or _allocator


@recorded
def set_allocator(allocator):
    global _allocator
    if _this_thread.allocator:
        raise ValueError("Can't change the global allocator inside `using_allocator`")
    _allocator = allocator or card.malloc


@contextmanager
def using_allocator(allocator):
    outer, _this_thread.allocator = _this_thread.allocator, allocator
    try:
        yield
    finally:
        _this_thread.allocator = outer


def hold(array):
    """Allocate for a new array, until it and its views are gone."""
    owner = array.base if isinstance(array.base, type(array)) else array
    if (key := id(owner)) in _held:
        return
    block = (_this_thread.allocator or _allocator)(owner.nbytes)
    _held[key] = block, weakref.ref(owner, lambda _, held=_held: held.pop(key))
    meter.counts["allocations"] += owner.nbytes > 0
