"""cuDF's readers, with the ways in which they differ from Arrow's."""

import csv
import glob
import io
from pathlib import Path

import pandas as pd
import pyarrow as pa
from call_log import recorded

from ._wrapped import wrap

# Arrow calls LZ4_RAW "LZ4", and has no name here for Hadoop's framing of it.
_CODECS = {"UNCOMPRESSED", "SNAPPY", "GZIP", "BROTLI", "ZSTD", "LZ4", "LZ4_RAW"}


@recorded
def read_csv(filepath_or_buffer, sep, names, usecols, dtype, na_filter):
    """Only for text. A short row is filled with nulls and a long one is cut, without a word."""
    assert (dtype, na_filter) == ("str", False)
    lines = csv.reader(io.TextIOWrapper(filepath_or_buffer, "utf-8"), delimiter=sep)
    rows = [row for row in lines if row]
    if rows and len(rows[0]) != len(names):
        raise SystemExit("cuDF takes the width from the first row, and would write out of bounds")
    rows = [(row + [None] * len(names))[: len(names)] for row in rows]
    return wrap(pd.DataFrame(rows, columns=names).iloc[:, usecols])


@recorded
def read_parquet(filepath_or_buffer, columns, use_pandas_metadata, dataset_kwargs=None):
    from pyarrow.parquet import ParquetFile

    assert not use_pandas_metadata
    if len(paths := glob.glob(str(filepath_or_buffer))) != 1:  # noqa: PTH207 (as fsspec does)
        raise FileNotFoundError(f"{filepath_or_buffer} could not be resolved to one file")
    file = ParquetFile(paths[0])
    for group in file.metadata.to_dict()["row_groups"]:
        if {column["compression"] for column in group["columns"]} - _CODECS:
            raise RuntimeError("CUDF failure: Unsupported compression type")
    table = file.read(columns).replace_schema_metadata()
    # An integer beside a null stays one.
    gapped = {c.type for c in table.columns if c.null_count and pa.types.is_integer(c.type)}
    table = table.to_pandas(types_mapper={kind: pd.ArrowDtype(kind) for kind in gapped}.get)
    if dataset_kwargs is None or dataset_kwargs.get("partitioning") is not None:
        _add_hive_keys(table, Path(paths[0]))
    return wrap(table)


def _add_hive_keys(table, path):
    """Any folder of the path counts, and its value replaces the file's own."""
    for key, value in (part.split("=", 1) for part in path.parent.parts if "=" in part):
        if value == "__HIVE_DEFAULT_PARTITION__":
            raise pa.ArrowInvalid(f"No non-null segments were available for field '{key}'")
        table[key] = int(value) if value.isdigit() else value
