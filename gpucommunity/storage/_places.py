"""Paths and URLs behind one interface, and the wildcards in either."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, Literal, TypeAlias
from urllib.parse import quote, unquote, urlsplit

from ..errors import UnavailableError
from ._secrets import split_login, without_secrets

PathLike: TypeAlias = str | os.PathLike[str]

# fsspec chains schemes with "::", and pathlib drops a slash.
_URL = re.compile(r"((?:\w+::)*[a-zA-Z][a-zA-Z0-9+.-]+):/(?:/|(?=.))(.*)", re.DOTALL)
_ARROW_SCHEMES = {"s3", "gs", "gcs", "abfs", "abfss", "hdfs", "viewfs"}
_OBJECT_STORES = {"s3", "gcs", "abfs"}
_WILDCARD = re.compile(r"[*?[]")


@contextmanager
def _discreetly() -> Iterator[None]:
    """A library's error may quote the whole URL, so it must not show in a traceback either."""
    try:
        yield
    except (MemoryError, NotImplementedError):
        raise
    except Exception as error:
        kind = FileNotFoundError if isinstance(error, FileNotFoundError) else OSError
        raise kind(without_secrets(error) or type(error).__name__) from None


@dataclass(frozen=True, repr=False)
class Url:
    """A file or folder of a pyarrow file system, with the methods of `Path` that we use."""

    scheme: str
    path: str
    filesystem: Any = field(compare=False)
    listed_as: str | None = field(default=None, compare=False)
    """The type that a listing gave, which spares a request."""

    def __str__(self) -> str:
        url = self.path if "://" in self.path else f"{self.scheme}://{self.path}"
        return url if self.is_native else without_secrets(url)  # Arrow's paths have none

    __repr__ = __str__

    def __truediv__(self, name: str) -> "Url":
        return Url(self.scheme, f"{self.path}/{name}", self.filesystem)

    @property
    def name(self) -> str:
        return str(self).rpartition("/")[2]

    @property
    def parent(self) -> "Url":
        return Url(self.scheme, self.path.rpartition("/")[0] or self.path, self.filesystem)

    @property
    def is_native(self) -> bool:
        """Whether Arrow reaches it without calling back into Python."""
        return self.scheme in _ARROW_SCHEMES

    def exists(self) -> bool:
        return self._type() != "NotFound"

    def is_file(self) -> bool:
        return self._type() == "File"

    def is_dir(self) -> bool:
        return self._type() == "Directory"

    def iterdir(self) -> Iterator["Url"]:
        from pyarrow.fs import FileSelector

        # Of Google's folders Arrow lists only those with a marker, which most writers leave out.
        deep = self.filesystem.type_name == "gcs"
        with _discreetly():
            found = self.filesystem.get_file_info(FileSelector(self.path, True, deep))
        if not found and not self.exists():
            raise FileNotFoundError(str(self))
        types = {}
        for entry in found:
            inside = entry.path.removeprefix(f"{self.path}/") if deep else entry.base_name
            name, is_folder, _ = inside.partition("/")
            types[name] = "Directory" if is_folder else entry.type.name
        return (replace(self / name, listed_as=kind) for name, kind in types.items())

    def absolute(self) -> "Url":
        return self

    @_discreetly()
    def open(self, mode: Literal["rb"]) -> Any:
        return self.filesystem.open_input_stream(self.path, compression=None)

    @_discreetly()
    def read_bytes(self) -> bytes:
        with self.open("rb") as stream:
            return stream.read()

    @_discreetly()
    def write_bytes(self, content: bytes) -> None:
        self._make_parent()
        with self.filesystem.open_output_stream(self.path, compression=None) as stream:
            stream.write(content)

    @_discreetly()
    def replace(self, target: Any) -> None:
        target._make_parent()
        if self.filesystem.type_name in _OBJECT_STORES:  # Azure's flat storage has no move
            self.filesystem.copy_file(self.path, target.path)
            self.unlink()
        else:
            self.filesystem.move(self.path, target.path)

    @_discreetly()
    def unlink(self) -> None:
        self.filesystem.delete_file(self.path)

    def _make_parent(self) -> None:
        if self.filesystem.type_name not in _OBJECT_STORES:  # which need no folders
            self.filesystem.create_dir(self.parent.path)

    @_discreetly()
    def _type(self) -> str:
        return self.listed_as or self.filesystem.get_file_info(self.path).type.name


Place: TypeAlias = Path | Url


