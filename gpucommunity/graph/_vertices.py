"""The caller's vertex IDs, and the codes 0..n-1 that stand for them inside."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..backend import PANDAS, Array, Frame, Frames, Series, any_true, device_of
from ..errors import InputError
from ..tables import (
    TEXT,
    frames_of,
    holds_objects,
    id_series,
    is_blank,
    is_integer,
    listing,
    one_type,
    plain_id,
    unclear_ids,
)

_NEARLY_AS_MANY = 0.8


@dataclass(frozen=True, eq=False)
class VertexIndex:
    """Distinct vertices; a code is a position among them. Builds every table for the caller."""

    ids: Series
    """A series of `frames`. In a `Graph` the IDs are sorted, side by side."""
    frames: Frames
    """The library that the caller gets tables in."""
    sides: tuple[str, ...] = ()
    """The names of the two kinds of vertex, if there are two. An ID may then occur on each side."""
    side_of: Array | None = None
    """Each vertex's position in `sides`, as int8, where `for_caller` puts it."""
    order: Array | None = None
    """The code in each row of a table, where `for_caller` puts it. None is the codes' own order."""

    @classmethod
    def from_table(cls, table: Frame) -> "VertexIndex":
        """Return the vertices of a table that `table` built, in its order."""
        frames = frames_of(table)
        ids = frames.series(table["vertex"])
        if "side" not in table.columns:
            return cls(ids, frames)
        side_of, sides = table["side"].factorize()
        return cls(ids, frames, tuple(sides.to_numpy()), side_of.astype(np.int8))

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def by_code(self) -> "VertexIndex":
        """The same vertices, with tables whose rows line up with the codes."""
        return replace(self, order=None)

    @property
    def are_positions(self) -> bool:
        """Whether each ID is its own code, as in a matrix."""
        if self.sides or not is_integer(self.ids):
            return False
        return not any_true(self.frames.array(self.ids) != self.frames.xp.arange(len(self)))

    def rows_of(self, codes: Array) -> Array:
        """Return the row that each of some codes has in a table."""
        if self.order is None:
            return codes
        return self.to_codes(device_of(codes).xp.arange(len(self), dtype=codes.dtype))[codes]

    def to_rows(self, values: Array) -> Array:
        """Return an array whose last axis is by code, with that axis in the order of a table."""
        return values if self.order is None else values[..., device_of(values).asarray(self.order)]

    def to_codes(self, values: Array) -> Array:
        """Undo `to_rows`."""
        if self.order is None:
            return values
        device = device_of(values)
        return values[..., device.xp.argsort(device.asarray(self.order))]

    def ids_of(self, codes: Array) -> Series:
        """Return the IDs for codes on any device."""
        return self.ids.take(self.for_caller(codes)).reset_index(drop=True)

    def take(self, codes: Array) -> "VertexIndex":
        """Return some of the vertices, in the order of the codes."""
        side_of = None if self.side_of is None else self.side_of[self.for_caller(codes)]
        return replace(self, ids=self.ids_of(codes), side_of=side_of, order=None)

    def among(self, codes: Array) -> "VertexIndex":
        """As `take`, but tables keep these vertices in the caller's order."""
        order = None if self.order is None else self.rows_of(self.for_caller(codes)).argsort()
        return replace(self.take(codes), order=order)

    def keys(self) -> list[Any]:
        """Return what tells the vertices apart in Python, by code: IDs, or (side, ID) pairs."""
        table = PANDAS.adopt(self.by_code.table({}))
        ids = table["vertex"].tolist()
        return list(zip(table["side"].tolist(), ids, strict=True)) if self.sides else ids

    def codes_of(self, ids: Iterable[Any]) -> Array:
        """Return the int32 code of each ID or (side, ID) pair, or -1, where `for_caller` puts it.

        Integers and text match by their text: 7 finds "7", but not "007".
        """
        wanted = id_series(ids)
        if not self.sides:
            return _positions(self.ids, wanted, self.frames)
        if holds_objects(wanted) and len(wanted) and all(map(self._is_pair, wanted)):
            return self.codes_in(pd.DataFrame(wanted.tolist(), None, ["side", "vertex"], object))
        first, *others = self._codes_by_side(wanted)
        second = others[0] if others else self.frames.xp.full_like(first, -1)
        if any_true(on_both := (first >= 0) & (second >= 0)):
            raise InputError(
                f"the ID {str(wanted.iloc[int(on_both.argmax())])!r} is on both sides; say which "
                f"of {listing(self.sides)} is meant, in a column side or as a pair (side, ID)"
            )
        return self.frames.xp.maximum(first, second)

    def codes_in(self, table: Frame) -> Array:
        """As `codes_of`, for the rows of a table with `vertex` and, if there are two, `side`."""
        codes, doubts = self._codes_of_rows(table), getattr(table, "attrs", {})
        header = doubts.get("taken_for_header")  # see `read_vertex_table`
        if header and not is_integer(self.ids) and self.ids.isin([header]).any():
            raise InputError(
                f"the file's first line may be a header or the row of the vertex {header[:60]!r}; "
                "put a header above it, and call the column of IDs vertex"
            )
        for rival in doubts.get("rivals", ()):
            if self._names_as_many(table, rival, codes):
                raise unclear_ids([doubts["column"], rival] if rival else ["", doubts["column"]])
        return codes

    def _names_as_many(self, table: Frame, rival: str, codes: Array) -> bool:
        """Whether a column names nearly as many vertices as the IDs do, or the row numbers more."""
        try:
            ids = table[rival] if rival else range(len(table))
            others = self._codes_of_rows(table.filter(["side"]).assign(vertex=ids))
        except (KeyError, InputError):  # it was dropped, or can be no ID
            return False
        ours, theirs = (len(self.frames.xp.unique(c[c >= 0])) for c in (codes, others))
        return any_true(codes != others) and theirs > ours * (_NEARLY_AS_MANY if rival else 1)

    def _codes_of_rows(self, table: Frame) -> Array:
        if not (self.sides and "side" in table.columns):
            return self.codes_of(table["vertex"])
        xp, named = self.frames.xp, id_series(table["side"])
        side_of = _positions(self._side_names(), named, self.frames)
        if len(self.sides) == 2 and any_true(side_of < 0):
            raise InputError(
                f"the side {str(named.iloc[int(side_of.argmin())])!r} is none of this graph's, "
                f"which are {listing(self.sides)}; give the two columns the same names throughout"
            )
        codes = xp.full(len(side_of), -1, xp.int32)
        for side, found in enumerate(self._codes_by_side(id_series(table["vertex"]))):
            codes = xp.where(side_of == side, found, codes)
        return codes

    def codes_from(self, other: "VertexIndex") -> Array:
        """As `codes_of`, for the vertices of another graph or result."""
        if bool(self.sides) != bool(other.sides):
            raise InputError(
                "one graph has two sides and the other has one; read both with bipartite=True "
                "(--bipartite), or neither"
            )
        if self.sides:
            return self.codes_in(other.by_code.table({}))
        return _places(self.ids, other.ids, self.frames)

    def table(self, columns: Mapping[str, Array | Series]) -> Frame:
        """Return a table with one row a vertex: `vertex`, any `side`, then the given columns.

        The columns are given by code, and the rows come in the caller's order.
        """
        side = {} if self.side_of is None else {"side": self._side_names().take(self.side_of)}
        table = self.frames.table({"vertex": self.ids, **side, **columns})
        return table if self.order is None else table.take(self.order).reset_index(drop=True)

    def sizes_by_side(self, labels: Array, n_groups: int) -> dict[str, Array]:
        """Return the columns `size_SIDE` of a table of groups, on the device of the labels."""
        device = device_of(labels)
        return {
            f"size_{name}": device.bincount(labels[device.asarray(self.side_of == at)], n_groups)
            for at, name in enumerate(self.sides)
        }

    def for_caller(self, array: Array) -> Array:
        """Return an array where the caller's tables are: on the GPU for cuDF, else the host."""
        return self.frames.beside(array)

    def _side_names(self) -> Series:
        return self.frames.series(pd.Series(self.sides, dtype=TEXT))

    def _is_pair(self, key: Any) -> bool:
        return isinstance(key, tuple) and len(key) == 2 and key[0] in self.sides

    def _codes_by_side(self, wanted: Series) -> list[Array]:
        xp, by_side = self.frames.xp, []
        for side in range(len(self.sides)):
            codes = xp.flatnonzero(self.side_of == side)
            found = _positions(self.ids_of(codes), wanted, self.frames)
            by_side.append(xp.concatenate([codes, xp.full(1, -1)]).astype(xp.int32)[found])
        return by_side


def _positions(known: Series, wanted: Series, frames: Frames) -> Array:
    """Return where each wanted ID is among distinct known ones, or -1."""
    xp = frames.xp
    given = ~is_blank(wanted).astype(bool)
    positions = xp.full(len(wanted), -1, xp.int32)
    positions[frames.array(frames.series(given))] = _places(known, wanted[given], frames)
    return positions


def _places(known: Series, asked: Series, frames: Frames) -> Array:
    """As `_positions`, for IDs without blanks."""
    if holds_objects(known):
        known, asked = known.map(str), PANDAS.adopt(asked).map(lambda one: str(plain_id(one)))
    (known, asked), _ = one_type([known, asked], frames)
    # Codes go by first appearance, so the known IDs take their own positions.
    found, _ = frames.module.concat([known, asked], ignore_index=True).factorize()
    found = found[len(known) :].astype(np.int32)
    return frames.xp.where(found < len(known), found, -1)
