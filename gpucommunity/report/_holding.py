"""How much a page holds, and which communities it keeps of a result that is larger."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ._data import PageData
from ._groups import NOUNS

MOST_VERTICES = 200_000
MOST_VALUES = 4_000_000
"""Of attributes, so that a wide table lowers the number of vertices."""
MOST_MEMBERS = 1_000_000
"""Of a history, where a vertex counts once in each of its windows."""
MOST_EDGES = 1_000_000
_INSIDE_FOR_EACH_BETWEEN = 9
_LARGEST_SHARE = 0.25
"""Of a page that is cut, for one community."""


def held(data: PageData) -> tuple[PageData, list[str]]:
    """Return what fits in a page, and a sentence for each thing that was cut."""
    ranked, notes = _ranked_members(data), []
    most = min(MOST_VERTICES, MOST_VALUES // max(data.attributes.shape[1], 1))
    if len(data.vertices) > most or len(ranked) > MOST_MEMBERS:
        ranked = _first_members(ranked, most)
        notes.append(
            f"This page holds the most striking {NOUNS[data.by][1]}: "
            f"{ranked['partition'].nunique():,} of {_answers(data)['partition'].nunique():,}, "
            f"with {ranked['row'].nunique():,} of the {len(data.vertices):,} vertices. "
            "The tables beside it have them all."
        )
        data, ranked = _only(data, ranked)
    if len(data.edges) > MOST_EDGES:
        notes.append(
            f"Of the {len(data.edges):,} links among its vertices, the page holds {MOST_EDGES:,}: "
            f"first those of the most striking {NOUNS[data.by][1]}."
        )
        data = replace(data, edges=_first_edges(data, ranked))
    return data, notes


def _answers(data: PageData) -> pd.DataFrame:
    """Return the communities to choose among: those of all windows, or of the chosen level."""
    table = data.communities
    return table if data.axis == "window" else table[table["step"] == data.start]


def _ranked_members(data: PageData) -> pd.DataFrame:
    """Order the members by their community's `rank`, and within it by the claim to a place.

    Communities with findings come first, then those whose links are most above chance.
    """
    table, members = _answers(data), data.members
    if data.axis == "level":
        members = members[members["step"] == data.start]
    found = table.iloc[:0].assign(core=-1) if data.findings is None else data.findings
    score = (
        table["size"] * np.log(table["rate"].clip(lower=1)) if "rate" in table else table["size"]
    )
    by_score = score.groupby(table["partition"]).sum().sort_values(ascending=False, kind="stable")
    order = pd.Index(found["partition"].unique()).append(by_score.index).unique()
    members = members.assign(rank=order.get_indexer(members["partition"]))
    claims = [members["step"], members["degree"]] if "degree" in members else [members["step"]]
    if "core" in members:
        claims.insert(0, members["core"].isin(found["core"][found["core"] >= 0]))
    keys = [-claim.to_numpy(float, na_value=0) for claim in reversed(claims)]
    return members.iloc[np.lexsort([*keys, members["rank"]])]


def _first_members(ranked: pd.DataFrame, most_vertices: int) -> pd.DataFrame:
    def fit(members: pd.DataFrame, within: pd.Series, share: float) -> pd.DataFrame:
        is_new = ~pd.concat([within, members["row"]], axis=1).duplicated()
        return members[
            (is_new.groupby(within).cumsum() <= share * most_vertices)
            & (is_new.groupby(within).cumcount() < share * MOST_MEMBERS)
        ]

    capped = fit(ranked, ranked["rank"], _LARGEST_SHARE)
    return fit(capped, capped["rank"] * 0, 1)


def _only(data: PageData, ranked: pd.DataFrame) -> tuple[PageData, pd.DataFrame]:
    """Keep these members, and number their rows afresh."""
    rows = np.unique(ranked["row"])
    place = np.full(len(data.vertices), -1)
    place[rows] = np.arange(len(rows))

    def moved(table: pd.DataFrame, *ends: str) -> pd.DataFrame:
        table = table.assign(**{end: place[table[end]] for end in ends})
        return table[(table[[*ends]] >= 0).all(axis=1)]

    members = moved(ranked.sort_index() if data.axis == "window" else data.members, "row")

    def of_members(table: pd.DataFrame, *keys: str) -> pd.DataFrame:
        return table.merge(members[[*keys]].drop_duplicates()) if len(table) else table

    lasting = ("partition",) if data.axis == "window" else ("step", "partition")
    events, numbers = data.events, ranked["partition"].unique()
    if len(events):
        events = events[events[["previous", "partition"]].isin(numbers).any(axis=1)]
    return replace(
        data,
        vertices=data.vertices.iloc[rows].reset_index(drop=True),
        attributes=data.attributes.reindex(rows).reset_index(drop=True),
        members=members,
        communities=of_members(data.communities, *lasting),
        cores=of_members(data.cores, "step", "core"),
        shared=of_members(data.shared, "step", "partition"),
        events=events,
        edges=moved(data.edges, "source", "destination"),
    ), moved(ranked, "row")


def _first_edges(data: PageData, ranked: pd.DataFrame) -> pd.DataFrame:
    answer = ranked[ranked["step"] == data.start]
    rank = np.full(len(data.vertices), len(data.communities))
    rank[answer["row"]] = answer["rank"]
    first, second = rank[data.edges["source"]], rank[data.edges["destination"]]
    order = np.lexsort([-data.edges["weight"], np.minimum(first, second)])
    # Links inside and between communities each queue by rank, and take turns.
    is_inside = (first == second)[order]
    turn = np.where(is_inside, is_inside.cumsum(), _INSIDE_FOR_EACH_BETWEEN * (~is_inside).cumsum())
    return data.edges.iloc[np.sort(order[np.argsort(turn, kind="stable")[:MOST_EDGES]])]
