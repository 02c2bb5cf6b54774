"""The simulated card's memory."""

import weakref
from contextlib import contextmanager


class OutOfMemoryError(MemoryError):
    pass


class Memory:
    """Roomy and uncounted, unless it is capped."""

    total = 2 * 10**9

    def __init__(self):
        self.cap(None)

    def cap(self, size):
        """Leave only `size` bytes for new arrays, or with no size lift the cap."""
        self._cap, self._held = size or None, {}

    @contextmanager
    def capped(self, size):
        self.cap(size)
        try:
            yield
        finally:
            self.cap(None)

    @property
    def used(self):
        return sum(self._held.values())

    @property
    def free(self):
        return self.total if self._cap is None else self._cap - self.used

    def require(self, size):
        if size > self.free:
            raise OutOfMemoryError(f"Out of memory allocating {size:,} bytes")

    def hold(self, array):
        """Count a new array until it and its views are gone."""
        if self._cap is not None and array.flags.owndata and id(array) not in self._held:
            self.require(array.nbytes)
            self._held[id(array)] = array.nbytes
            weakref.finalize(array, self._held.pop, id(array), None)


card = Memory()
