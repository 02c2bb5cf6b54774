"""Saving and loading a folder of Parquet tables with one summary.json."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import pyarrow as pa

from ..backend import Frame
from ..errors import InputError
from ._basis import Basis
from ._commit import Commit, commit, commits, own_turn
from ._destination import folder_at, replaceable
from ._encoding import REPORT, STATE, decode_table, encode_tables, file_names
from ._first_format import first_fault
from ._manifest import FORMAT_VERSION, SUMMARY, DamagedError, Manifest, checksum, damaged
from ._places import PathLike, Place


@dataclass(frozen=True, eq=False)
class Saved:
    """What a folder holds. The tables are pandas frames, inner state among them."""

    kind: str
    tables: dict[str, Frame]
    summary: dict[str, Any]
    folder: Place
    version: int = FORMAT_VERSION
    basis: Basis = field(default_factory=Basis)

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
    basis: Basis | None = None,
    overwrite: bool = False,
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
        pandas or cuDF frames. Their indexes are not saved. One named "state/NAME" is inner state,
        which goes to a subfolder and is loaded as NAME.
    summary
        Plain or NumPy values. The keys `format`, `format_version`, `kind`, `files` and `checksum`
        are taken.
    csv
        Also write NAME.csv for spreadsheets, with an apostrophe before formula-like text.
    report
        The content of report.html.
    basis
        The result's, which learns of this save. With it, another job's work is not replaced
        unless `overwrite` is set.

    Examples
    --------
    >>> import pandas, tempfile
    >>> with tempfile.TemporaryDirectory() as path:
    ...     save_folder(path, "louvain", {"vertices": pandas.DataFrame({"vertex": ["007"]})}, {})
    ...     load_folder(path).tables["vertices"].vertex.tolist()
    ['007']
    """
    with folder_at(path, "write") as folder, own_turn(folder):
        found = replaceable(folder, file_names(tables, csv, report is not None), kind)

        def files() -> Iterator[tuple[str, bytes]]:
            checksums = {}
            page = [] if report is None else [(REPORT, report.encode())]
            for name, content in chain(encode_tables(tables, csv), page):
                checksums[name] = checksum(content)
                yield name, content
            text = Manifest(kind, summary, checksums).encode()
            if basis and found and not overwrite:
                basis.check(folder, found[-1].manifest, Manifest.decode(text, folder))
            yield SUMMARY, text

        saved = commit(folder, files(), found)
    if basis:
        basis.own[str(folder)] = saved.revision


def load_folder(path: PathLike, kind: str | None = None) -> Saved:
    """Read a saved folder, refusing one that is damaged, newer, or not of the given kind."""
    with folder_at(path, "read") as folder:
        # A load takes no lock, so a fault counts only if no save came in between.
        found = commits(folder)
        while found:
            try:
                return _read(found[-1], kind)
            except DamagedError:
                if found == (found := commits(folder)):
                    raise
        cause = f"it has no {SUMMARY}" if folder.exists() else "No such file or directory"
    raise InputError(
        f"{str(folder)!r} is not a gpucommunity folder: {cause}; "
        "name a folder that gpucommunity wrote"
    )


def _read(latest: Commit, kind: str | None) -> Saved:
    folder, manifest = latest.folder, latest.manifest
    if kind not in (None, manifest.kind):
        raise InputError(
            f"{str(folder)!r} holds a result of {manifest.kind!r}; name one of {kind!r}"
        )
    if manifest.version == 1 and (fault := first_fault(manifest.kind, dict(manifest.summary))):
        raise damaged(folder, f"{SUMMARY} {fault}")
    tables = {}
    for name in (name for name in manifest.files if name.endswith(".parquet")):
        if (content := latest.read(name)) is None:
            raise damaged(folder, f"{name} is missing")
        if checksum(content) != manifest.files[name]:
            raise damaged(folder, f"{name} has changed since it was saved")
        try:
            tables[name.removeprefix(f"{STATE}/").removesuffix(".parquet")] = decode_table(content)
        except pa.ArrowInvalid:
            raise damaged(folder, f"{name} is not a Parquet file") from None
    basis = Basis.of(folder, manifest.revision)
    return Saved(manifest.kind, tables, dict(manifest.summary), folder, manifest.version, basis)
