"""A table, whose columns are known before they are read. Several files are one table."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from ..backend import PANDAS, Frames, Series, any_true
from ..errors import InputError
from ._columnar import ColumnarFile
from ._fields import parse_ids
from ._files import File, reading
from ._ids import frames_of, from_arrow, to_arrow
from ._options import TableOptions
from ._parts import Part, Stored
from ._words import fold, is_unnamed, listing
from .text import TextFile

_MANY_ROWS = 10**6  # from which cuDF repays its start


@dataclass(frozen=True)
class Columns:
    """Those that have been read, by their position in the table. Each series is indexed from 0."""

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
        parsed = _parsed_ids([self.stored[at] for at in untyped])
        found = dict(zip(untyped, parsed, strict=True))
        return [found[at] if at in found else self.values(at) for at in positions]

    def place(self, row: int) -> str:
        return row_name(row, self.files)


class Table:
    def __init__(self, parts: Sequence[Part], files: Sequence[File], options: TableOptions) -> None:
        self.parts, self._files, self.options = parts, files, options
        self.text = next((part for part in parts if isinstance(part, TextFile)), None)
        """The first text file."""
        headed = [part for part in parts if part.named]
        self.named, self.n_rows = bool(headed), sum(part.n_rows for part in parts)
        self.names = [*(headed or parts)[0].names]
        self._headers = {(*map(fold, part.names),) for part in headed}
        self._add(name for part in headed or parts for name in part.names)
        n_stored = len(self.names)
        self._add(key for file in files for key in file.keys)
        self.keys = range(n_stored, len(self.names))
        """The positions of the Hive keys."""

    def _add(self, names: Iterable[str]) -> None:
        known = {*map(fold, self.names)}
        self.names += {fold(name): name for name in names if fold(name) not in known}.values()

    def find(self, name: object, option: str) -> int:
        """Return the position of a column, which in a text file may be given by number, from 1."""
        if str(name) not in self.names:
            if self.text and str(name).isdecimal() and 0 < int(str(name)) <= self.keys.start:
                return int(str(name)) - 1
            if name == "index" and self.names and is_unnamed(self.names[0]):
                return 0
        return find_column(self.names, option, name)

    def holds_numbers(self, at: int) -> bool:
        parts = [part for part in self.parts if part.n_rows] or self.parts
        places = ((part, self._place_in(part, at)) for part in parts)
        found = [part.holds_numbers(place) for part, place in places if place is not None]
        return 2 * sum(found) > len(found)

    def load(self, positions: Iterable[int]) -> Columns:
        """Read some columns, in one pass over each file."""
        positions = [*dict.fromkeys(positions)]
        is_large = self._files and self.n_rows >= _MANY_ROWS
        frames = self.options.device_for(range(self.n_rows)).frames if is_large else PANDAS
        files: Sequence[File | None] = self._files or [None]
        loaded = [
            self._load(*each, positions, frames) for each in zip(self.parts, files, strict=True)
        ]
        with reading("the files"):
            stored = {at: _end_to_end([each[at] for each in loaded]) for at in positions}
        sizes = (len(each[positions[0]]) for each in loaded)
        texts = [part for part in self.parts if isinstance(part, TextFile)]
        return Columns(
            stored,
            untyped=() if self.options.ids_are_text else positions if texts else self.keys,
            decimal=self.options.decimal,
            among_semicolons=any(part.layout.separator == ";" for part in texts),
            files=[(str(file.place), n) for file, n in zip(self._files, sizes, strict=False)],
            callers=self.parts[0].callers,
            skipped_lines=sum(part.skipped_lines for part in self.parts),
        )

    def _place_in(self, part: Part, at: int) -> int | None:
        """Return where a part has a column. One without a header has those of the others."""
        if at in self.keys:
            return None
        if part.names[at : at + 1] == [self.names[at]]:
            return at
        if not part.named:
            return at if len(self._headers) == 1 and len(part.names) == self.keys.start else None
        names, name = [*map(fold, part.names)], fold(self.names[at])
        return names.index(name) if name in names else None

    def _load(
        self, part: Part, file: File | None, positions: list[int], frames: Frames
    ) -> dict[int, Stored]:
        places = {at: p for at in positions if (p := self._place_in(part, at)) is not None}
        if file is None:
            return dict(zip(places, part.load([*places.values()], frames), strict=True))
        with reading(file.place, len(self.parts) > 1):
            columns = part.load([*places.values()] or [0], frames)
        loaded, n_rows = dict(zip(places, columns, strict=False)), len(columns[0])
        for at in {*positions} - {*places}:
            if at in self.keys or self.names[at] in file.keys:
                key = pa.scalar(file.keys.get(self.names[at]), pa.large_string())
                loaded[at] = pa.chunked_array([pa.repeat(key, n_rows)])
            elif isinstance(part, ColumnarFile) or n_rows == 0:  # a schema may grow
                loaded[at] = pa.chunked_array([pa.nulls(n_rows)])
            else:
                raise InputError(
                    f"{str(file.place)!r} has the columns {listing(part.names)} and lacks "
                    f"{self.names[at][:40]!r}; give all the files the same columns and header, or "
                    "leave one out"
                )
        return loaded


def find_column(names: list[str], option: str, name: object) -> int:
    """Return the position of a name as it is spelt or, failing that, in any letter case."""
    exact = [at for at, other in enumerate(names) if other == str(name)]
    matches = exact or [at for at, other in enumerate(names) if fold(other) == fold(name)]
    flag = f"{option}= (--{option.replace('categories', 'category')})"
    if not matches:
        shown = listing([*filter(None, names)]) or "no columns"
        raise InputError(f"{flag} names {name!r}, which the input lacks; it has {shown}")
    if len(matches) > 1:
        raise InputError(
            f"the columns {listing([names[at] for at in matches])} could each be the {option}; "
            f"give them different names and choose one with {flag}"
        )
    return matches[0]


def _end_to_end(columns: list[Stored]) -> Stored:
    """Join a column's parts in a type that holds all their values: text if no other does."""
    if len(columns) == 1:
        return columns[0]
    if all(hasattr(column, "iloc") and column.dtype == columns[0].dtype for column in columns):
        return frames_of(columns[0]).module.concat(columns, ignore_index=True)
    arrays = [*map(to_arrow, columns)]
    kinds = {a.type.value_type if pa.types.is_dictionary(a.type) else a.type for a in arrays}
    try:
        schemas = [pa.schema({"": kind}) for kind in kinds]
        kind = pa.unify_schemas(schemas, promote_options="permissive").field(0).type
    except (pa.ArrowTypeError, pa.ArrowInvalid):
        arrays, kind = [*map(_whole_if_so, arrays)], pa.large_string()
    return pa.chunked_array([chunk for array in arrays for chunk in array.cast(kind).chunks], kind)


