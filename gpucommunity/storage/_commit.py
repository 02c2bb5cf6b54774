"""Putting a set of files in place, so that a kill at any point leaves the old set or the new.

A disk and an object store are treated alike. The files are written under hidden names as a draft,
with the summary last, and a draft with a whole summary is committed. Its files then take their real
names one by one. Should that be cut short, `Commit` still finds them, and the next save finishes.

A save looks for a rival's commit after making its own, and withdraws if there is one. Of two at
once, the later always sees the earlier, so no lock is needed for safety. On a disk there is one
all the same, so that saves wait for each other and need not withdraw.
"""

import os
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from secrets import token_hex
from typing import Any

from ..errors import InputError
from ._encoding import STATE
from ._manifest import SUMMARY, DamagedError, Manifest, checksum
from ._places import Place, Url, content_of, names_in

OUR_MARK = ".gpucommunity-"
_DRAFT = f"{OUR_MARK}pending"
_LOCK = f"{OUR_MARK}lock"

_LARGEST_OBJECT = 5 * 2**30  # that S3 moves in one step
_MOVES_AT_ONCE = 16


@dataclass(frozen=True)
class _Draft:
    """Files whose names share a prefix. Some stores can neither list nor remove a subfolder."""

    folder: Place
    prefix: str

    def __truediv__(self, name: str) -> Place:
        return self.folder / f"{self.prefix}{name.replace('/', '~')}"

    def names(self) -> set[str]:
        start = self / SUMMARY
        prefix = start.name.removesuffix(SUMMARY)
        found = (name for name in names_in(start.parent) if name.startswith(prefix))
        return {name.removeprefix(prefix).replace("~", "/") for name in found}

    def remove(self) -> None:
        """What cannot be removed now does no harm, and the next save tries again."""
        with suppress(OSError):
            for name in sorted(self.names(), key=SUMMARY.__ne__):
                (self / name).unlink()


@dataclass(frozen=True)
class Commit:
    """A save that counts: in its folder, or with some files still in its draft."""

    folder: Place
    manifest: Manifest
    draft: _Draft | None = None

    def read(self, name: str) -> bytes | None:
        content = None if self.draft is None else content_of(self.draft / name)
        return content_of(self.folder / name) if content is None else content

    def wrote(self, name: str) -> bool:
        """Whether a file is still as this save wrote it. Once edited, it is the user's."""
        content = self.read(name) if name in self.manifest.files else None
        return content is not None and checksum(content) == self.manifest.files[name]


def commits(folder: Place, but: _Draft | None = None) -> list[Commit]:
    """Return the folder's own save and those in its drafts, the latest last."""
    found = []
    # The drafts come first, since a summary may be leaving one.
    for draft in _drafts(folder):
        if draft != but and (text := content_of(draft / SUMMARY)):
            with suppress(DamagedError):
                found.append(Commit(folder, Manifest.decode(text, folder), draft))
    if (text := content_of(folder / SUMMARY)) is not None:
        found.insert(0, Commit(folder, Manifest.decode(text, folder)))
    return found


@contextmanager
def own_turn(folder: Place) -> Iterator[None]:
    """Make the folder, and wait for other saves to it where it can be locked."""
    with ExitStack() as held:
        if isinstance(folder, Path):
            from filelock import FileLock

            folder.mkdir(parents=True, exist_ok=True)
            with suppress(OSError):
                held.enter_context(FileLock(folder / _LOCK, fallback_to_soft=False))
                held.callback((folder / _LOCK).unlink, missing_ok=True)
        yield


