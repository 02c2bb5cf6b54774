"""A file with one row a vertex, whose IDs are read as those of the edges are."""

import csv
import io
import re

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...errors import InputError
from ...storage import PathLike, place_of
from .._fields import MISSING_WORDS, parse_ids, parse_numbers
from .._ids import from_arrow
from .._words import fold
from ._csv import TextTable
from ._files import as_utf8, columnar_content, content_of, reading
from ._options import ReadOptions

_ID_NAMES = ("vertex", "id", "node")
_FLAGS = {"true": True, "false": False}


def read_vertex_table(path: PathLike, **text_options: object) -> pd.DataFrame:
    """Read a CSV file with a header, IDs one a line, or Parquet. The options are `read_graph`'s.

    The IDs, which are the column `vertex`, `id` or `node`, or else the first, come first
    as `vertex`. A text file's other columns become numbers or flags if all their values are.
    """
    options = ReadOptions(header=True, **text_options)  # type: ignore[arg-type]
    with reading(path, options.encoding):
        data, suffix = content_of(place_of(path))
        if (dataset := columnar_content(data, suffix)) is not None:
            table = dataset.to_table()
            names, columns = table.column_names, table.columns
            at = _id_column(names)
        elif (ids := _one_a_line(data := as_utf8(data, options.encoding))) is not None:
            names, columns, at = (
                ["vertex"],
                parse_ids(pa.chunked_array([ids], pa.large_string())),
                0,
            )
        else:
            text = TextTable(data, options)
            names = text.layout.names
            at, columns = _id_column(names), text.columns(range(len(names)))
            columns = [
                parse_ids(column)[0] if place == at else _typed(column, text)
                for place, column in enumerate(columns)
            ]
        others = {
            name: from_arrow(column)
            for place, (name, column) in enumerate(zip(names, columns, strict=True))
            if place != at and name and not name.startswith("__index_level_")
        }
        return pd.DataFrame({"vertex": from_arrow(columns[at]), **others})


def _one_a_line(data: bytes) -> list[str] | None:
    """Return a plain list of IDs, or None for a table. Only a usual name is taken for a header."""
    ids: list[str] = []
    for row in csv.reader(io.StringIO(data.decode(), newline=None), skipinitialspace=True):
        field, *others = [*filter(None, map(str.strip, row))] or [""]
        is_spaced_header = not ids and " " in field and fold(field.split()[0]) in _ID_NAMES
        if others or is_spaced_header or re.search(r"[\t;|]", field):
            return None
        ids += [field] * bool(field)
    return ids[1:] if ids and fold(ids[0]) in _ID_NAMES else ids


def _id_column(names: list[str]) -> int:
    if len({*filter(None, names)}) < len([*filter(None, names)]):
        raise InputError("two columns have the same name; rename one")
    folded = [*map(fold, names)]
    return next((folded.index(name) for name in _ID_NAMES if name in folded), 0)


def _typed(column: pa.ChunkedArray, text: TextTable) -> pa.ChunkedArray:
    lower = pc.utf8_lower(column)
    is_gap = pc.is_in(lower, pa.array(MISSING_WORDS, column.type))
    given = pc.if_else(is_gap, pa.scalar(None, column.type), column)
    spellings = {word.lower() for word in given.drop_null().unique()[:3].to_pylist()}
    if (
        spellings
        and pc.all(pc.is_in(lower.filter(pc.is_valid(given)), pa.array([*_FLAGS]))).as_py()
    ):
        return pc.equal(pc.utf8_lower(given), "true")
    if pc.any(pc.match_substring_regex(given, r"^0\d")).as_py():
        return column  # codes, such as those of post offices
    if not pc.all(pc.match_substring_regex(given, r"^[-+.,' \x{a0}\x{202f}\deE]+$")).as_py():
        return column
    if pc.all(pc.match_substring_regex(given, r"^-?\d{1,18}$")).as_py():
        return given.cast(pa.int64())
    try:
        numbers = parse_numbers(given, text.options.decimal, text.layout.separator)
    except InputError:
        return column
    return numbers if pa.types.is_floating(numbers.type) else column
