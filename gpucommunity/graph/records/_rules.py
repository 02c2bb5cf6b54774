"""The caller's choices about records, and how a `ReadReport` carries them to the next reading."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from ...backend import PANDAS
from ...errors import InputError
from ...report import counted
from ...tables import id_series, listing, plain_id
from .._report import ReadReport


@dataclass(frozen=True)
class Rules:
    entity: str
    via: list[str]
    max_shared: dict[str, int]
    """For the columns whose hubs are not found from the data."""
    ignore: dict[str, list[str]]
    keep_values: bool

    @classmethod
    def of(
        cls,
        like: ReadReport | None,
        entity: Any = None,
        via: Any = None,
        max_shared: Any = None,
        ignore: Any = None,
        keep_values: bool | None = None,
    ) -> "Rules":
        """Check the options, and take those not given from an earlier reading of records."""
        earlier = like.records | like.records.get("private", {}) if like and like.records else {}
        entity = earlier.get("entity") if entity is None else str(entity)
        via = earlier.get("via") if via is None else [*dict.fromkeys(map(str, _several(via)))]
        if entity is None or not via:
            raise InputError(
                "records need both entity= (--entity), the column of IDs, and via= (--via), the "
                "columns whose values link them"
            )
        if entity in via:
            raise InputError(f"{listing([entity])} is both entity= and in via= (--via); drop one")
        if ignore is None and earlier.get("n_ignored") and "ignore" not in earlier:
            raise InputError(
                f"the earlier run ignored {counted(earlier['n_ignored'], 'value', 'values')}, "
                "which its folder does not hold; read the table with ignore= (--ignore) again, or "
                "with ignore=[] (--ignore '') for none"
            )

        def inherited(name: str) -> dict[str, Any]:
            return {column: each for column, each in earlier.get(name, {}).items() if column in via}

        limits = _by_column(
            "max_shared", inherited("max_shared") if max_shared is None else max_shared, via
        )
        ignored = _by_column("ignore", inherited("ignore") if ignore is None else ignore, via)
        return cls(
            entity,
            via,
            {column: _limit(most) for column, most in limits.items() if most != "auto"},
            {column: texts for column, each in ignored.items() if (texts := _texts(each))},
            earlier.get("keep_values", False) if keep_values is None else bool(keep_values),
        )

    def facts(self, n_set_aside: dict[str, int], set_aside: list[dict[str, Any]]) -> dict[str, Any]:
        """Return a `ReadReport`'s `records`."""
        records = {
            "entity": self.entity,
            "via": self.via,
            "max_shared": self.max_shared,
            "n_ignored": len(set().union(*self.ignore.values())),
            "keep_values": self.keep_values,
            "n_set_aside": n_set_aside,
        }
        values = {"set_aside": set_aside, "ignore": self.ignore}
        return records | (values if self.keep_values else {"private": values})


def _several(given: Any) -> list[Any]:
    if isinstance(given, str) or not isinstance(given, Iterable):
        return [given]
    return PANDAS.adopt(id_series(given)).dropna().tolist()


def _by_column(option: str, given: Any, via: list[str]) -> dict[str, Any]:
    if not isinstance(given, Mapping):
        return dict.fromkeys(via, _several(given) if option == "ignore" else given)
    if unknown := [str(name) for name in given if str(name) not in via]:
        raise InputError(
            f"{option}= (--{option.replace('_', '-')}) names {listing(unknown)}; choose among the "
            f"columns of via=, {listing(via)}"
        )
    return {str(name): each for name, each in given.items()}


def _limit(most: Any) -> int:
    if isinstance(most, bool) or not isinstance(most, Integral) or int(most) < 1:
        raise InputError(f"max_shared= (--max-shared) is {most!r}; pass a count from 1, or 'auto'")
    return int(most)


def _texts(values: Any) -> list[str]:
    return sorted({str(plain_id(value)) for value in _several(values)} - {""})