def commit(folder: Place, files: Iterable[tuple[str, bytes]], found: list[Commit]) -> Manifest:
    """Put `files`, of which the summary is the last, in place of the saves `found` in a folder."""
    expected = [each.manifest for each in found[-1:]]
    draft = _Draft(folder, f"{_DRAFT}-{token_hex(8)}.")

    def refuse_if_overtaken() -> None:
        if [each.manifest for each in commits(folder, but=draft)] != expected:
            raise _overtaken(folder)

    try:
        written = []
        for name, content in files:
            if name == SUMMARY:  # Until now a save may be refused, and must touch nothing.
                for unfinished in found:
                    _finish(unfinished)
                refuse_if_overtaken()
                _sync(folder)
            _write(draft / name, content)
            written.append(name)
        refuse_if_overtaken()
        if not draft.names() >= {*written}:  # a rival saved the same again, and cleared up
            raise _overtaken(folder)
    except BaseException:
        draft.remove()
        raise
    _sync(folder, folder.parent)
    for abandoned in {*_drafts(folder)} - {draft}:
        abandoned.remove()
    _finish(saved := Commit(folder, Manifest.decode(content, folder), draft))
    return saved.manifest


def _overtaken(folder: Place) -> InputError:
    return InputError(
        f"another job is saving to {str(folder)!r}, so this one saved nothing; run it again"
    )


def files_in(folder: Place) -> set[str]:
    """Return the names at the top of a folder, and those in its subfolder of inner state."""
    return names_in(folder) | {f"{STATE}/{name}" for name in names_in(folder / STATE)}


def write_whole(file: Place, content: bytes) -> None:
    """Write a single file, and leave any earlier one whole until the new one is."""
    draft = file.parent / f"{OUR_MARK}draft-{token_hex(8)}"
    try:
        draft.write_bytes(content)
        _move([draft], [file])
    except BaseException:
        with suppress(OSError):
            draft.unlink()
        raise


def _finish(new: Commit) -> None:
    if new.draft is None:
        return
    folder, waiting = new.folder, new.draft.names()
    if (text := content_of(folder / SUMMARY)) is not None:
        old = Commit(folder, Manifest.decode(text, folder))
        for stale in filter(old.wrote, old.manifest.files.keys() - new.manifest.files.keys()):
            (folder / stale).unlink()
    if isinstance(folder, Path):
        has_state = any("/" in name for name in new.manifest.files)
        with suppress(OSError):
            (folder / STATE).mkdir() if has_state else (folder / STATE).rmdir()
    names = sorted(waiting & new.manifest.files.keys())
    _move([new.draft / name for name in names], [folder / name for name in names])
    _sync(folder / STATE, folder)
    # The summary goes last, since the old one says which files are stale.
    _move([new.draft / SUMMARY], [folder / SUMMARY])
    _sync(folder)


def _move(files: list[Any], targets: list[Place]) -> None:
    """In an object store a move is several requests, mostly spent waiting."""
    if all(isinstance(file, Url) and file.is_native for file in files):
        with ThreadPoolExecutor(_MOVES_AT_ONCE) as threads:
            list(threads.map(Url.replace, files, targets))
    else:
        for file, target in zip(files, targets, strict=True):
            file.replace(target)


def _drafts(folder: Place) -> list[_Draft]:
    if isinstance(folder, Url) and folder.scheme in ("http", "https"):  # which need not be listed
        return []
    found = {name[1:].partition(".")[0] for name in names_in(folder) if name.startswith(_DRAFT)}
    # In format 2, the draft was a folder.
    return [_Draft(folder, f".{n}/" if f".{n}" == _DRAFT else f".{n}.") for n in sorted(found)]


def _write(file: Place, content: bytes) -> None:
    if isinstance(file, Url):
        if len(content) > _LARGEST_OBJECT:
            raise InputError(f"{file.name} is over 5 GiB, the limit at a URL; save it locally")
        file.write_bytes(content)
        return
    with file.open("xb") as stream:
        stream.write(content)
        stream.flush()
        os.fsync(stream.fileno())


def _sync(*folders: Place) -> None:
    """Make the names in folders outlast a power cut, on file systems that can."""
    for folder in folders:
        if isinstance(folder, Path):
            with suppress(OSError), ExitStack() as held:
                held.callback(os.close, descriptor := os.open(folder, os.O_RDONLY))
                os.fsync(descriptor)
