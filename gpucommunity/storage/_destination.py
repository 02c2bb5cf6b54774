"""Whether a folder may be written, and which of its files a save replaces."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import InputError
from ._commit import DRAFT, LOCK, PENDING, locate, own_turn, pending_names
from ._encoding import file_names
from ._manifest import OUR_FILE, SUMMARY, Manifest
from ._places import (
    PathLike,
    Place,
    Url,
    ancestry,
    names_in,
    place_of,
    without_secrets,
    would_match,
)

_FOUND_IN_EMPTY_FOLDERS = {DRAFT, LOCK, PENDING, "lost+found", ".DS_Store", ".gitkeep"}
_CHAINED_KINDS = {"detect", "track"}
"""The next run takes its community numbers from such a folder."""


def check_destination(
    path: PathLike,
    tables: Iterable[str] = (),
    *,
    kind: str | None = None,
    csv: bool = False,
    report: bool = False,
    inputs: Iterable[PathLike] = (),
) -> None:
    """Refuse, before the work starts, a folder that `save_folder` would refuse after it.

    Parameters
    ----------
    tables, kind, csv, report
        The names of the tables to come, their kind, and whether they have CSV copies and a report.
    inputs
        Files, folders and patterns that the work reads, and which the save must leave as they are.
    """
    with folder_at(path, "write") as folder, own_turn(folder):
        incoming = file_names(tables, csv, report)
        read = [*map(_resolved, inputs)]
        for place in read:
            _refuse_inside(place, folder, incoming)
        replaced = replaced_files(folder, incoming, kind)
        for file in read:
            if file.parent == folder and file.name in replaced:
                raise InputError(
                    f"saving to {str(folder)!r} would replace the input {file.name!r}; "
                    "choose another folder"
                )
        _try_writing(folder)


def is_unused(path: PathLike) -> bool:
    """Whether a folder exists and holds nothing, not even a save that is yet to move into place."""
    with folder_at(path, "read") as folder:
        is_empty = folder.is_dir() and names_in(folder) <= _FOUND_IN_EMPTY_FOLDERS
        return is_empty and not pending_names(folder)


def check_output_file(path: PathLike, inputs: Iterable[PathLike]) -> None:
    """Refuse a file that is one of the inputs, or would be read with one."""
    for read in inputs:
        _refuse_inside(_resolved(read), _resolved(path), set())


def _refuse_inside(read: Place, folder: Place, incoming: set[str]) -> None:
    written = [folder / name for name in incoming if folder / name != read]
    if any(would_match(read, place) for place in (*written, *ancestry(folder))):
        raise InputError(
            f"{str(folder)!r} is inside the input {str(read)!r}, so the next run would read the "
            "result as edges; choose a place outside it"
        )


def _try_writing(folder: Place) -> None:
    """Only a trial sees every obstacle: permissions, a read-only mount, a file in the way."""
    if isinstance(folder, Url):
        (folder / LOCK).write_bytes(b"")
        (folder / LOCK).unlink()
    else:
        nearest = next(place for place in (folder, *folder.parents) if place.exists())
        tempfile.TemporaryFile(dir=nearest).close()


@contextmanager
def folder_at(path: PathLike, verb: str) -> Iterator[Place]:
    """Yield the folder that a path leads to, and report the system's errors under its name."""
    if not isinstance(path, str | os.PathLike) or not str(path) or "\0" in str(path):
        raise InputError(f"the folder is {path!r}; pass a path")
    try:
        yield _resolved(path)
    except OSError as error:
        reason = without_secrets(error.strerror or error).partition("\n")[0]
        raise InputError(
            f"cannot {verb} the folder {without_secrets(path)!r}: {reason}; "
            "mend that, or choose another folder"
        ) from error


def _resolved(path: PathLike) -> Place:
    """Unlike pathlib's `resolve`, this accepts a loop of links."""
    place = place_of(path)
    return place if isinstance(place, Url) else Path(os.path.realpath(place))


def replaced_files(folder: Place, incoming: set[str], kind: str | None) -> set[str]:
    """Return the names of our files in a folder, or refuse if a save would harm any other."""
    for name in incoming:
        if not OUR_FILE.fullmatch(name):
            raise InputError(f"cannot save a table as {name!r}; use letters, digits, - and _")
    names = names_in(folder)
    present, pending = (
        names - _FOUND_IN_EMPTY_FOLDERS,
        pending_names(folder) if PENDING in names else set(),
    )
    if SUMMARY not in present | pending:
        if present:
            raise InputError(
                f"{str(folder)!r} holds files that gpucommunity did not write, such as "
                f"{min(present)!r}; choose a new or empty folder"
            )
        return set()
    manifest = Manifest.decode(locate(folder, SUMMARY, pending).read_bytes(), folder)
    if manifest.kind in _CHAINED_KINDS and kind not in (None, manifest.kind):
        raise InputError(
            f"{str(folder)!r} holds a result of {manifest.kind!r}, whose community numbers the "
            f"next run continues, and one of {kind!r} would end that; choose another folder"
        )
    ours = {name for name in manifest.files if manifest.wrote(locate(folder, name, pending))}
    if pending and SUMMARY in present:
        earlier = Manifest.decode((folder / SUMMARY).read_bytes(), folder)
        ours |= {name for name in earlier.files if earlier.wrote(folder / name)}
    if in_the_way := (incoming & present) - ours:
        raise InputError(
            f"{min(in_the_way)!r} in {str(folder)!r} was added or changed since gpucommunity "
            "wrote there, and would be lost; move it away, or choose another folder"
        )
    return ours | {SUMMARY}
