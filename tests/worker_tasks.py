"""Tasks for test_cluster.py, in a module that its workers can import."""

import os
import signal
from dataclasses import dataclass

from samples import exponential_noise


@dataclass
class DrawOrDie:
    """Kills one of the test's own workers in the middle of its part."""

    victim: int

    def __call__(self, graph, keys, device):
        if os.getpid() == self.victim:
            signal.raise_signal(signal.SIGKILL)
        return exponential_noise(graph, keys, device)


def doubled(graph, items, device, advance, rows):
    return {"x": 2 * rows}


def too_large(graph, items, device, advance):
    raise MemoryError