def place_of(path: PathLike) -> Place:
    """Return where a path or URL leads. A URL's path is taken literally, as `aws s3` takes it."""
    url = _URL.fullmatch(str(path).lstrip())
    if url is None:
        return Path(os.path.expanduser(path))  # noqa: PTH111 (pathlib refuses a name such as ~old)
    scheme, rest = url[1].lower().replace("s3a", "s3"), url[2]
    if scheme == "file":
        return Path(unquote(urlsplit(url[0]).path))
    try:
        filesystem, inside = _connect(scheme, rest)
    except (ImportError, NotImplementedError) as error:
        raise UnavailableError(f"{scheme}:// needs a package that is absent: {error}") from None
    except ValueError as error:
        # The reason may quote any part of the URL.
        reason = f": {error}" if without_secrets(path) == str(path) else ""
        raise OSError(f"the URL is not valid{reason}") from None
    return Url(scheme, inside.rstrip("/"), filesystem)


def resolved(path: PathLike | Place) -> Place:
    """As `place_of`, with links followed. Unlike pathlib's `resolve`, it accepts a loop of them."""
    place = path if isinstance(path, Url) else place_of(path)
    return place if isinstance(place, Url) else Path(os.path.realpath(place))


def _connect(scheme: str, rest: str) -> tuple[Any, str]:
    from pyarrow import fs

    login, address = split_login(rest)
    has_port = scheme not in ("s3", "gs", "gcs") and re.match(r"[^/]*:\d+/", login)
    if login and not has_port and "::" not in login:
        user, colon, password = login[:-1].partition(":")
        if "/" in user or "/" in login.partition("@")[2]:
            raise OSError(
                "an @ may be part of the URL's password or of its path; in a user's name or "
                "password write / as %2F and @ as %40, and in a path write @ as the wildcard ?"
            )
        rest = f"{quote(user, '%')}{colon}{quote(password, '%')}@{address}"
    if scheme in _ARROW_SCHEMES:
        host, path, query = re.split(r"^([^/?]*)(.*?)(?=\?\w+=|$)", rest, maxsplit=1)[1:]
        return fs.FileSystem.from_uri(f"{scheme}://{host}{quote(path)}{query}")
    import fsspec

    filesystem, path = fsspec.core.url_to_fs(f"{scheme}://{rest}")
    return fs.PyFileSystem(fs.FSSpecHandler(filesystem)), path


def expand(pattern: Place) -> list[Place]:
    """Return what a name with `*`, `?`, `[...]` or `**` stands for. Any other stands for itself."""
    if not _WILDCARD.search(str(pattern)) or pattern.exists():
        return [pattern]
    folders = [folder for folder in expand(pattern.parent) if folder.is_dir()]
    if pattern.name == "**":
        return [inner for folder in folders for inner in _folders_from(folder)]
    found = (entry for folder in folders for entry in entries(folder))
    return [entry for entry in found if _fits(entry.name, pattern.name)]


def would_match(pattern: Place, place: Place) -> bool:
    """Whether `expand` would find a place, once it exists."""
    if pattern == place or pattern == pattern.parent or place == place.parent:
        return pattern == place
    if pattern.name == "**":
        return would_match(pattern.parent, place) or would_match(pattern, place.parent)
    return _fits(place.name, pattern.name) and would_match(pattern.parent, place.parent)


def ancestry(place: Place) -> list[Place]:
    """Return a place and each folder above it."""
    return [place] if place == place.parent else [place, *ancestry(place.parent)]


def entries(folder: Place) -> list[Place]:
    found: list[Place] = [*folder.iterdir()]
    return sorted(found, key=str)


def names_in(folder: Place) -> set[str]:
    try:
        return {entry.name for entry in folder.iterdir()}
    except (FileNotFoundError, NotADirectoryError):
        return set()


def content_of(file: Place) -> bytes | None:
    try:
        return file.read_bytes()
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return None


def is_hidden(name: str) -> bool:
    """Spark and Hive keep their marks, logs and unfinished work under such names."""
    return name.startswith((".", "_")) and "=" not in name


def _fits(name: str, pattern: str) -> bool:
    return name == pattern or (fnmatchcase(name, pattern) and is_hidden(name) <= is_hidden(pattern))


def _folders_from(folder: Place) -> Iterator[Place]:
    yield folder
    for entry in entries(folder):
        if not is_hidden(entry.name) and entry.is_dir():
            yield from _folders_from(entry)
