"""Counts what the driver is asked to do. The counts repeat exactly, and none is a time."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import CFUNCTYPE, c_char_p, c_uint64
from dataclasses import dataclass, field
from typing import NamedTuple

from .entry_points import set_hook


class Launch(NamedTuple):
    kernel: str
    module: int
    """An address, which tells the compiled modules apart."""
    blocks: int
    lanes: int
    """In each block."""
    instructions: int
    """Of PTX, in all lanes."""
    longest_lane: int
    """Its instructions, and those of other lanes that it waited for at barriers."""


@dataclass
class Meter:
    launches: list[Launch] = field(default_factory=list)
    events: Counter[str] = field(default_factory=Counter)
    """By the names that driver/ gives to `note`, such as "wait", "sort" or "copy to host"."""
    amounts: Counter[str] = field(default_factory=Counter)
    """The bytes or items of those events."""


@contextmanager
def metered() -> Iterator[Meter]:
    meter = Meter()

    @CFUNCTYPE(None, c_char_p, *[c_uint64] * 5)
    def on_launch(kernel: bytes, *counts: int) -> None:
        meter.launches.append(Launch(kernel.decode(), *counts))

    @CFUNCTYPE(None, c_char_p, c_uint64)
    def on_event(name: bytes, amount: int) -> None:
        meter.events[name.decode()] += 1
        meter.amounts[name.decode()] += amount

    set_hook("on_launch", on_launch)
    set_hook("on_event", on_event)
    try:
        yield meter
    finally:
        set_hook("on_launch", None)
        set_hook("on_event", None)
