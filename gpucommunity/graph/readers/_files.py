"""Rows from files, each by the reader of its format."""

import bz2
import csv
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

import pyarrow as pa

from ...backend import PANDAS, Series
from ...errors import EmptyInputError, InputError, UnavailableError
from ...storage import PathLike, Place, Url, arrow_reader, place_of, without_secrets
from .._ids import frames_of, from_arrow
from .._report import ReadReport, listing
from .._rows import Rows, check_size
from .._words import fold
from . import _graph_files
from ._datasets import columnar_rows, common_type, dataset_rows
from ._finding import find_files
from ._graphs import Network, network_rows
from ._json import json_rows
from ._matrices import matrix_rows
from ._options import ReadOptions
from ._text import text_rows

_COLUMNAR = {".parquet": "parquet", ".pq": "parquet", ".feather": "ipc", ".arrow": "ipc"}
_NOT_READ = {
    *(".xlsx", ".xls", ".ods", ".tar", ".h5ad", ".npy", ".npz", ".pkl", ".orc", ".avro"),
    *(".dot", ".gv", ".gdf", ".dl", ".lgl", ".adjlist", ".metis", ".dimacs", ".clq", ".leda"),
}
_DAMAGE = (
    OSError,
    EOFError,
    ValueError,
    OverflowError,
    RecursionError,
    pa.ArrowException,
    csv.Error,
)
_DAMAGED_ARCHIVE = (lzma.LZMAError, zlib.error, zipfile.BadZipFile)
_BYTE_ORDER_MARK = "\ufeff"


def file_rows(paths: Sequence[PathLike], options: ReadOptions) -> Rows:
    with reading(paths[0], options.encoding):
        places = [*map(place_of, paths)]
        files = find_files(places)
        root = places[0] if len(places) == 1 and places[0].is_dir() else None
        if file_format := columnar_format(files):
            return columnar_rows(files, root, file_format, options)
    if len(files) == 1:
        with reading(files[0], options.encoding):
            return _rows_of_file(files[0], options)
    parts: dict[str, Rows] = {}
    for file in files:
        # Spark and the like leave an empty file for an empty partition.
        with suppress(EmptyInputError), reading(file, options.encoding, among_others=True):
            rows = parts[str(file)] = _rows_of_file(file, options)
            options = replace(options, like=options.like or ReadReport(rows=0, **rows.facts))
    return _joined(parts)


@contextmanager
def reading(path: object, encoding: str, among_others: bool = False) -> Iterator[None]:
    """Turn the libraries' and the system's errors into one line that names the file."""
    name = without_secrets(path)
    try:
        yield
    except (MemoryError, UnavailableError):
        raise
    except InputError as error:
        if among_others:
            raise type(error)(f"in {name!r}, {error}") from None
        raise
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"line {line:,} of {name!r} is not {encoding} text; save the file as "
            "UTF-8, or pass encoding= (--encoding), such as cp1252 or utf-16"
        ) from None
    except _DAMAGE + _DAMAGED_ARCHIVE as error:
        reason = getattr(error, "strerror", None) or str(error).partition("\n")[0][:200]
        reason = "No such file or directory" if isinstance(error, FileNotFoundError) else reason
        printable = "".join(filter(str.isprintable, without_secrets(reason))).rstrip(".")
        raise InputError(
            f"cannot read {name!r}: {printable}; check the path and the file"
        ) from error


def columnar_format(files: Sequence[Place]) -> str | None:
    """Return the format of files that Arrow can open itself, to load only some columns."""
    if any(isinstance(file, Url) and not file.is_native for file in files):
        return None
    formats = {_COLUMNAR.get(_suffix(file.name)) for file in files}
    if len({getattr(file, "scheme", None) for file in files}) > 1 or len(formats) > 1:
        return None
    if formats == {None} and files[0].is_file():  # Hive and Impala give their files no suffix
        with files[0].open("rb") as stream:
            return "parquet" if stream.read(5) == b"PAR1\x15" else None
    return formats.pop() if files[0].exists() else None


def content_of(file: Place) -> tuple[bytes, str]:
    """Return a file's bytes once they are unpacked, and the suffix of their format."""
    data, name = file.read_bytes(), file.name
    if (suffix := _suffix(name)) == ".zip":
        return _unzip(data)
    if suffix in _DECOMPRESSORS:
        return _DECOMPRESSORS[suffix](data), _suffix(PurePosixPath(name).stem)
    return data, suffix


def as_utf8(data: bytes, encoding: str) -> bytes:
    if encoding == "utf-8" and data.isascii():  # which spares two copies
        return data
    # Files that were joined have a mark at the start of each.
    text = data.decode(encoding).removeprefix(_BYTE_ORDER_MARK)
    return text.replace(f"\n{_BYTE_ORDER_MARK}", "\n").encode()


def columnar_content(data: bytes, suffix: str) -> Any:
    """Return a Parquet or Feather file's bytes as a pyarrow dataset, and None for any other's."""
    if suffix not in _COLUMNAR and not (data.startswith(b"PAR1") and data.endswith(b"PAR1")):
        return None
    from pyarrow import dataset

    is_ipc = _COLUMNAR.get(suffix) == "ipc"
    file_format = dataset.IpcFileFormat() if is_ipc else dataset.ParquetFileFormat()
    part = file_format.make_fragment(arrow_reader(data))
    return dataset.FileSystemDataset([part], part.physical_schema, file_format)


