"""Tables and summaries as the bytes of their files."""

import json
import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..backend import Frame

REPORT = "report.html"
STATE = "state"
"""The subfolder for the tables that are no answers, and which only a later run needs."""

# What a spreadsheet would evaluate. Some skip white space first, or accept the full-width signs.
_FORMULA_START = r"^([\t\r\n]|\s*[=+\-@\x{FF1D}\x{FF0B}\x{FF0D}\x{FF20}])"


def as_state(tables: Mapping[str, Frame]) -> dict[str, Frame]:
    """Return tables under the names that save them as inner state."""
    return {f"{STATE}/{name}": table for name, table in tables.items()}


def file_names(tables: Iterable[str], csv: bool, report: bool) -> set[str]:
    names = [*tables]
    copies = {f"{name}.csv" for name in names if csv and _is_answer(name)}
    return {f"{name}.parquet" for name in names} | copies | ({REPORT} if report else set())


def _is_answer(name: str) -> bool:
    return not name.startswith(f"{STATE}/")


def encode_tables(tables: Mapping[str, Frame], csv: bool) -> Iterator[tuple[str, pa.Buffer]]:
    """Yield each file's name and content, one at a time."""
    for name, frame in tables.items():
        if hasattr(frame, "to_arrow"):
            table = frame.to_arrow(preserve_index=False)
        else:
            table = pa.Table.from_pandas(_objects_as_text(frame), preserve_index=False)
        yield f"{name}.parquet", _parquet(table)
        if csv and _is_answer(name):
            yield f"{name}.csv", _csv(table)


def decode_table(content: bytes) -> Frame:
    from pyarrow.parquet import ParquetFile

    table = ParquetFile(arrow_reader(content)).read().to_pandas()
    # pandas 2 would hand back as Python strings the text that Arrow held.
    for name, kind in table.dtypes.items():
        if kind == "string" and kind.na_value is pd.NA:
            table[name] = table[name].astype("string[pyarrow]")
    return table


def arrow_reader(content: bytes | memoryview) -> pa.BufferReader:
    """Return a reader of Arrow's own copy of some bytes.

    Arrow's threads let go of their input after the call has returned. To free a Python object they
    need the interpreter, and if that is exiting by then, the process aborts.
    """
    copy = pa.allocate_buffer(len(content))
    memoryview(copy).cast("B")[:] = content
    return pa.BufferReader(copy)


def to_json(summary: Mapping[str, Any]) -> str:
    """Return strict JSON in ASCII. Arrays become lists; NaN and the infinities become null."""
    return json.dumps(_plain(summary), indent=2)


def without_private(summary: Mapping[str, Any]) -> dict[str, Any]:
    """Return a summary fit to be written down: without its entries "private", at any depth."""
    return {
        key: without_private(item) if isinstance(item, Mapping) else item
        for key, item in summary.items()
        if key != "private"
    }


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {_plain(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _objects_as_text(frame: Frame) -> Frame:
    """Parquet has no column for IDs such as networkx's tuples, or for a mixture of types."""
    objects = [name for name, dtype in frame.dtypes.items() if dtype == np.dtype(object)]
    return frame.assign(**{name: frame[name].map(str, na_action="ignore") for name in objects})


def _parquet(table: pa.Table) -> pa.Buffer:
    from pyarrow.parquet import write_table

    write_table(table, sink := pa.BufferOutputStream())
    return sink.getvalue()


def _csv(table: pa.Table) -> pa.Buffer:
    from pyarrow.csv import write_csv

    names = _inert(pa.array(table.column_names, pa.string())).to_pylist()
    write_csv(pa.table([*map(_inert, table.columns)], names), sink := pa.BufferOutputStream())
    return sink.getvalue()


def _inert(column: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """Put an apostrophe before text that looks like a formula."""
    if pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
        return column
    return pc.replace_substring_regex(column.cast(pa.large_string()), _FORMULA_START, r"'\1")
