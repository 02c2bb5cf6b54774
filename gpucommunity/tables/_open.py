"""From whatever holds a table to a `Table`."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ..errors import EmptyInputError, InputError
from ._columnar import ColumnarFile, DatasetPart
from ._files import File, open_files, reading
from ._options import TableOptions
from ._parts import DaskPart, MemoryPart, Part, frame_part, json_part, lists_part, rows_part
from ._table import Table
from .text import TextFile


def open_table(data: Any, options: TableOptions) -> Table:
    """Find the columns of a table in memory, or of the files that some paths stand for."""
    if paths := paths_in(data):
        data = open_files(paths, options)
    if isinstance(data, list) and data and isinstance(data[0], File):
        return _table_of_files(data, options)
    return Table([_part_in_memory(data, options)], [], options)


def paths_in(data: Any) -> Sequence[Any]:
    """Return a path or URL, or several, as a list; for anything else, an empty one."""
    listed = data if isinstance(data, list | tuple) else [data]
    return listed if all(isinstance(item, str | PathLike) for item in listed) else []


def _part_in_memory(data: Any, options: TableOptions) -> Part:
    if isinstance(data, pd.DataFrame) or is_a(data, "cudf", "DataFrame"):
        return frame_part(data, options)
    if is_dask(data):
        return DaskPart(data, options)
    if isinstance(data, dict):
        return lists_part(data)
    if isinstance(data, list | tuple | np.ndarray):
        return rows_part(data)
    if is_a(data, "pyarrow", "Dataset"):
        with reading("the dataset"):
            return DatasetPart(data, data.schema, options)
    if is_a(data, "polars", "LazyFrame"):
        data = data.collect()
    if hasattr(data, "__arrow_c_stream__") and hasattr(data, "schema"):
        if (table := pa.table(data)).schema.pandas_metadata and not options.of_edges:
            return frame_part(table.to_pandas(), options)  # which restores its index
        return MemoryPart(table.column_names, table.column)
    if options.of_edges:
        raise InputError(
            f"cannot read a graph from a {type_name(data)}; pass a table, a list of edges, a path "
            "or URL, a matrix, an AnnData, or a networkx, igraph or cuGraph graph"
        )
    raise InputError(f"cannot read a table from a {type_name(data)}; pass a frame, path or URL")


def _table_of_files(files: Sequence[File], options: TableOptions) -> Table:
    parts: dict[File, Part] = {}
    known, are_many = options, len(files) > 1
    for file in files:
        # Spark and the like leave an empty file for an empty partition.
        with suppress(*[EmptyInputError] * are_many), reading(file.place, are_many):
            part = parts[file] = _part_of_file(file, known)
            if part.named and known is options:
                known = replace(options, usual_names=(*options.usual_names, *part.names))
    if not parts:
        raise EmptyInputError("the files have no rows; check how they were written")
    return Table([*parts.values()], [*parts], options)


def _part_of_file(file: File, options: TableOptions) -> Part:
    if not file.is_read:
        points = " or, if it holds points, use read_points (--points)" * (file.suffix == ".npy")
        raise InputError(f"{file.suffix} is not read; save {file.place.name!r} as CSV{points}")
    if file.columnar_format:
        return ColumnarFile(file, options)
    is_json = file.suffix in (".json", ".jsonl", ".ndjson")
    if not file.layout and (is_json or re.match(rb'[\s\[]*\{\s*"', file.text)):
        return json_part(file.text)
    return TextFile(file.text, options, file.layout)


def type_name(value: object) -> str:
    kind = type(value)
    return f"{kind.__module__}.{kind.__qualname__}".removeprefix("builtins.")


def is_dask(data: Any) -> bool:
    return is_a(data, "dask", "DataFrame") or is_a(data, "dask_expr", "DataFrame")


def is_a(data: Any, library: str, name: str) -> bool:
    """Test for a class of a library without importing it."""
    return any(
        kind.__name__ == name and kind.__module__.partition(".")[0] == library
        for kind in type(data).__mro__
    )
