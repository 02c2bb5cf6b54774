"""Saving and loading a folder of Parquet tables with one summary.json."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa

from ..backend import Frame
from ..errors import InputError
from ._commit import commit, locate, own_turn, pending_names
from ._destination import folder_at, replaced_files
from ._encoding import REPORT, decode_table, encode_tables, file_names
from ._first_format import first_fault
from ._manifest import FORMAT_VERSION, SUMMARY, DamagedError, Manifest, checksum, damaged
from ._places import PathLike, Place


@dataclass(frozen=True, eq=False)
class Saved:
    """What a folder holds. The tables are pandas frames."""

    kind: str
    tables: dict[str, Frame]
    summary: dict[str, Any]
    folder: Place
    version: int = FORMAT_VERSION

    @contextmanager
    def trusting(self) -> Iterator[None]:
        """Call the folder damaged if its summary fails a reader. Version 1 gave it no checksum."""
        try:
            yield
        except DamagedError:
            raise
        except KeyError as error:
            raise damaged(self.folder, f"{SUMMARY} lacks {error.args[0]!r}") from error
        except (ArithmeticError, AttributeError, IndexError, TypeError, ValueError) as error:
            raise damaged(self.folder, f"{SUMMARY} holds a value that cannot be used") from error

    def __repr__(self) -> str:
        return f"<Saved {self.kind} with the tables {', '.join(self.tables)}>"


def save_folder(
    path: PathLike,
    kind: str,
    tables: Mapping[str, Frame],
    summary: Mapping[str, Any],
    *,
    csv: bool = False,
    report: str | None = None,
) -> None:
    """Write each table as NAME.parquet and the summary as summary.json, all or nothing.

    Parameters
    ----------
    path
        A new folder, an empty one, or one saved before, as a path or URL. Files that the user
        added to it stay.
    kind
        What the folder holds, such as "detect" or "louvain".
    tables
        pandas or cuDF frames. Their indexes are not saved.
    summary
        Plain or NumPy values. The keys `format`, `format_version`, `kind`, `files` and `checksum`
        are taken.
    csv
        Also write NAME.csv for spreadsheets, with an apostrophe before formula-like text.
    report
        The content of report.html.

    Examples
    --------
    >>> import pandas, tempfile
    >>> with tempfile.TemporaryDirectory() as path:
    ...     save_folder(path, "louvain", {"vertices": pandas.DataFrame({"vertex": ["007"]})}, {})
    ...     load_folder(path).tables["vertices"].vertex.tolist()
    ['007']
    """

    def files() -> Iterator[tuple[str, bytes]]:
        checksums = {}
        page = [] if report is None else [(REPORT, report.encode())]
        for name, content in chain(encode_tables(tables, csv), page):
            checksums[name] = checksum(content)
            yield name, content
        yield SUMMARY, Manifest(kind, summary, checksums).encode()

    with folder_at(path, "write") as folder:
        if isinstance(folder, Path):
            folder.parent.mkdir(parents=True, exist_ok=True)
        with own_turn(folder):
            incoming = file_names(tables, csv, report is not None)
            commit(folder, files(), replaced_files(folder, incoming, kind))


def load_folder(path: PathLike, kind: str | None = None) -> Saved:
    """Read a saved folder, refusing one that is damaged, newer, or not of the given kind."""
    with folder_at(path, "read") as folder:
        # A load takes no lock, so a fault counts only if no save came in between.
        failed_with: list[bytes | None] = []
        while True:
            content_of = partial(_content, folder, pending_names(folder))
            summary = content_of(SUMMARY)
            try:
                return _read(folder, summary, content_of, kind)
            except InputError:
                if failed_with == [summary]:
                    raise
                failed_with = [summary]


def _read(
    folder: Place,
    summary: bytes | None,
    content_of: Callable[[str], bytes | None],
    kind: str | None,
) -> Saved:
    if summary is None:
        cause = f"it has no {SUMMARY}" if folder.exists() else "No such file or directory"
        raise InputError(
            f"{str(folder)!r} is not a gpucommunity folder: {cause}; "
            "name a folder that gpucommunity wrote"
        )
    manifest = Manifest.decode(summary, folder)
    if kind not in (None, manifest.kind):
        raise InputError(
            f"{str(folder)!r} holds a result of {manifest.kind!r}; name one of {kind!r}"
        )
    if manifest.version == 1 and (fault := first_fault(manifest.kind, dict(manifest.summary))):
        raise damaged(folder, f"{SUMMARY} {fault}")
    tables = {}
    for name in (name for name in manifest.files if name.endswith(".parquet")):
        if (content := content_of(name)) is None:
            raise damaged(folder, f"{name} is missing")
        if checksum(content) != manifest.files[name]:
            raise damaged(folder, f"{name} has changed since it was saved")
        try:
            tables[name.removesuffix(".parquet")] = decode_table(content)
        except pa.ArrowInvalid:
            raise damaged(folder, f"{name} is not a Parquet file") from None
    return Saved(manifest.kind, tables, dict(manifest.summary), folder, manifest.version)


def _content(folder: Place, pending: set[str], name: str) -> bytes | None:
    for file in locate(folder, name, pending), folder / name:  # a save may be moving it up
        with suppress(FileNotFoundError, NotADirectoryError):
            return file.read_bytes()
    return None
