"""The tables that every report has."""

from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..backend import PANDAS, Array, Frame, to_host
from ._groups import NOUNS, Groups, column
from ._html import short_id
from ._page import MOST_ROWS, Section
from ._words import SURE

_LEADERS = 4
_DOUBTFUL = 15


class Members(NamedTuple):
    """A table of vertices, with the weight on each one's edges and any names to call them by."""

    vertices: Frame
    strength: Array
    names: pd.Series | None = None

    def leading(self, by: str, number: int) -> str:
        rows = np.flatnonzero(column(self.vertices, by) == number)
        rows = rows[np.argsort(-to_host(self.strength)[rows], kind="stable")[:_LEADERS]]
        ids = [*map(short_id, PANDAS.adopt(self.vertices["vertex"].iloc[rows]))]
        if self.names is not None:
            named = zip(self.names.iloc[rows], ids, strict=True)
            ids = [id_ if pd.isna(name) else f"{short_id(name)} ({id_})" for name, id_ in named]
        if "side" in self.vertices.columns:
            sides = PANDAS.adopt(self.vertices["side"].iloc[rows])
            ids = [f"{short_id(side)}: {id_}" for side, id_ in zip(sides, ids, strict=True)]
        return ", ".join(ids)

    def of_top_rows(self, table: pd.DataFrame, by: str) -> pd.Series:
        return table[by].head(MOST_ROWS).map(partial(self.leading, by))


def largest_groups(
    vertices: Frame,
    strength: Array,
    names: pd.Series | None = None,
    *,
    by: str = "partition",
    scores: Frame | None = None,
) -> Section:
    """List the groups by size, with their members of most `strength`, and any `scores`."""
    groups = Groups.of(vertices, by)
    table = pd.DataFrame({by: groups.numbers, "size": groups.sizes})
    table["leading members"] = Members(vertices, strength, names).of_top_rows(table, by)
    explanation = "The leading members are those with the most weight on their edges."
    if groups.confidence is not None:
        table["confidence"] = np.bincount(groups.rank, groups.confidence) / groups.sizes
        explanation += " Confidence is the members' mean."
    if scores is not None:
        table = table.merge(PANDAS.adopt(scores[[by, "cohesion", "separation"]]), "left", by)
        explanation += " Cohesion, up to 1, is staying together; separation is standing apart."
    return Section(f"The {NOUNS[by][1]}", explanation, table)


def tightest_cores(members: Members, cores: Frame, communities: Frame) -> Section:
    """List the cores, with those last that are most of a community that the page has listed."""
    table, sizes = PANDAS.adopt(cores), PANDAS.adopt(communities).set_index("partition")["size"]
    table = table.assign(**{"community size": table["partition"].map(sizes)})
    is_listed = table["partition"].isin(sizes.nlargest(MOST_ROWS).index)
    is_listed &= 2 * table["size"] > table["community size"]
    table = table.iloc[np.lexsort([-table["size"], table["cohesion"] < SURE, is_listed])].copy()
    table["leading members"] = members.of_top_rows(table, "core")
    explanation = (
        "Tight groups that stay together whichever community hosts them, as a ring does. Those of "
        f"cohesion {SURE} or more come first, and those that are most of a community above last."
    )
    shown = ["core", "size", "partition", "community size", "leading members"]
    return Section("The cores", explanation, table[[*shown, "cohesion", "separation"]])


def main_changes(events: Frame, communities: Frame) -> pd.DataFrame:
    """Return the events other than "continued": by window from the latest, then by size."""
    events, sizes = PANDAS.adopt(events), PANDAS.adopt(communities)
    keys = [name for name in ("window", "partition") if name in events]
    changes = events[events["event"] != "continued"]
    changes = changes.merge(sizes[[*keys, "size"]].astype({"size": "Int64"}), "left", keys)
    return changes.sort_values([*keys[:-1], "size"], ascending=False)


def least_certain(
    vertices: Frame, *, by: str = "partition", names: pd.Series | None = None
) -> Section:
    """List the vertices of least `confidence`, with their `runner_up`."""
    confidence, noun = column(vertices, "confidence"), NOUNS[by][0]
    rows = np.argsort(confidence, kind="stable")[: min(_DOUBTFUL, (confidence < 1).sum())]
    ids = [name for name in ("vertex", "side") if name in vertices.columns]
    table = PANDAS.adopt(vertices[[*ids, by, "confidence", "runner_up"]].iloc[rows])
    if names is not None:
        table.insert(1, "name", names.iloc[rows].map(short_id, na_action="ignore").to_numpy())
    explanation = (
        f"Confidence estimates how often plausible partitions keep a vertex in its {noun}. "
        f"The runner-up is the {noun} that it most often joins instead."
    )
    return Section("The least certain vertices", explanation, table)
