"""Which columns of a table are the two ends and the weight."""

import shlex
from dataclasses import dataclass
from typing import Any

from ...errors import InputError
from ...tables import (
    AMOUNTS,
    USUAL_NAMES,
    Table,
    fold,
    is_unnamed,
    listing,
    name_the_ends,
)
from .._report import ReadReport, are_distances
from ._options import ReadOptions

ENDS = ("source", "destination")


@dataclass(frozen=True)
class Choice:
    names: list[str]
    positions: dict[str, int]
    """Of the source and the destination, and of the weight and the time if they are wanted."""
    extra: list[int]
    sides: tuple[str, ...]

    @property
    def facts(self) -> dict[str, Any]:
        used = *self.positions.values(), *self.extra
        return {
            "columns": {r: self.names[at] for r, at in self.positions.items() if r != "time"},
            "unused_columns": [name for at, name in enumerate(self.names) if at not in used],
        }


def choose_columns(table: Table, options: ReadOptions, two_sided: bool = False) -> Choice:
    """Take the columns that the caller names, then those with the usual names, and never guess.

    Columns without names are, by the convention of edge lists, two ends and a weight.
    """
    names, named = table.names, table.named
    found = {} if options.time is None else {"time": table.find(options.time, "time")}
    extra = [table.find(name, "key") for name in options.extra]
    wanted = {role: getattr(options, role) for role in USUAL_NAMES}
    if options.like is not None and options.source is None and options.destination is None:
        others = [name for at, name in enumerate(names) if at not in found.values()]
        earlier = _as_before(others, options.like, named)
        wanted |= {role: name for role, name in earlier.items() if wanted[role] is None}
        if earlier and wanted["weight"] is None:
            _refuse_renamed_weight(others, options.like)
    for role, name in wanted.items():
        if name is not None and name is not False:
            found[role] = table.find(name, role)
    if len(set(found.values())) < len(found):
        raise InputError(
            "one column is named twice; give source= (--source), destination= (--destination) "
            "and weight= (--weight) a column each"
        )
    for role, usual in USUAL_NAMES.items():
        matches = [
            at for at, n in enumerate(names) if fold(n) in usual and at not in found.values()
        ]
        if wanted[role] is None and len(matches) > 1:
            raise InputError(
                f"the columns {listing([names[at] for at in matches])} could each be the {role}; "
                f"give them different names and choose one with {role}= (--{role})"
            )
        if wanted[role] is None and matches:
            found[role] = matches[0]

    def spare() -> list[int]:
        return [at for at in range(table.keys.start) if at not in (*found.values(), *extra)]

    if not found.keys() & ENDS and len(left := spare()) > 2:
        by_convention = not named and len(left) == 3 and "weight" not in found
        left = left[is_unnamed(names[left[0]]) :]
        if by_convention or name_the_ends(names[left[0]], names[left[1]]):
            found |= dict(zip(ENDS, left, strict=False))
        if by_convention and wanted["weight"] is None:
            found["weight"] = left[2]
    open_ends = [role for role in ENDS if role not in found]
    lacks_an_end = len(open_ends) == 1 and any(fold(names[at]) in AMOUNTS for at in spare())
    if lacks_an_end or (open_ends and len(spare()) != len(open_ends)):
        raise unclear_ends(names)
    found |= dict(zip(open_ends, spare(), strict=False))

    if "weight" not in found and all(name is None for name in wanted.values()):
        unused = (at for at in spare() if not is_unnamed(names[at]))
        refuse_spare_numbers("column", [names[at] for at in unused if table.holds_numbers(at)])
    ends = [names[found[role]] for role in ENDS]
    sides = options.sides(*(ends if ends[0] != ends[1] else ENDS), named=named, implied=two_sided)
    roles = (*USUAL_NAMES, "time")
    return Choice(names, {role: found[role] for role in roles if role in found}, extra, sides)


def unclear_ends(names: list[str]) -> InputError:
    return InputError(
        f"cannot tell the two ends among the columns {listing(names) or '(none)'}; name them "
        "with source= (--source) and destination= (--destination), and any weight with "
        "weight= (--weight). To link rows by shared values, use read_records (--entity and --via)"
        "; for points or distances, read_points (--points)"
    )


def refuse_spare_numbers(kind: str, names: list[str]) -> None:
    if names:
        name = names[0][:40]
        if are_distances(name):
            raise InputError(
                f"the {kind} {name!r} seems to hold distances, and a weight is a strength; pass "
                "weight=False (--unweighted), or give read_points (--points) their matrix"
            )
        subject = f"the {kind} {name!r} holds" if len(names) == 1 else f"{listing(names)} hold"
        raise InputError(
            f"{subject} numbers, which may or may not be weights; pass weight={name!r} "
            f"(--weight {shlex.quote(name if name.isprintable() else 'NAME')}) to use them, or "
            "weight=False (--unweighted) if none is negative and all rows are links alike"
        )


def _as_before(names: list[str], earlier: ReadReport, named: bool) -> dict[str, Any]:
    """Return an earlier input's choice of columns, if this one has the same ends."""
    present = set(map(fold, names))
    kept = {role: name for role, name in earlier.columns.items() if fold(name) in present}
    same_columns = present == {*map(fold, [*earlier.columns.values(), *earlier.unused_columns])}
    if not ({*ENDS} <= kept.keys() and (named or same_columns)):
        return {}
    declined = same_columns or "weight" in map(fold, earlier.unused_columns)
    return {"weight": False if declined else None} | kept


def _refuse_renamed_weight(names: list[str], earlier: ReadReport) -> None:
    """If the weights' column has gone and another has come, they may have moved there."""
    known = {*map(fold, [*earlier.columns.values(), *earlier.unused_columns])}
    new = [name for name in names if fold(name) not in known]
    if "weight" in earlier.columns and new and "weight" not in map(fold, names):
        raise InputError(
            f"the earlier input's weights were in {earlier.columns['weight']!r}, and this one has "
            f"{listing(new)} instead; name the column with weight= (--weight), or pass "
            "weight=False (--unweighted)"
        )
