"""A result's levels as tables, and the folders of format version 1."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from ..backend import Frame
from ..graph import frames_of
from ..storage import STATE, Saved
from ._assembly import Contents, LevelView, view_of
from ._levels import Choice
from ._options import Options
from ._tables import OWN_FACTS, OWN_TABLES

OTHER_TABLES = tuple(f"other_{name}" for name in OWN_TABLES)
_STATE = {*OTHER_TABLES, "remembered", "neighbourhoods", "started_from", "holdings"}


def saved_name(table: str) -> str:
    """Return the name that puts a table among a folder's answers, or its inner state."""
    return f"{STATE}/{table}" if table in _STATE else table


def other_levels(
    views: list[Any], shown: int, own: Mapping[str, Frame]
) -> tuple[dict[str, Frame], dict[str, Any]]:
    """Return the other levels' tables end to end, with a column `level`, and their summaries."""
    others = {level: view_of(views, level) for level in range(len(views)) if level != shown}
    concat, tables = frames_of(own["vertices"]).module.concat, {}
    for name, saved_as in zip(OWN_TABLES, OTHER_TABLES, strict=True):
        parts = [view.table(name).assign(level=level) for level, view in others.items()]
        parts = parts or [own[name].head(0).assign(level=0)]
        tables[saved_as] = concat(parts, ignore_index=True)
    return tables, {str(level): view.summary for level, view in others.items()}


def saved_contents(saved: Saved) -> Contents:
    tables, summary = (
        _from_version_1(saved) if saved.version == 1 else (saved.tables, dict(saved.summary))
    )
    summary.pop("started_from", None)  # the command line's, with a table of that name
    others, level = summary.pop("other_levels"), summary["level"]
    views = [LevelView(_unstacked(tables, int(n)), own, None) for n, own in others.items()]
    views.insert(level, LevelView(*own_part(tables, summary), None))
    return Contents(level, views, tables, summary, None)


def own_part(
    tables: dict[str, Frame], summary: dict[str, Any]
) -> tuple[dict[str, Frame], dict[str, Any]]:
    return {name: tables[name] for name in OWN_TABLES}, {name: summary[name] for name in OWN_FACTS}


def _unstacked(tables: dict[str, Frame], level: int) -> dict[str, Frame]:
    parts = (tables[name] for name in OTHER_TABLES)
    rows = (part[part["level"] == level].drop(columns="level") for part in parts)
    return {name: own.reset_index(drop=True) for name, own in zip(OWN_TABLES, rows, strict=True)}


def _from_version_1(saved: Saved) -> tuple[dict[str, Frame], dict[str, Any]]:
    """Return the tables and summary as those of a result with one level."""
    tables, summary = dict(saved.tables), dict(saved.summary)
    vertices, resolution = tables["vertices"], summary.get("resolution")
    level = [0, summary["n_communities"], resolution or np.nan, summary["modularity"], np.nan]
    names = ["level", "n_communities", "resolution", "modularity", "stability"]
    tables |= {
        "levels": pd.DataFrame([level], columns=names),
        "hierarchy": vertices[["vertex", "partition"]].rename(columns={"partition": "level_0"}),
        "memberships": vertices[["vertex", "partition"]].assign(probability=vertices["confidence"]),
        "events": tables["events"].assign(confidence=np.nan),
        "neighbourhoods": pd.DataFrame({"hash": np.empty(0, np.int64)}),
        "remembered": vertices[["vertex", "partition"]].head(0).assign(runs_ago=np.int32(0)),
    }
    origin: Any = "sbm" if summary["method"] == "sbm" else "consensus"
    summary = (
        {"resolution": resolution, "weighting": "none", "directed": False}
        | summary
        | {
            "level": 0,
            "communities_by_level": [summary["n_communities"]],
            "other_levels": {},
            "stability": None,
            "hidden_links": None,
            "choice": asdict(Choice(origin, resolution, "only scale")),
            "options": asdict(Options(summary["method"], **summary["options"])),
        }
    )
    return tables, summary
