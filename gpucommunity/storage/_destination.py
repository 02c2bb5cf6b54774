"""Whether a folder may be written, and which of its files a save replaces."""

import os
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import takewhile
from pathlib import Path
from secrets import token_hex
from typing import Any

from ..errors import InputError
from ._commit import OUR_MARK, Commit, commits, files_in, own_turn, write_whole
from ._encoding import STATE, file_names
from ._manifest import OUR_FILE, SUMMARY
from ._places import PathLike, Place, Url, ancestry, names_in, resolved, would_match
from ._secrets import without_secrets

_FOUND_IN_EMPTY_FOLDERS = {"lost+found", ".DS_Store", ".gitkeep"}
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
    with folder_at(path, "write") as folder:
        incoming, read = file_names(tables, csv, report), [*map(resolved, inputs)]
        for place in read:
            _refuse_inside(place, folder, incoming)
        _try_writing(folder)
        if not folder.exists():
            return
        with own_turn(folder):
            found = replaceable(folder, incoming, kind)
        for name in (name for each in found for name in (*each.manifest.files, SUMMARY)):
            if folder / name in read:
                raise InputError(
                    f"saving to {str(folder)!r} would replace the input {name!r}; "
                    "choose another folder"
                )


def is_unused(path: PathLike) -> bool:
    """Whether a folder exists and holds nothing, not even a save that is yet to move into place."""
    with folder_at(path, "read") as folder:
        return folder.is_dir() and not _visible(names_in(folder)) and not commits(folder)


def sources_in(data: Any) -> list[str]:
    """Return the full names, without secrets, of any paths or URLs that stand for an input."""
    items = data if isinstance(data, list | tuple) else [data]
    paths = takewhile(lambda item: isinstance(item, str | os.PathLike), items)
    return [str(resolved(path)) for path in paths]


def check_output_file(path: PathLike, inputs: Sequence[PathLike]) -> None:
    """Refuse a file that is one of the inputs, or would be read with one."""
    with _errors_named(path, "write", "file"):
        _refuse_sources(resolved(path), sources_in(inputs))


def save_file(path: PathLike, content: bytes, sources: Iterable[str]) -> None:
    """Write a file, all or nothing, unless it is among what `sources_in` gave."""
    with _errors_named(path, "write", "file"):
        _refuse_sources(file := resolved(path), sources)
        write_whole(file, content)


def _refuse_sources(file: Place, sources: Iterable[str]) -> None:
    # By name alone: without its secrets, a URL may not lead to the same server.
    for source in sources:
        if any(would_match(Path(source), place) for place in ancestry(Path(str(file)))):
            raise _inside(file, source)


def _refuse_inside(read: Place, folder: Place, incoming: set[str]) -> None:
    written = [folder / name for name in incoming if folder / name != read]
    if any(would_match(read, place) for place in (*written, *ancestry(folder))):
        raise _inside(folder, read)


def _inside(written: Place, read: Place | str) -> InputError:
    return InputError(
        f"{str(written)!r} is at or inside the input {str(read)!r}, which it would replace or "
        "be read with; choose a place outside it"
    )


def _try_writing(folder: Place) -> None:
    """Only a trial sees every obstacle: permissions, a read-only mount, a file in the way."""
    if isinstance(folder, Url):
        (trial := folder / f"{OUR_MARK}trial-{token_hex(8)}").write_bytes(b"")
        trial.unlink()
    else:
        nearest = next(place for place in (folder, *folder.parents) if os.path.lexists(place))
        tempfile.TemporaryFile(dir=nearest).close()


@contextmanager
def folder_at(path: PathLike, verb: str) -> Iterator[Place]:
    """Yield the folder that a path leads to, and report the system's errors under its name."""
    if not isinstance(path, str | os.PathLike) or not str(path) or "\0" in str(path):
        raise InputError(f"the folder is {without_secrets(repr(path))}; pass a path")
    with _errors_named(path, verb, "folder"):
        yield resolved(path)


@contextmanager
def _errors_named(path: PathLike, verb: str, noun: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        reason = without_secrets(error.strerror or error).partition("\n")[0]
        raise InputError(
            f"cannot {verb} the {noun} {without_secrets(path)!r}: {reason}; "
            f"mend that, or choose another {noun}"
        ) from None


def replaceable(folder: Place, incoming: set[str], kind: str | None) -> list[Commit]:
    """Return the saves in a folder, or refuse if replacing them would harm any other file."""
    for name in incoming:
        if not OUR_FILE.fullmatch(name):
            raise InputError(f"cannot save a table as {name!r}; use letters, digits, - and _")
    found, present = commits(folder), _visible(files_in(folder))
    if present and not found:
        raise InputError(
            f"{str(folder)!r} holds files that gpucommunity did not write, such as "
            f"{min(present)!r}; choose a new or empty folder"
        )
    held = found[-1].manifest.kind if found else None
    if held in _CHAINED_KINDS and kind not in (None, held):
        raise InputError(
            f"{str(folder)!r} holds a result of {held!r}, whose community numbers the "
            f"next run continues, and one of {kind!r} would end that; choose another folder"
        )
    settled = [Commit(folder, each.manifest) for each in found]
    theirs = {name for name in incoming & present if not any(s.wrote(name) for s in settled)}
    if STATE in present and (folder / STATE).is_file() and any("/" in name for name in incoming):
        theirs.add(STATE)
    if theirs:
        raise InputError(
            f"{min(theirs)!r} in {str(folder)!r} was added or changed since gpucommunity "
            "wrote there, and would be lost; move it away, or choose another folder"
        )
    return found


def _visible(names: set[str]) -> set[str]:
    return {name for name in names if not name.startswith(OUR_MARK)} - _FOUND_IN_EMPTY_FOLDERS
