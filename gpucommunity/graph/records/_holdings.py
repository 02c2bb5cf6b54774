"""Who holds which values, and which of those link."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from ...backend import (
    PANDAS,
    Array,
    Frame,
    device_of,
    pair_keys,
    run_starts,
    split_keys,
    to_host,
)
from ...tables import TEXT, frames_of, one_type
from .._build import unite
from .._numbering import number_ids
from .._vertices import VertexIndex
from ._holders import Column, Holders, taken
from ._hubs import find_links
from ._numbering import number_entities, number_values
from ._rules import Rules

_MOST_FOR_A_GROUP = 5


@dataclass(frozen=True, eq=False)
class Holdings:
    index: VertexIndex
    columns: dict[str, Holders]
    rules: Rules

    @cached_property
    def is_linking(self) -> dict[str, Array]:
        """For each column, which values are shared and not set aside."""
        kept = {
            name: _without(column, self.rules.ignore.get(name, []))
            for name, column in self.columns.items()
        }
        found = find_links([*self.columns.values()], [*kept.values()], len(self.index))
        is_linking = dict(zip(self.columns, found, strict=True))
        for name, most in self.rules.max_shared.items():
            sizes = self.columns[name].sizes
            is_linking[name] = kept[name] & (sizes > 1) & (sizes <= min(most, len(self.index)))
        return is_linking

    def set_aside(self) -> pd.DataFrame:
        """Return each `column` and shared `value` that links nobody, with its `entities`."""
        parts = []
        for name, column in self.columns.items():
            codes = ((column.sizes > 1) & ~self.is_linking[name]).nonzero()[0]
            parts.append(self._named(name, codes))
        return _joined(parts, ["entities"], [False])

    def of_entity(self, entity: int) -> pd.DataFrame:
        """Return one row for each value that an entity shares and `other` entity that it links.

        A value that was set aside has one row, whose `other` is -1.
        """
        parts = []
        for name, column in self.columns.items():
            xp, is_linking = device_of(column.entities).xp, self.is_linking[name]
            places = xp.flatnonzero(column.entities == entity)
            is_shared = xp.zeros(len(column.values), bool)
            is_shared[xp.searchsorted(column.starts, places, side="right") - 1] = True
            is_shared &= column.sizes > 1
            codes, others = column.holdings(is_shared & is_linking)
            parts.append(self._named(name, codes).assign(other=to_host(others)))
            parts.append(
                self._named(name, xp.flatnonzero(is_shared & ~is_linking)).assign(other=-1)
            )
        table = pd.concat(parts, ignore_index=True)
        return table[table["other"] != entity]

    def by_community(self, labels: Array) -> pd.DataFrame:
        """Return the values that link the most `members` of each `partition`."""
        parts = []
        for name, column in self.columns.items():
            device = device_of(column.entities)
            codes, entities = column.holdings(self.is_linking[name])
            keys = device.xp.sort(pair_keys(device.asarray(labels)[entities], codes))
            starts = run_starts(keys, device)
            members = device.xp.diff(starts)
            groups, codes = split_keys(keys[starts[:-1][members > 1]])
            counts = {"partition": to_host(groups), "members": to_host(members[members > 1])}
            parts.append(self._named(name, codes).assign(**counts))
        table = _joined(parts, ["partition", "members"], [True, False])
        return table.groupby("partition").head(_MOST_FOR_A_GROUP).reset_index(drop=True)

    def with_earlier(self, earlier: "Holdings") -> "Holdings":
        """Return what reading the rows of both together would give, in these columns."""
        (theirs, ours), index = unite(earlier.index, self.index)
        columns = {}
        for name, column in self.columns.items():
            device, frames = device_of(column.entities), frames_of(column.values)
            both = [(column, ours)]
            both += [(earlier.columns[name], theirs)] if name in earlier.columns else []
            codes, values = number_ids(one_type([c.values for c, _ in both], frames)[0], frames)
            held, entities = [], []
            for (part, new_entities), new_codes in zip(both, codes, strict=True):
                old_codes, old_entities = map(device.asarray, part.holdings())
                held.append(new_codes[old_codes])
                entities.append(device.asarray(new_entities)[old_entities])
            joined = Column(values, device.xp.concatenate(held))
            columns[name] = Holders.of(joined, device.xp.concatenate(entities))
        return Holdings(index, columns, self.rules)

    def table(self) -> Frame:
        """Return one row for each `vertex`, `column` and `value` that it holds, and one blank."""
        frames = self.index.frames
        # An entity that holds nothing still counts in what is common.
        parts = [frames.table({"vertex": self.index.ids}).assign(value="", column="")]
        for name, column in self.columns.items():
            codes, entities = column.holdings()
            ids, values = self.index.ids_of(entities), taken(column.values, codes).astype(TEXT)
            parts.append(frames.table({"vertex": ids, "value": values}).assign(column=name))
        return frames.module.concat(parts, ignore_index=True)[["vertex", "column", "value"]]

    @classmethod
    def from_table(cls, table: pd.DataFrame, rules: Rules) -> "Holdings":
        (ids, entities), _ = number_entities(table["vertex"], rules.entity, PANDAS)
        columns = {}
        for name in rules.via:
            rows = (table["column"] == name).to_numpy(bool)
            columns[name] = Holders.of(
                number_values(table["value"][rows], name, PANDAS), entities[rows]
            )
        return cls(VertexIndex(ids, PANDAS), columns, rules)

    def _named(self, name: str, codes: Array) -> pd.DataFrame:
        column = self.columns[name]
        return pd.DataFrame(
            {
                "column": pd.Series([name] * len(codes), dtype=TEXT),
                "value": PANDAS.adopt(taken(column.values, codes)).astype(TEXT),
                "entities": to_host(column.sizes[codes]),
            }
        )


def _without(column: Holders, ignored: list[str]) -> Array:
    """Return which values are not among the ignored, as which integers count by their text."""
    frames, shared = frames_of(column.values), (column.sizes > 1).nonzero()[0]
    is_kept = frames.xp.ones(len(column.values), bool)
    if ignored:
        texts = taken(column.values, shared).astype(TEXT)
        is_kept[shared] = ~frames.array(texts.isin(ignored).astype(bool))
    return is_kept


def _joined(parts: list[pd.DataFrame], by: list[str], ascending: list[bool]) -> pd.DataFrame:
    table = pd.concat(parts, ignore_index=True)
    return table.sort_values(by, ascending=ascending, kind="stable", ignore_index=True)
