"""Mapping a pure function over ranges of samples or chains, here or on a cluster."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Protocol, Self, TypeAlias

from ._arrays import Array
from ._device import Device

Columns: TypeAlias = dict[str, Array]
"""Arrays with one row an item."""

Advance: TypeAlias = Callable[[float], None]
"""Hears of progress, in items."""


class Portable(Protocol):
    def for_worker(self, device: Device) -> Self:
        """Return what a task needs of this object, with its arrays on that device."""


@dataclass(frozen=True, eq=False)
class Task:
    """Work on numbered items, whose results depend neither on their batch nor on their process."""

    run: Callable[..., Columns]
    """Takes the shared object, a range, the device, an `Advance` and the range's input rows.
    It must pickle, and hold no array on a GPU."""
    bytes_each: int
    purpose: str
    kept_each: int = 0
    """How many of `bytes_each` are results."""

    def batches(
        self,
        shared: Any,
        items: range,
        device: Device,
        advance: Advance,
        *rows: Array,
        kept: int = 0,
    ) -> Iterator[tuple[range, Columns]]:
        """Run in this process, in batches that fit."""

        def run(batch: range) -> Columns:
            part = slice(batch.start, batch.stop)
            own_rows = (device.asarray(array[part]) for array in rows)
            return self.run(shared, items[part], device, advance, *own_rows)

        batches = device.in_batches(len(items), self.bytes_each, run, self.purpose, kept)
        for batch, columns in batches:
            yield items[batch.start : batch.stop], columns

    def map(
        self, shared: Portable, items: range, device: Device, advance: Advance, *rows: Array
    ) -> Columns:
        """Return every item's results on the device, computed by its cluster if it has one.

        Where batches differ in the length of a last axis, the shorter ones are padded with zeros.
        """
        if device.cluster is None or len(items) == 1:
            batches = self.batches(
                shared, items, device, advance, *rows, kept=len(items) * self.kept_each
            )
        else:
            batches = device.cluster.batches(self, shared, items, advance, *rows)
        results: Columns = {}
        for batch, columns in batches:
            first = batch.start - items.start
            for name in list(columns):
                values = columns.pop(name)  # so that it is freed before the next batch runs
                if batch == items:
                    results[name] = device.asarray(values)
                    continue
                known = results.get(name)
                if known is None or known.shape[1:] < values.shape[1:]:
                    results[name] = device.xp.zeros((len(items), *values.shape[1:]), values.dtype)
                    if known is not None:
                        results[name][..., : known.shape[-1]] = known
                place = slice(first, first + len(batch)), *map(slice, values.shape[1:])
                results[name][place] = device.asarray(values)
        return results