def _rows_of_file(file: Place, options: ReadOptions) -> Rows:
    data, suffix = content_of(file)
    if suffix in _NOT_READ:
        raise InputError(f"{suffix} files are not read; save {file.name!r} as CSV or GraphML")
    if (dataset := columnar_content(data, suffix)) is not None:
        return dataset_rows(dataset, options)
    if suffix == ".gexf" or (data.startswith(b"<") and b"<gexf" in data[:1000]):
        return _graph_file_rows(_graph_files.gexf_network, data, options)
    if suffix == ".graphml" or data.startswith((b"<?xml", b"<graphml")):
        return _graph_file_rows(_graph_files.graphml_network, data, options)
    data = as_utf8(data, options.encoding)
    if suffix == ".gml":
        return _graph_file_rows(_graph_files.gml_network, data.decode(), options)
    if suffix == ".sif":
        return _graph_file_rows(_graph_files.sif_network, data.decode(), options)
    if re.match(rb"(?i)\s*+(%.*+\s*+)*+\*(vertices|network)\s", data):
        return _graph_file_rows(_graph_files.pajek_network, data.decode(), options)
    if suffix == ".mtx" or data.startswith(b"%%MatrixMarket"):
        return _matrix_market_rows(data, options)
    if suffix in (".json", ".jsonl", ".ndjson") or re.match(rb'[\s\[]*\{\s*"', data):
        return replace(json_rows(data, options), first_row=1)
    return text_rows(data, options)


def _suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def _unzip(data: bytes) -> tuple[bytes, str]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        names = [n for n in archive.namelist() if not n.endswith("/") and "__MACOSX" not in n]
        if len(names) != 1:
            raise InputError(f"the archive holds {len(names):,} files; unpack it and pass one")
        return archive.read(names[0]), _suffix(names[0])


_DECOMPRESSORS: dict[str, Callable[[bytes], bytes]] = {
    ".gz": gzip.decompress,
    ".graphmlz": gzip.decompress,
    ".bz2": bz2.decompress,
    ".xz": lzma.decompress,
    ".zst": lambda data: pa.input_stream(pa.py_buffer(data), "zstd").read(),
}


def _matrix_market_rows(data: bytes, options: ReadOptions) -> Rows:
    import scipy.io
    import scipy.sparse

    *shape, n_entries = scipy.io.mminfo(io.BytesIO(data))[:3]
    check_size(rows=n_entries, vertices=max(shape))
    # SciPy cuts a number short at what it does not expect, and crashes without a last line break.
    data = re.sub(rb"\A(.*) integer ", rb"\1 real ", data) + b"\n"
    entries = re.sub(rb"\A(\s*%.*)*", b"", data)
    if stray := entries.lower().translate(None, b"0123456789.+-einfa \t\r\n"):
        raise InputError(f"the matrix holds {chr(stray[0])!r}; write its numbers as in 2.5 or 1e3")
    return matrix_rows(scipy.sparse.coo_array(scipy.io.mmread(io.BytesIO(data))), options)


def _graph_file_rows(parse: Callable[[Any], Network], content: Any, options: ReadOptions) -> Rows:
    import networkx

    try:
        network = parse(content)
    except (
        networkx.NetworkXException,
        SyntaxError,
        LookupError,
        TypeError,
        AttributeError,
    ) as error:
        raise ValueError(error) from error
    return network_rows(network, options)


def _joined(parts: dict[str, Rows]) -> Rows:
    if not parts:
        raise EmptyInputError("the files have no rows; check how they were written")
    (first_name, first), *_ = parts.items()
    for name, rows in parts.items():
        if rows.vertices is not None:
            raise InputError(f"{name!r} holds a whole graph and not a table; read it alone")
        ours, theirs = ([*r.facts["columns"].values()] for r in (first, rows))
        if rows.sides != first.sides or not _are_alike(ours, theirs):
            raise InputError(
                f"{first_name!r} has the columns {listing(ours)} and {name!r} has "
                f"{listing(theirs)}; give all the files the same columns, or leave one out"
            )
    check_size(rows=sum(len(rows.source) for rows in parts.values()))
    roles = [
        r for r in ("source", "destination", "weight", "time") if getattr(first, r) is not None
    ]
    skipped = sum(rows.facts.get("skipped_lines", 0) for rows in parts.values())
    unused = dict.fromkeys(n for rows in parts.values() for n in rows.facts["unused_columns"])
    columns = {
        role: _end_to_end([getattr(rows, role) for rows in parts.values()]) for role in roles
    }
    return replace(
        first,
        **columns,
        files=[(name, len(rows.source)) for name, rows in parts.items()],
        facts={**first.facts, "skipped_lines": skipped, "unused_columns": [*unused]},
    )


def _are_alike(ours: list[str], theirs: list[str]) -> bool:
    """A file of vertices beside those of edges has other names. One without a header has none."""
    return len(ours) == len(theirs) and all(
        fold(one) == fold(other) or one.isdecimal() or other.isdecimal()
        for one, other in zip(ours, theirs, strict=True)
    )


def _end_to_end(columns: list[Series]) -> Series:
    if len({(type(column), str(column.dtype)) for column in columns}) == 1:
        return frames_of(columns[0]).module.concat(columns, ignore_index=True)
    arrays = [pa.table({"": PANDAS.adopt(column)})[""] for column in columns if len(column)]
    kind = common_type(array.type for array in arrays)
    return from_arrow(pa.chunked_array([c for a in arrays for c in a.cast(kind).chunks], kind))
