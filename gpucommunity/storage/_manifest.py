"""The keys of summary.json that mark a folder as ours and say which of its files we wrote."""

import hashlib
import json
import re
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..errors import InputError
from ._encoding import REPORT, STATE, to_json, without_private
from ._places import Place

FORMAT_VERSION = 3
SUMMARY = "summary.json"
OUR_FILE = re.compile(rf"({STATE}/)?[\w-]+\.parquet|[\w-]+\.csv|{re.escape(REPORT)}")
_FORMAT = "gpucommunity"
_RESERVED = ("format", "format_version", "kind", "files", "checksum")


class DamagedError(InputError):
    """A folder is ours, but not as we left it."""


@dataclass(frozen=True)
class Manifest:
    kind: str
    summary: Mapping[str, Any]
    files: dict[str, str]
    """The checksum of each file."""
    version: int = FORMAT_VERSION

    @classmethod
    def decode(cls, text: bytes, folder: Place) -> "Manifest":
        try:
            content = json.loads(text)
        except (ValueError, RecursionError):
            raise damaged(folder, f"{SUMMARY} is not valid JSON") from None
        if not isinstance(content, dict) or content.get("format") != _FORMAT:
            raise InputError(
                f"{str(folder)!r} is not a gpucommunity folder: its {SUMMARY} is another "
                "program's, or damaged; choose another folder"
            )
        expected = _checksum_of(content)
        _, version, kind, files, stated = (content.pop(key, None) for key in _RESERVED)
        if type(version) is int and version > FORMAT_VERSION:
            raise InputError(
                f"{str(folder)!r} has format version {version}, newer than this release's "
                f"{FORMAT_VERSION}, or is damaged; upgrade gpucommunity"
            )
        lists_files = isinstance(files, dict) and all(map(OUR_FILE.fullmatch, files))
        if not (type(version) is int and version > 0 and isinstance(kind, str) and lists_files):
            raise damaged(folder, f"{SUMMARY} lacks a valid format_version, kind or files")
        if stated != (expected if version > 1 else None):
            raise damaged(folder, f"{SUMMARY} has changed since it was saved")
        return cls(kind, content, files, version)

    def encode(self) -> bytes:
        head = {"format": _FORMAT, "format_version": self.version, "kind": self.kind}
        own = {key: value for key, value in self.summary.items() if key not in _RESERVED}
        content = json.loads(to_json(head | without_private(own) | {"files": self.files}))
        return f"{to_json(content | {'checksum': _checksum_of(content)})}\n".encode()

    @property
    def revision(self) -> str:
        """A name for the saved result, with or without its copies as CSV and its report."""
        tables = {name: value for name, value in self.files.items() if name.endswith(".parquet")}
        content = json.dumps([self.kind, self.summary, tables], sort_keys=True)
        return hashlib.sha256(content.encode()).hexdigest()


def _checksum_of(content: dict[str, Any]) -> str:
    """Cover the values and not their layout, so that a program may indent or sort them."""
    values = {key: value for key, value in content.items() if key != "checksum"}
    return checksum(json.dumps(values, sort_keys=True).encode())


def checksum(content: bytes) -> str:
    return f"crc32:{zlib.crc32(content):08x}"


def damaged(folder: Place, fault: str) -> InputError:
    return DamagedError(f"{str(folder)!r} is damaged: {fault}; restore it, or use another folder")
