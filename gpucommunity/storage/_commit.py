"""Putting a set of files in place, so that a kill at any point leaves the old set or the new.

The files are written to a draft folder, and one rename commits them:

- A new folder is the draft under its final name.
- A folder that holds only our files changes places with the draft.
- Any other (a mount point, the current folder, one with the user's files, one on a file system
  that cannot swap) stays where it is. The draft becomes its `PENDING` folder, whose files then
  move up one by one. Should that be cut short, `locate` still finds them and `settle` finishes.

An object store renames no folder, but a single object appears whole or not at all. There the files
are written straight to `PENDING`, and the summary's arrival beside them commits them.
"""

import os
import shutil
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from ..errors import InputError
from ._manifest import SUMMARY, Manifest
from ._places import Place, Url, names_in
from ._system import exchange, locked, sync, write_durably

DRAFT = ".gpucommunity-draft"
PENDING = ".gpucommunity-pending"
LOCK = ".gpucommunity-lock"

_LARGEST_OBJECT = 5 * 2**30  # that S3 moves in one step


@contextmanager
def own_turn(folder: Place) -> Iterator[None]:
    """Wait for our other saves to this folder, and for nobody else. URLs have no locks."""
    with ExitStack() as held:
        if isinstance(folder, Path):
            # The first stands for a folder that is absent or being swapped; the second is what two
            # containers with one volume have in common.
            held.enter_context(locked(_beside(folder, LOCK)))
            held.enter_context(locked(folder / LOCK))
        yield


def commit(folder: Place, files: Iterable[tuple[str, bytes]], replaced: set[str]) -> None:
    """Make `files` the content of a folder, in place of the files named in `replaced`."""
    settle(folder)
    if isinstance(folder, Url):
        _commit_objects(folder, files)
    else:
        _commit_draft(folder, files, replaced)


def _commit_objects(folder: Url, files: Iterable[tuple[str, bytes]]) -> None:
    for name, content in files:
        if len(content) > _LARGEST_OBJECT:
            raise InputError(f"{name} is over 5 GiB, the limit at a URL; save to a local folder")
        # An interrupted write can leave a short object, which the summary must never be.
        (folder / PENDING / (DRAFT if name == SUMMARY else name)).write_bytes(content)
    (folder / PENDING / DRAFT).replace(folder / PENDING / SUMMARY)
    settle(folder)


def _commit_draft(folder: Path, files: Iterable[tuple[str, bytes]], replaced: set[str]) -> None:
    is_new = not folder.exists()
    draft = _beside(folder) if is_new else folder / DRAFT
    try:
        draft.mkdir()
        for name, content in files:
            write_durably(draft / name, content)
        sync(draft)
        if is_new:
            draft.rename(folder)
        elif not (_can_move(folder, replaced) and _swap(draft, folder)):
            draft.rename(folder / PENDING)
            sync(folder)
        sync(folder.parent)
        settle(folder)
    except BaseException:
        settle(folder)
        raise


def pending_names(folder: Place) -> set[str]:
    """Return the files of a committed save that have yet to move up from `PENDING`."""
    names = names_in(folder / PENDING)
    return names if SUMMARY in names else set()


def locate(folder: Place, name: str, pending: set[str]) -> Place:
    """Return where the latest committed version of a file is."""
    return folder / PENDING / name if name in pending else folder / name


def settle(folder: Place) -> None:
    """Finish a save that was committed, and clear away one that was not."""
    if isinstance(folder, Path):
        for draft in (folder / DRAFT, _beside(folder)):
            shutil.rmtree(draft, ignore_errors=True)
    pending = folder / PENDING
    if waiting := pending_names(folder):
        new = Manifest.decode((pending / SUMMARY).read_bytes(), folder)
        if (folder / SUMMARY).exists():
            old = Manifest.decode((folder / SUMMARY).read_bytes(), folder)
            for name in old.files.keys() - new.files.keys():
                if old.wrote(folder / name):
                    (folder / name).unlink()
        # The summary goes last, since the old one says which files are stale.
        for name in [*new.files, SUMMARY]:
            if name in waiting:
                (pending / name).replace(folder / name)  # type: ignore[arg-type]
        if isinstance(folder, Path):
            sync(folder)
    if pending.exists():
        pending.rmdir()


def _beside(folder: Path, kind: str = DRAFT) -> Path:
    return folder.parent / f"{kind}-{zlib.crc32(os.fsencode(folder.name)):08x}"


def _can_move(folder: Path, replaced: set[str]) -> bool:
    """Whether a twin could take a folder's place without anyone losing by it."""
    old, new = folder.stat(), (folder / DRAFT).stat()
    return (
        (old.st_uid, old.st_gid) == (new.st_uid, new.st_gid)
        and not folder.samefile(os.curdir)
        and {entry.name for entry in folder.iterdir()} - {LOCK} == replaced | {DRAFT}
    )


def _swap(draft: Path, folder: Path) -> bool:
    twin = _beside(folder)
    try:
        shutil.copystat(folder, draft)
        draft.rename(twin)
    except OSError:  # a mount point, or a parent that is not ours to write in
        return False
    if exchange(twin, folder):
        return True
    twin.rename(draft)
    return False
