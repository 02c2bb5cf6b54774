"""The options that every table is read with."""

from collections.abc import Mapping, Sized
from dataclasses import dataclass, fields
from typing import Any, Self, TypeAlias

from ..backend import Device, DeviceName, select_device
from ..errors import InputError

ColumnName: TypeAlias = str | int | None


@dataclass(frozen=True)
class TableOptions:
    """Those of `read_graph`, and what the caller knows of the table."""

    separator: str | None = None
    decimal: str | None = None
    header: bool | None = None
    skip_lines: int | None = None
    comment: str | None = None
    encoding: str = "utf-8"
    device: DeviceName | Device = "auto"
    names: tuple[ColumnName, ...] = ()
    """The columns that the caller named. Any one of them marks the header."""
    usual_names: tuple[str, ...] = ()
    """Those that such a table often has, or had before. Two of them mark the header."""
    of_edges: bool = False
    """Whether each row has two IDs, which may recur in either column."""
    in_parts: bool = False
    """Whether other processes read the other rows, so that these cannot settle a decimal mark."""
    ids_are_text: bool = False
    """Whether those other rows have shown them to be, so that 7.0 is not 7."""

    @classmethod
    def among(cls, arguments: Mapping[str, Any]) -> Self:
        """Pick the options from the arguments of a public call."""
        return cls(**{f.name: arguments[f.name] for f in fields(cls) if f.name in arguments})

    def __post_init__(self) -> None:
        if self.separator == r"\t":  # as it is typed in a shell
            object.__setattr__(self, "separator", "\t")
        mark, lines = self.separator, self.skip_lines
        if mark is not None and not (len(mark) == 1 and mark.isascii() and mark not in '"\r\n'):
            raise InputError(f"separator= (--separator) is {mark!r}; pass one ASCII character")
        if self.decimal not in (None, ".", ","):
            raise InputError(f"decimal= (--decimal) is {self.decimal!r}; choose '.' or ','")
        if not isinstance(self.header, bool | None):
            raise InputError(f"header is {self.header!r}; pass True (--header) or False")
        if lines is not None and not (isinstance(lines, int) and lines >= 0):
            raise InputError(f"skip_lines= (--skip-lines) is {lines!r}; pass a count from 0")
        try:
            "".encode(self.encoding)
        except LookupError:
            raise InputError(
                f"encoding= (--encoding) is {self.encoding!r}; pass one such as utf-8 or cp1252"
            ) from None

    def device_for(self, rows: Sized) -> Device:
        return select_device(self.device, data=rows, kernels=False).local
