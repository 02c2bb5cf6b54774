"""Which entities hold each value of one column."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...backend import (
    Array,
    Series,
    device_of,
    distinct,
    first_of,
    pair_keys,
    run_starts,
    running_starts,
)
from ...tables import frames_of


class Column(NamedTuple):
    """A column of records, numbered."""

    values: Series
    """Distinct and sorted."""
    codes: Array
    """Each row's place in `values`, or -1 for a gap."""


@dataclass(frozen=True, eq=False)
class Holders:
    """Value i is held by `entities[starts[i]:starts[i + 1]]`, which are distinct and sorted."""

    values: Series
    starts: Array
    entities: Array

    @classmethod
    def of(cls, column: Column, entities: Array) -> "Holders":
        device = device_of(entities)
        keys = distinct(pair_keys(column.codes, entities)[column.codes >= 0], device)
        starts = run_starts(codes := first_of(keys), device)
        values = column.values
        if len(starts) <= len(values):
            values = taken(values, codes[starts[:-1]])
        return cls(values, starts, keys.astype(np.int32))

    @cached_property
    def sizes(self) -> Array:
        """How many entities hold each value."""
        return self.starts[1:] - self.starts[:-1]

    def holdings(self, is_wanted: Array | None = None) -> tuple[Array, Array]:
        """Return one row for each value and entity that holds it: of all values, or of some."""
        codes = run_of_each(self.sizes)
        if is_wanted is None:
            return codes, self.entities
        rows = is_wanted[codes]
        return codes[rows], self.entities[rows]


def run_of_each(lengths: Array) -> Array:
    """Return 0, 1, 2, ..., each as often as its length, which is at least 1."""
    device = device_of(lengths)
    starts = running_starts(lengths, device)
    is_start = device.xp.zeros(int(starts[-1]), np.int32)
    is_start[starts[1:-1]] = 1
    return is_start.cumsum(dtype=np.int32)


def taken(values: Series, codes: Array) -> Series:
    return values.take(frames_of(values).beside(codes)).reset_index(drop=True)