def _whole_if_so(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Arrow would spell a float as 1e+10, which is another ID than 10000000000."""
    if not pa.types.is_floating(column.type):
        return column
    is_whole = pc.and_(pc.equal(pc.floor(column), column), pc.less(pc.abs(column), 2.0**53))
    return column.cast(pa.int64()) if pc.all(is_whole).as_py() else column


def row_name(row: int, files: Sequence[tuple[str, int]]) -> str:
    """Count a table's rows from 0, as `iloc` does, and a file's from 1."""
    for name, n_rows in files:
        if row < n_rows:
            return f"row {row + 1:,}" + f" of {name!r}" * (len(files) > 1)
        row -= n_rows
    return f"row {row:,}"


def _parsed_ids(columns: list[Stored]) -> list[Series]:
    """Only the distinct fields leave a GPU. cuDF's own rules would take 007 for 7."""
    if all(isinstance(column, pa.ChunkedArray) for column in columns):
        return [*map(from_arrow, parse_ids(*(c.cast(pa.large_string()) for c in columns)))]
    series = [from_arrow(c) if isinstance(c, pa.ChunkedArray) else c for c in columns]
    frames = max(map(frames_of, series), key=lambda each: each.name == "cudf")
    positions, distinct = zip(*(frames.series(c).factorize() for c in series), strict=True)
    parsed = parse_ids(*(to_arrow(each).cast(pa.large_string()) for each in distinct))
    # A gap's position is -1, which is the null at the end.
    ended = (pa.chunked_array([*each.chunks, pa.nulls(1, each.type)]) for each in parsed)
    return [
        frames.series(from_arrow(whole if any_true(at < 0) else whole[:-1]))
        .take(at)
        .reset_index(drop=True)
        for whole, at in zip(ended, positions, strict=True)
    ]
