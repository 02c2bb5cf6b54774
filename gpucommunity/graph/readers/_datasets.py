"""Rows from Parquet, Feather and ORC files, or from any pyarrow dataset."""

from collections.abc import Iterable, Sequence
from os.path import commonpath
from pathlib import Path
from typing import Any

import pyarrow as pa

from ...backend import PANDAS, Series
from ...errors import InputError
from ...storage import Place, Url
from .._fields import parse_ids
from .._ids import from_arrow
from .._rows import Rows, check_size
from ._columns import Columns, choose_columns
from ._options import ReadOptions
from ._tables import is_numeric


def dataset_rows(dataset: Any, options: ReadOptions) -> Rows:
    """Read only the chosen columns of the caller's dataset, with its own schema and filter."""
    keys = getattr(getattr(dataset, "partitioning", None), "schema", pa.schema([])).names
    keys = keys if len(keys) < len(dataset.schema) else []
    columns = _choose(dataset.schema, keys, options)
    check_size(rows=dataset.count_rows())
    return columns.rows([*map(from_arrow, dataset.to_table(_chosen_names(columns)).columns)])


def columnar_rows(
    files: Sequence[Place], root: Place | None, file_format: str, options: ReadOptions
) -> Rows:
    """Read files of one format as one table. Folders such as `day=1` below `root` are columns."""
    from pyarrow import dataset, fs

    paths = [file.path if isinstance(file, Url) else str(file.absolute()) for file in files]
    filesystem = files[0].filesystem if isinstance(files[0], Url) else fs.LocalFileSystem()
    base = commonpath([path.rpartition("/")[0] or "/" for path in paths])
    if root is not None:
        base = root.path if isinstance(root, Url) else str(root.absolute())
    parts = list(dataset.dataset(paths, format=file_format, filesystem=filesystem).get_fragments())
    schemas = [part.physical_schema for part in parts]
    # Left alone, Arrow gives all files the columns and types of the first, and reads 007 as 7.
    stored = dict.fromkeys(name for schema in schemas for name in schema.names)
    types = {n: common_type(s.field(n).type for s in schemas if n in s.names) for n in stored}
    folders = (folder for path in paths for folder in path[len(base) :].split("/")[:-1])
    named = dict.fromkeys(folder.partition("=")[0] for folder in folders if "=" in folder)
    keys = {key: pa.string() for key in named if key not in types}
    schema = pa.schema(types | keys)

    columns = _choose(schema, keys, options)
    wanted = _chosen_names(columns)
    for end in "source", "destination":
        _refuse_floats_among_text(columns.names[columns.positions[end]], schema, schemas)
    check_size(rows=(n_rows := sum(part.count_rows() for part in parts)))
    is_plain = all(
        _is_plain(schema, name, types.get(name)) for schema in schemas for name in wanted
    )
    is_local = all(isinstance(file, Path) and "*" not in str(file) for file in files)
    suits_cudf = file_format == "parquet" and is_plain and is_local
    if suits_cudf and (frames := options.frames_for(n_rows)) is not PANDAS:
        read = frames.module.read_parquet
        tables = [read(path, columns=wanted, use_pandas_metadata=False) for path in paths]
        table = frames.module.concat(tables, ignore_index=True)
        return columns.rows([table[name] for name in wanted], callers=PANDAS)
    whole = dataset.dataset(
        paths,
        schema,
        file_format,
        filesystem,
        dataset.partitioning(pa.schema(keys), flavor="hive"),
        partition_base_dir=base,
    )
    table = whole.to_table(wanted)
    return columns.rows([_series(table[name], name in keys) for name in wanted])


def common_type(types: Iterable[pa.DataType]) -> pa.DataType:
    """Return a type that holds the values of all of these, which is text if no other does."""
    plain = {kind.value_type if pa.types.is_dictionary(kind) else kind for kind in types}
    try:
        schemas = [pa.schema({"": kind}) for kind in plain]
        return pa.unify_schemas(schemas, promote_options="permissive").field(0).type
    except (pa.ArrowTypeError, pa.ArrowInvalid):
        return pa.large_string()


def _choose(schema: pa.Schema, keys: Iterable[str], options: ReadOptions) -> Columns:
    fields = [
        field
        for field in schema
        if not field.name.startswith("__index_level_") and field.name != "__null_dask_index__"
    ]
    numeric = [is_numeric(field.type) and field.name not in keys for field in fields]
    return choose_columns([field.name for field in fields], options, numeric.__getitem__)


def _chosen_names(columns: Columns) -> list[str]:
    return [columns.names[at] for at in columns.positions.values()]


def _refuse_floats_among_text(name: str, whole: pa.Schema, parts: Sequence[pa.Schema]) -> None:
    """Arrow would spell them as 1e+10, which is another ID."""
    stored = (part.field(name).type for part in parts if name in part.names)
    if whole.field(name).type == pa.large_string() and any(map(pa.types.is_floating, stored)):
        raise InputError(
            f"the column {name!r} holds floats in some files and text in others; save its IDs as "
            "integers or text"
        )


def _is_plain(schema: pa.Schema, name: str, kind: pa.DataType | None) -> bool:
    """Whether a file has the column in a type that cuDF reads as Arrow does."""
    is_simple = kind is not None and (is_numeric(kind) or kind in (pa.string(), pa.large_string()))
    return is_simple and name in schema.names and schema.field(name).type == kind


def _series(column: pa.ChunkedArray, is_key: bool) -> Series:
    return from_arrow(parse_ids(column)[0] if is_key else column)
