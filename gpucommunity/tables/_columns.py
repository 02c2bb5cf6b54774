"""Columns that have been read, as IDs or as they came."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import pyarrow as pa

from ..backend import Frames, Series, any_true
from ._fields import parse_ids
from ._ids import frames_of, from_arrow, to_arrow
from ._parts import Stored


@dataclass(frozen=True)
class Columns:
    """Each is known by its position in the table, and comes as a series indexed from 0."""

    stored: dict[int, Stored]
    untyped: Collection[int]
    """Those from a text file or from folders' names, whose text may spell numbers."""
    decimal: str | None
    among_semicolons: bool
    files: Sequence[tuple[str, int]]
    """Each one's name and its number of rows."""
    callers: Frames
    """The library that the caller gets tables in."""
    skipped_lines: int

    def __len__(self) -> int:
        return len(next(iter(self.stored.values())))

    def values(self, at: int) -> Series:
        column = self.stored[at]
        return from_arrow(column) if isinstance(column, pa.ChunkedArray) else column

    def ids(self, *positions: int) -> list[Series]:
        """Return columns that hold one kind of ID: from text, as integers only if all are."""
        untyped = [at for at in positions if at in self.untyped]
        parsed = _parsed([self.stored[at] for at in untyped], parse_ids)
        found = dict(zip(untyped, parsed, strict=True))
        return [found[at] if at in found else self.values(at) for at in positions]

    def place(self, row: int) -> str:
        return row_name(row, self.files)


def row_name(row: int, files: Sequence[tuple[str, int]]) -> str:
    """Count a table's rows from 0, as `iloc` does, and a file's from 1."""
    for name, n_rows in files:
        if row < n_rows:
            return f"row {row + 1:,}" + f" of {name!r}" * (len(files) > 1)
        row -= n_rows
    return f"row {row:,}"


def _parsed(columns: list[Stored], parse: Callable[..., list[pa.ChunkedArray]]) -> list[Series]:
    """Only the distinct fields leave a GPU. cuDF's own rules would take 007 for 7."""
    if all(isinstance(column, pa.ChunkedArray) for column in columns):
        return [*map(from_arrow, parse(*(c.cast(pa.large_string()) for c in columns)))]
    series = [from_arrow(c) if isinstance(c, pa.ChunkedArray) else c for c in columns]
    frames = max(map(frames_of, series), key=lambda each: each.name == "cudf")
    positions, distinct = zip(*(frames.series(c).factorize() for c in series), strict=True)
    parsed = parse(*(to_arrow(each).cast(pa.large_string()) for each in distinct))
    # A gap's position is -1, which is the null at the end.
    ended = (pa.chunked_array([*each.chunks, pa.nulls(1, each.type)]) for each in parsed)
    return [
        frames.series(from_arrow(whole if any_true(at < 0) else whole[:-1]))
        .take(at)
        .reset_index(drop=True)
        for whole, at in zip(ended, positions, strict=True)
    ]
