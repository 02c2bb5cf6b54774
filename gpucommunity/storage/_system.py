"""The file-system calls that the standard library lacks."""

import ctypes
import fcntl
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

_AT_FDCWD = -100
_RENAME_EXCHANGE = 2
_LOCK_FLAGS = os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW


def exchange(first: Path, second: Path) -> bool:
    """Swap two folders in one step, and return whether the system could."""
    rename = getattr(ctypes.CDLL(None), "renameat2", None)
    arguments = _AT_FDCWD, bytes(first), _AT_FDCWD, bytes(second), _RENAME_EXCHANGE
    return rename is not None and rename(*arguments) == 0


def write_durably(file: Path, content: bytes) -> None:
    with file.open("xb") as stream:
        stream.write(content)
        stream.flush()
        os.fsync(stream.fileno())


def sync(folder: Path) -> None:
    """Make a folder's names outlast a power cut, on file systems that can."""
    with suppress(OSError), _opened(folder) as descriptor:
        os.fsync(descriptor)


@contextmanager
def locked(file: Path) -> Iterator[None]:
    """Take turns through a file that exists only meanwhile, where one can be made and locked."""
    with ExitStack() as held:
        with suppress(OSError):
            while True:
                descriptor = held.enter_context(_opened(file, _LOCK_FLAGS))
                with suppress(OSError):
                    fcntl.flock(descriptor, fcntl.LOCK_EX)
                if _is_at(file, descriptor):  # else its last holder has removed it
                    break
            held.callback(_remove, file, descriptor)
        yield


def _is_at(file: Path, descriptor: int) -> bool:
    return file.exists() and os.path.samestat(file.stat(), os.fstat(descriptor))


def _remove(file: Path, descriptor: int) -> None:
    with suppress(OSError):
        if _is_at(file, descriptor):
            file.unlink()


@contextmanager
def _opened(path: Path, flags: int = os.O_RDONLY | os.O_DIRECTORY) -> Iterator[int]:
    descriptor = os.open(path, flags, 0o666)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
