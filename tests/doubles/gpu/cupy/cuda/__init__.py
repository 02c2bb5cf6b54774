import time
from types import SimpleNamespace

from call_log import recorded

from .._meter import meter
from . import memory, runtime
from .memory import MemoryPool, card, get_allocator, set_allocator, using_allocator

__all__ = ["MemoryPool", "get_allocator", "memory", "runtime", "set_allocator", "using_allocator"]

nvrtc = SimpleNamespace(getVersion=lambda: (13, 0))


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
        self.attributes = {"MultiProcessorCount": card.multiprocessors}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        pass


class Event:
    @recorded
    def record(self, stream=None):
        self.time = time.perf_counter()


@recorded
def get_elapsed_time(start_event, end_event):
    return 1000 * (end_event.time - start_event.time)


class Stream:
    @recorded
    def synchronize(self):
        """Simulated launches return when they are done."""
        meter.wait()
