"""Parquet and Feather files, and any pyarrow dataset. Only the chosen columns are loaded."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from ..backend import PANDAS, Frames
from ..storage import arrow_reader
from ._files import File
from ._options import TableOptions
from ._parts import Part, Stored

_INDEX = re.compile(r"__index_level_\d+__|__null_dask_index__")
_CUDF_CODECS = {"UNCOMPRESSED", "SNAPPY", "GZIP", "ZSTD"}  # and not Hadoop's LZ4


class DatasetPart(Part):
    """A dataset, with its own schema and filter, or one fragment of one."""

    def __init__(self, source: Any, schema: pa.Schema, options: TableOptions) -> None:
        self._source, self.n_rows = source, source.count_rows()
        self._fields = [f for f in schema if not (options.of_edges and _INDEX.fullmatch(f.name))]
        # pandas stores its index last or, if that is a range, only its name and bounds.
        index = [] if options.of_edges else (schema.pandas_metadata or {}).get("index_columns", [])
        self._fields.sort(key=lambda field: field.name not in index)
        self._ranges = {}
        for each in (each for each in index if isinstance(each, dict)):
            ids, name = np.arange(each["start"], each["stop"], each["step"]), each["name"] or ""
            if len(ids) == self.n_rows and name not in schema.names and (name or each["start"]):
                self._ranges[name] = pa.chunked_array([ids])
                self._fields.insert(0, pa.field(name, pa.int64()))
        self.names = ["" if _INDEX.fullmatch(f.name) else f.name for f in self._fields]
        keys = getattr(getattr(source, "partitioning", None), "schema", pa.schema([])).names
        self._keys = keys if len(keys) < len(schema) else []

    def holds_numbers(self, at: int) -> bool:
        return _is_numeric(self._fields[at].type) and self.names[at] not in self._keys

    def load(self, positions: Sequence[int], frames: Frames) -> list[Stored]:
        names = [self._fields[at].name for at in positions]
        stored = iter(
            self._source.to_table(columns=[n for n in names if n not in self._ranges]).columns
        )
        return [self._ranges[name] if name in self._ranges else next(stored) for name in names]


class ColumnarFile(DatasetPart):
    def __init__(self, file: File, options: TableOptions) -> None:
        from pyarrow import dataset, fs

        self._is_parquet = file.columnar_format == "parquet"
        make = (dataset.ParquetFileFormat if self._is_parquet else dataset.IpcFileFormat)()
        place, self._path = file.place, None
        if not file.opens_in_arrow:
            fragment = make.make_fragment(arrow_reader(file.content))
        elif isinstance(place, Path):
            self._path = str(place.absolute())
            fragment = make.make_fragment(self._path, fs.LocalFileSystem())
        else:
            fragment = make.make_fragment(place.path, place.filesystem)
        if file.row_groups is not None:
            fragment, self._path = fragment.subset(row_group_ids=file.row_groups), None
        super().__init__(fragment, fragment.physical_schema, options)

    def rows_by_group(self) -> list[int]:
        return [group.num_rows for group in self._source.row_groups]

    def load(self, positions: Sequence[int], frames: Frames) -> list[Stored]:
        fields = [self._fields[at] for at in positions]
        if frames is PANDAS or self._ranges or not self._suits_cudf(fields):
            return super().load(positions, frames)
        table = frames.module.read_parquet(
            self._path,
            columns=[field.name for field in fields],
            use_pandas_metadata=False,
            dataset_kwargs={"partitioning": None},  # else cuDF finds Hive keys by its own rules
        )
        return [table[field.name] for field in fields]

    def _suits_cudf(self, fields: list[pa.Field]) -> bool:
        """Whether cuDF reads these columns as Arrow does. It takes `a[1]` for a pattern."""
        if not self._is_parquet or self._path is None or re.search(r"[*?[]|::", self._path):
            return False
        metadata = self._source.metadata
        groups = map(metadata.row_group, range(min(metadata.num_row_groups, 1)))
        codecs = {g.column(at).compression for g in groups for at in range(g.num_columns)}
        texts = pa.string(), pa.large_string()
        return codecs <= _CUDF_CODECS and all(
            _is_numeric(f.type) or f.type in texts for f in fields
        )


def _is_numeric(kind: pa.DataType) -> bool:
    return pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)
