"""The tables that a page shows where its script does not run."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ..backend import Frame
from ._data import PageData
from ._groups import NOUNS
from ._html import short_id
from ._words import SURE

MOST_ROWS = 25
_LEADERS = 4
_DOUBTFUL = 15
_SAME_FINDING = ["partition", "core", "side", "attribute", "value"]


class Section(NamedTuple):
    """A table, of which the page shows the top."""

    title: str
    explanation: str
    table: Frame


def fallback_sections(data: PageData) -> list[Section]:
    sections = [] if data.findings is None else [_findings(data, data.findings)]
    sections += [_changes(data)] if len(data.events) else []
    sections.append(_communities(data))
    sections += [_cores(data)] if len(data.cores) else []
    return [*sections, _least_certain(data)]


def distinct_findings(rows: pd.DataFrame) -> pd.DataFrame:
    """Keep a finding that recurs in a history once, in the window that comes first."""
    return rows.drop_duplicates([*rows.columns.intersection(_SAME_FINDING)])


def _findings(data: PageData, rows: pd.DataFrame) -> Section:
    table = distinct_findings(rows)[["step", "partition", "core", "text", "lift", "p_value"]]
    table = _with_leaders(data, table.rename(columns={"text": "finding"}))
    explanation = (
        "Where an attribute gathers more than shuffling it would explain, the strongest first. "
        "Lift is the multiple of the overall rate, and the p-value allows for all the tests made."
    )
    return Section("The findings", explanation, _dated(data, table))


def _changes(data: PageData) -> Section:
    changes = data.events[data.events["event"] != "continued"]
    changes = changes.sort_values(["step", "shared"], ascending=False)
    explanation = "Confidence, up to 1, is how far the plausible partitions bear the event out."
    return Section("What changed", explanation, _dated(data, changes))


def _communities(data: PageData) -> Section:
    table = _at_start(data, data.communities).sort_values("size", ascending=False, kind="stable")
    explanation = "The leading members are those with the most links."
    if scores := [name for name in ("cohesion", "separation") if name in table]:
        explanation += " Cohesion, up to 1, is staying together; separation is standing apart."
    table = _with_leaders(data, table[["step", "partition", "size", *scores]])
    table = _dated(data, table).rename(columns={"partition": data.by})
    return Section(f"The {NOUNS[data.by][1]}", explanation, table)


def _cores(data: PageData) -> Section:
    """List the cores, with those last that are most of a community that the page has listed."""
    table = _at_start(data, data.cores)[["step", "core", "partition", "size", "cohesion"]]
    sizes = _at_start(data, data.communities).set_index("partition")["size"]
    is_listed = 2 * table["size"] > table["partition"].map(sizes.nlargest(MOST_ROWS))
    table = table.iloc[np.lexsort([-table["size"], table["cohesion"] < SURE, is_listed])]
    explanation = (
        "Tight groups that stay together whichever community hosts them, as a ring does. Those of "
        f"cohesion {SURE} or more come first, and those that are most of a community above last."
    )
    return Section("The cores", explanation, _dated(data, _with_leaders(data, table)))


def _least_certain(data: PageData) -> Section:
    members, noun = _at_start(data, data.members), NOUNS[data.by][0]
    doubtful = members[members["confidence"] < 1].nsmallest(_DOUBTFUL, "confidence")
    table = doubtful[["partition", "confidence", "runner_up"]].rename(
        columns={"partition": data.by}
    )
    table.insert(0, "member", _names(data, doubtful["row"]))
    explanation = (
        f"Confidence estimates how often plausible partitions keep a vertex in its {noun}. "
        f"The runner-up is the {noun} that it most often joins instead."
    )
    return Section("The least certain vertices", explanation, table)


def _at_start(data: PageData, table: pd.DataFrame) -> pd.DataFrame:
    return table[table["step"] == data.start]


def _dated(data: PageData, table: pd.DataFrame) -> pd.DataFrame:
    """Replace the steps by their windows, or by nothing if they are levels."""
    dated = table.drop(columns=["step", "window"], errors="ignore")
    if data.axis == "window":
        dated.insert(0, "window", table.get("window", [data.steps[at] for at in table["step"]]))
    return dated


def _with_leaders(data: PageData, groups: pd.DataFrame) -> pd.DataFrame:
    """Name the best-linked members of each community or core that will be shown."""
    members, leaders = data.members, {}
    for place, group in groups.head(MOST_ROWS).to_dict("index").items():
        by = "core" if group.get("core", -1) >= 0 else "partition"
        own = members[(members["step"] == group["step"]) & (members[by] == group[by])]
        rows = own.sort_values("degree", ascending=False, kind="stable")["row"].head(_LEADERS)
        leaders[place] = ", ".join(_names(data, rows))
    return groups.assign(**{"leading members": pd.Series(leaders, dtype=object)})


def _names(data: PageData, rows: pd.Series) -> list[str]:
    def name_of(vertex: object, side: str | None = None, name: object = None) -> str:
        text = short_id(vertex)
        text = text if pd.isna(name) or not name else f"{short_id(name)} ({text})"
        return text if side is None else f"{short_id(side)}: {text}"

    return [name_of(**each) for each in data.vertices.iloc[rows].to_dict("records")]
