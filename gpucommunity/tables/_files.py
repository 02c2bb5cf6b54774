"""The files that paths stand for: their bytes, formats and Hive keys, and their faults."""

import bz2
import csv
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote

import pyarrow as pa

from ..errors import InputError, UnavailableError
from ..storage import (
    PathLike,
    Place,
    ancestry,
    entries,
    expand,
    is_hidden,
    place_of,
    without_secrets,
)
from ._options import TableOptions
from ._words import fold

_COLUMNAR = {".parquet": "parquet", ".pq": "parquet", ".feather": "ipc", ".arrow": "ipc"}
_NOT_READ = {
    *(".xlsx", ".xls", ".ods", ".tar", ".h5ad", ".npy", ".npz", ".pkl", ".orc", ".avro"),
    *(".dot", ".gv", ".gdf", ".dl", ".lgl", ".adjlist", ".metis", ".dimacs", ".clq", ".leda"),
}
_DECOMPRESSORS: dict[str, Callable[[bytes], bytes]] = {
    ".gz": gzip.decompress,
    ".graphmlz": gzip.decompress,
    ".bz2": bz2.decompress,
    ".xz": lzma.decompress,
    ".zst": lambda data: pa.input_stream(pa.py_buffer(data), "zstd").read(),
}
_DAMAGE = (
    *(OSError, EOFError, ValueError, OverflowError, RecursionError, pa.ArrowException, csv.Error),
    *(lzma.LZMAError, zlib.error, zipfile.BadZipFile),
)
_LOGS = {
    "_delta_log": ("Delta", "deltalake.DeltaTable(path).to_pyarrow_dataset()"),
    ".hoodie": ("Hudi", "the table that a Hudi reader gives"),
    "metadata/*.metadata.json": ("Iceberg", "pyiceberg's table.scan().to_arrow()"),
}
_BYTE_ORDER_MARK = "\ufeff"
_NO_KEY = "__HIVE_DEFAULT_PARTITION__"


class File:
    row_groups: list[int] | None = None
    """Those of a Parquet file to read, if not all."""
    layout: Any = None
    """That of the text file which these lines continue."""

    def __init__(self, place: Place, keys: dict[str, str | None], encoding: str) -> None:
        self.place, self.keys, self._encoding = place, keys, encoding
        self.is_packed = _suffix(place.name) in (".zip", *_DECOMPRESSORS)
        self.opens_in_arrow = not self.is_packed and getattr(place, "is_native", True)

    @cached_property
    def _unpacked(self) -> tuple[bytes, str]:
        data, name = self.place.read_bytes(), self.place.name
        if (suffix := _suffix(name)) == ".zip":
            return _unzip(data)
        if suffix in _DECOMPRESSORS:
            return _DECOMPRESSORS[suffix](data), _suffix(PurePosixPath(name).stem)
        return data, suffix

    @property
    def content(self) -> bytes:
        return self._unpacked[0]

    @property
    def suffix(self) -> str:
        return self._unpacked[1] if self.is_packed else _suffix(self.place.name)

    @property
    def is_read(self) -> bool:
        return self.suffix not in _NOT_READ

    @cached_property
    def text(self) -> bytes:
        """The content as UTF-8."""
        if self._encoding == "utf-8" and self.content.isascii():  # which spares two copies
            return self.content
        # Files that were joined have a mark at the start of each.
        text = self.content.decode(self._encoding).removeprefix(_BYTE_ORDER_MARK)
        return text.replace(f"\n{_BYTE_ORDER_MARK}", "\n").encode()

    @cached_property
    def columnar_format(self) -> str | None:
        if self.suffix in _COLUMNAR or self.suffix in (".csv", ".tsv"):
            return _COLUMNAR.get(self.suffix)
        # Hive and Impala give their files no suffix. A pipe can be read only once.
        is_seekable = self.opens_in_arrow and self.place.is_file()
        with self.place.open("rb") if is_seekable else io.BytesIO(self.content) as stream:
            return "parquet" if stream.read(5) == b"PAR1\x15" else None


def open_files(paths: Sequence[PathLike], options: TableOptions) -> list[File]:
    """Return each file that some paths, folders or patterns stand for, once.

    A folder such as `day=1` is a key if it is below those paths, or if the caller names it.
    """
    files: set[Place] = set()
    with reading(paths[0]):
        for place in (places := [*map(place_of, paths)]):
            if not (found := [file for match in expand(place) for file in _files_at(match)]):
                raise InputError(f"there are no files at {str(place)!r}; check the path")
            files.update(found)
        if len(files) > 1 or files != {*places}:
            _refuse_logged_tables(files)
    shared = set.intersection(*({*ancestry(place.absolute())} for place in places))
    wanted = {fold(name) for name in options.names if name is not None}

    def keys_of(file: Place) -> dict[str, str | None]:
        folders = reversed(ancestry(file.absolute().parent))
        return {
            unquote(key): None if value == _NO_KEY else unquote(value)
            for folder in folders
            for key, mark, value in [folder.name.partition("=")]
            if mark and (folder not in shared or fold(key) in wanted)
        }

    return [File(file, keys_of(file), options.encoding) for file in sorted(files, key=str)]


def _files_at(place: Place) -> Iterator[Place]:
    if place.is_dir():
        yield from (f for e in entries(place) if not is_hidden(e.name) for f in _files_at(e))
    elif not place.name.endswith("_$folder$"):  # EMR's markers
        yield place


def _refuse_logged_tables(files: set[Place]) -> None:
    """Such a table keeps the files of deleted and replaced rows, which only its log tells apart."""
    folders = {file.absolute().parent for file in files}
    for folder in {above for one in folders for above in ancestry(one) if "=" not in above.name}:
        for name, (kind, remedy) in _LOGS.items():
            with suppress(OSError):  # a folder above the input may be closed to us
                if (folder / name.partition("/")[0]).is_dir() and expand(folder / name):
                    raise InputError(
                        f"{str(folder)!r} is a table of {kind}, whose files include deleted and "
                        f"replaced rows; read it through its log, and pass {remedy}"
                    )


@contextmanager
def reading(path: object, among_others: bool = False) -> Iterator[None]:
    """Turn the libraries' and the system's errors into one line that names the file."""
    try:
        yield
    except (MemoryError, UnavailableError):
        raise
    except InputError as error:
        if among_others:
            raise type(error)(f"in {without_secrets(path)!r}, {error}") from None
        raise
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"line {line:,} of {without_secrets(path)!r} is not {error.encoding} text; save the "
            "file as UTF-8, or pass encoding= (--encoding), such as cp1252 or utf-16"
        ) from None
    except _DAMAGE as error:
        reason = getattr(error, "strerror", None) or str(error).partition("\n")[0][:200]
        reason = "No such file or directory" if isinstance(error, FileNotFoundError) else reason
        printable = "".join(filter(str.isprintable, without_secrets(reason))).rstrip(".")
        raise InputError(
            f"cannot read {without_secrets(path)!r}: {printable}; check the path and the file"
        ) from error


def _suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def _unzip(data: bytes) -> tuple[bytes, str]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        files = [name for name in archive.namelist() if not name.endswith("/")]
        names = [name for name in files if not any(map(is_hidden, PurePosixPath(name).parts))]
        if len(names := names or files) != 1:
            raise InputError(f"the archive holds {len(names):,} files; unpack it and pass one")
        return archive.read(names[0]), _suffix(names[0])
