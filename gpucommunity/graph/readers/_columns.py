"""Which columns of a table are the two ends and the weight."""

import re
import shlex
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from numbers import Number
from typing import Any

from ...backend import Series
from ...errors import InputError
from .._fields import MISSING_WORDS, NUMBER
from .._ids import frames_of
from .._report import ReadReport, listing
from .._rows import Rows, check_size
from .._words import AMOUNTS, USUAL_NAMES, fold, name_the_ends
from ._options import ReadOptions

_ENDS = ("source", "destination")
_ROW_NUMBERS = re.compile(r"|unnamed:\d+")  # what pandas calls an index that it has saved


@dataclass(frozen=True)
class Columns:
    names: list[str]
    positions: dict[str, int]
    """Of the source and the destination, and of the weight and the time if they are wanted."""
    sides: tuple[str, ...]

    @property
    def facts(self) -> dict[str, Any]:
        used = self.positions.values()
        return {
            "columns": {r: self.names[at] for r, at in self.positions.items() if r != "time"},
            "unused_columns": [name for at, name in enumerate(self.names) if at not in used],
        }

    def rows(self, series: Sequence[Series], **fields: Any) -> Rows:
        """Return the rows, given a series for each of `positions`."""
        check_size(rows=len(series[0]))
        by_role = zip(self.positions, (one.reset_index(drop=True) for one in series), strict=True)
        known: dict[str, Any] = {
            "sides": self.sides,
            "callers": frames_of(series[0]),
            "facts": self.facts,
        }
        return Rows(**dict(by_role), **known | fields)


def choose_columns(
    labels: Sequence[Any],
    options: ReadOptions,
    holds_numbers: Callable[[int], bool],
    *,
    named: bool = True,
    two_sided: bool = False,
) -> Columns:
    """Take the columns that the caller names, then those with the usual names, and never guess.

    Columns that are not `named` are, by the convention of edge lists, two ends and a weight.
    """
    names = [str(label) for label in labels]
    found = {} if options.time is None else {"time": find_column(names, "time", options.time)}
    wanted = {role: getattr(options, role) for role in USUAL_NAMES}
    if options.like is not None and options.source is None and options.destination is None:
        others = [name for at, name in enumerate(names) if at not in found.values()]
        earlier = _as_before(others, options.like, named)
        wanted |= {role: name for role, name in earlier.items() if wanted[role] is None}
        if earlier and wanted["weight"] is None:
            _refuse_renamed_weight(others, options.like)
    for role, name in wanted.items():
        if name is not None and name is not False:
            found[role] = find_column(names, role, name)
    if len(set(found.values())) < len(found):
        raise InputError(
            "one column is named twice; give source= (--source), destination= (--destination) "
            "and weight= (--weight) a column each"
        )

    def spare() -> list[int]:
        return [at for at in range(len(names)) if at not in found.values()]

    for role, usual in USUAL_NAMES.items():
        matches = [at for at in spare() if fold(names[at]) in usual]
        if wanted[role] is None and matches:
            found[role] = _only(matches, names, role)
    if not found.keys() & _ENDS and len(left := spare()) > 2:
        by_convention = not named and len(left) == 3 and "weight" not in found
        left = left[1:] if _ROW_NUMBERS.fullmatch(fold(names[left[0]])) else left
        if by_convention or name_the_ends(names[left[0]], names[left[1]]):
            found |= dict(zip(_ENDS, left, strict=False))
        if by_convention and wanted["weight"] is None:
            found["weight"] = left[2]
    open_ends = [role for role in _ENDS if role not in found]
    lacks_an_end = len(open_ends) == 1 and any(fold(names[at]) in AMOUNTS for at in spare())
    if lacks_an_end or (open_ends and len(spare()) != len(open_ends)):
        raise unclear_ends(names)
    found |= dict(zip(open_ends, spare(), strict=False))

    if "weight" not in found and all(name is None for name in wanted.values()):
        unused = (at for at in spare() if not _ROW_NUMBERS.fullmatch(fold(names[at])))
        refuse_spare_numbers("column", [names[at] for at in unused if holds_numbers(at)])
    ends = [names[found[role]] for role in _ENDS]
    sides = options.sides(*(ends if ends[0] != ends[1] else _ENDS), named=named, implied=two_sided)
    roles = (*USUAL_NAMES, "time")
    return Columns(names, {role: found[role] for role in roles if role in found}, sides)


def unclear_ends(names: list[str]) -> InputError:
    return InputError(
        f"cannot tell the two ends among the columns {listing(names) or '(none)'}; name them "
        "with source= (--source) and destination= (--destination), and any weight with "
        "weight= (--weight)"
    )


def refuse_spare_numbers(kind: str, names: list[str]) -> None:
    if names:
        name = names[0][:40]
        subject = f"the {kind} {name!r} holds" if len(names) == 1 else f"{listing(names)} hold"
        raise InputError(
            f"{subject} numbers, which may or may not be weights; pass weight={name!r} "
            f"(--weight {shlex.quote(name if name.isprintable() else 'NAME')}) to use them, or "
            "weight=False (--unweighted) if none is negative and all rows are links alike"
        )


def is_number(value: Any) -> bool:
    if isinstance(value, str):
        return re.fullmatch(NUMBER, value) is not None
    return isinstance(value, Number) and not isinstance(value, bool)


def are_numbers(values: Iterable[Any]) -> bool:
    """Whether most of a sample's values, gaps aside, are numbers or their text."""
    given = [is_number(v) for v in values if str(v).strip().lower() not in MISSING_WORDS]
    return 2 * sum(given) > len(given)


def _as_before(names: list[str], earlier: ReadReport, named: bool) -> dict[str, Any]:
    """Return an earlier input's choice of columns, if this one has the same ends."""
    present = set(map(fold, names))
    kept = {role: name for role, name in earlier.columns.items() if fold(name) in present}
    same_columns = present == {*map(fold, [*earlier.columns.values(), *earlier.unused_columns])}
    if not ({*_ENDS} <= kept.keys() and (named or same_columns)):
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


def find_column(names: list[str], role: str, name: object) -> int:
    """Return the position of a name as it is spelt or, failing that, in any letter case."""
    exact = [at for at, other in enumerate(names) if other == str(name)]
    matches = exact or [at for at, other in enumerate(names) if fold(other) == fold(name)]
    if not matches:
        raise InputError(
            f"{role}= (--{role}) is {name!r}, which the input lacks; "
            f"it has {listing(names) or 'no columns'}"
        )
    return _only(matches, names, role)


def _only(matches: list[int], names: list[str], role: str) -> int:
    if len(matches) > 1:
        raise InputError(
            f"the columns {listing([names[at] for at in matches])} could each be the {role}; "
            f"give them different names and choose one with {role}= (--{role})"
        )
    return matches[0]
