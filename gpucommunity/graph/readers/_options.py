"""The options of `read_graph` that say how to get rows from the input."""

from collections.abc import Sized
from dataclasses import dataclass
from typing import Literal, TypeAlias

from ...backend import PANDAS, Device, DeviceName, Frames, select_device
from ...errors import InputError
from .._report import ReadReport

ColumnName: TypeAlias = str | int | None

_MANY_ROWS = 10**6


@dataclass(frozen=True)
class ReadOptions:
    source: ColumnName = None
    destination: ColumnName = None
    weight: ColumnName | Literal[False] = None
    time: ColumnName = None
    directed: bool = False
    bipartite: bool | None = None
    missing: Literal["error", "drop"] = "error"
    separator: str | None = None
    decimal: str | None = None
    header: bool | None = None
    skip_lines: int | None = None
    comment: str | None = None
    encoding: str = "utf-8"
    like: ReadReport | None = None
    device: DeviceName | Device = "auto"

    def __post_init__(self) -> None:
        if self.separator == r"\t":  # as it is typed in a shell
            object.__setattr__(self, "separator", "\t")
        mark, lines = self.separator, self.skip_lines
        if self.missing not in ("error", "drop"):
            raise InputError(f"missing= (--missing) is {self.missing!r}; choose 'error' or 'drop'")
        if mark is not None and not (len(mark) == 1 and mark.isascii() and mark not in '"\r\n'):
            raise InputError(f"separator= (--separator) is {mark!r}; pass one ASCII character")
        if self.decimal not in (None, ".", ","):
            raise InputError(f"decimal= (--decimal) is {self.decimal!r}; choose '.' or ','")
        for name in "header", "bipartite":
            if not isinstance(value := getattr(self, name), bool | None):
                raise InputError(f"{name} is {value!r}; pass True (--{name}) or False")
        if lines is not None and not (isinstance(lines, int) and lines >= 0):
            raise InputError(f"skip_lines= (--skip-lines) is {lines!r}; pass a count from 0")
        try:
            "".encode(self.encoding)
        except LookupError:
            raise InputError(
                f"encoding= (--encoding) is {self.encoding!r}; pass one such as utf-8 or cp1252"
            ) from None

    def sides(self, *names: str, named: bool = False, implied: bool = False) -> tuple[str, ...]:
        """Return what to call the two sides, or nothing if there is one.

        Sides that the input has not `named` keep the names that they had in an earlier one.
        """
        earlier = tuple(self.like.sides) if self.like else ()
        if not ((implied or bool(earlier)) if self.bipartite is None else self.bipartite):
            return ()
        return names if named else earlier or names

    def device_for(self, rows: Sized) -> Device:
        return select_device(self.device, data=rows, kernels=False).local

    def frames_for(self, n_rows: int) -> Frames:
        """Return the library to parse a file with: cuDF, if it is there and the file repays it."""
        if n_rows < _MANY_ROWS:
            return PANDAS
        return self.device_for(range(n_rows)).frames

    def refuse_columns(self, kind: str, *roles: str) -> None:
        for role in roles:
            if (name := getattr(self, role)) is not None and name is not False:
                raise InputError(
                    f"{role}= (--{role}) is {name!r}, but {kind} has no columns; omit it"
                )
