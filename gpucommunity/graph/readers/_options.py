"""The options of `read_graph` that say how to get rows from the input."""

from dataclasses import dataclass
from typing import Any, Literal

from ...backend import Array
from ...errors import InputError
from ...tables import SURE_NAMES, TEXT, ColumnName, TableOptions, as_numbers
from .._report import ReadReport


@dataclass(frozen=True)
class ReadOptions(TableOptions):
    source: ColumnName = None
    destination: ColumnName = None
    weight: ColumnName | Literal[False] = None
    time: ColumnName = None
    extra: tuple[ColumnName, ...] = ()
    directed: bool = False
    bipartite: bool | None = None
    missing: Literal["error", "drop"] = "error"
    like: ReadReport | None = None
    of_edges: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.missing not in ("error", "drop"):
            raise InputError(f"missing= (--missing) is {self.missing!r}; choose 'error' or 'drop'")
        if not isinstance(self.bipartite, bool | None):
            raise InputError(f"bipartite is {self.bipartite!r}; pass True (--bipartite) or False")
        names = self.source, self.destination, self.weight or None, self.time, *self.extra
        earlier = self.like.columns.values() if self.like else ()
        object.__setattr__(self, "names", names)
        object.__setattr__(self, "usual_names", (*{*self.usual_names, *SURE_NAMES, *earlier},))

    def sides(self, *names: str, named: bool = False, implied: bool = False) -> tuple[str, ...]:
        """Return what to call the two sides, or nothing if there is one.

        Sides that the input has not `named` keep the names that they had in an earlier one.
        """
        earlier = tuple(self.like.sides) if self.like else ()
        if not ((implied or bool(earlier)) if self.bipartite is None else self.bipartite):
            return ()
        return names if named else earlier or names

    def weights(self, column: Any, among_semicolons: bool = False) -> tuple[Array, Array | None]:
        """As `as_numbers`. One part that has 2,5 would read 1.200 as 1200, and another as 1.2."""
        is_open = self.in_parts and self.decimal is None and column.dtype.kind in "OU"
        if is_open and column.astype(TEXT).str.contains(r",|\.\d+\.").any():
            raise InputError(
                "a weight has a comma or two points; pass decimal=',' or decimal='.' (--decimal)"
            )
        return as_numbers(column, self.decimal, among_semicolons)

    def refuse_columns(self, kind: str, *roles: str) -> None:
        for role in roles:
            if (name := getattr(self, role)) is not None and name is not False:
                raise InputError(
                    f"{role}= (--{role}) is {name!r}, but {kind} has no columns; omit it"
                )
