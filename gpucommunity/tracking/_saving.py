"""A history's tables as they are shown and saved, and the folders of format version 2."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from .. import detection
from ..backend import Frame
from ..detection import Previous, Result
from ..storage import STATE, Saved, as_state, to_json
from ._digests import digests_of
from ._ledger import BY_WINDOW, Ledger
from ._rows import OPEN_TABLES, TimedRows
from ._state import State

_ANSWERS = ("windows", *BY_WINDOW)
_INNER_COLUMNS = {"neighbourhoods": ("vertices", "hash"), "handed_on": ("windows", "handed_on")}
_LATEST = "latest_"


def _of_latest(name: str) -> str:
    return _LATEST + name.removeprefix(f"{STATE}/")


_INNER = (*_INNER_COLUMNS, "digests", "batches", *OPEN_TABLES, *map(_of_latest, detection.TABLES))
TABLES = (*_ANSWERS, *as_state(dict.fromkeys(_INNER)))


def shown(state: State, table: pd.DataFrame) -> pd.DataFrame:
    """Return a table of the ledger without its inner columns, and with the windows' own times."""
    places, clock = table["window"].to_numpy(), state.windows.clock
    starts, ends = (clock.shown(times)[places] for times in state.bounds)
    inner = [column for _, column in _INNER_COLUMNS.values() if column in table]
    table = table.drop(columns=inner).assign(window=starts)
    if "handed_on" in inner:
        table.insert(1, "end", ends)
    return table


def to_save(state: State) -> tuple[dict[str, Frame], dict[str, Any]]:
    """Return the tables, and what the summary gains."""
    tables = state.ledger.tables
    own, latest = state.latest._to_save() if state.latest else ({}, None)
    inner = {name: tables[of][[column]] for name, (of, column) in _INNER_COLUMNS.items()}
    inner |= {"digests": state.digests, "batches": pd.DataFrame({"digest": state.batches})}
    if (records := state.report.records) is None or records["keep_values"]:
        inner |= state.open_tables
    inner |= {_of_latest(name): table for name, table in own.items()}
    answers = {name: shown(state, tables[name]) for name in _ANSWERS}
    return answers | as_state(inner), {"latest": latest}


def from_saved(saved: Saved) -> State:
    tables, facts = saved.tables, dict(saved.summary)
    own = {n.removeprefix(_LATEST): table for n, table in tables.items() if n.startswith(_LATEST)}
    summary = facts.pop("latest")
    latest = summary and Result._from_saved(replace(saved, tables=own, summary=summary))
    starts = pd.Index(tables["windows"]["window"]).sort_values()
    ledger = Ledger({name: _by_place(tables[name], starts) for name in _ANSWERS})
    counted = ledger.summary()
    facts = {name: value for name, value in facts.items() if name not in counted}
    open_tables = {name: tables[name] for name in OPEN_TABLES if name in tables}
    if saved.version == 2:
        return _from_version_2(
            State(ledger, facts, None, np.empty(0, int), open_tables, latest), saved
        )
    for name, (of, column) in _INNER_COLUMNS.items():
        ledger.tables[of][column] = tables[name][column]
    batches = tables["batches"]["digest"].to_numpy()
    return State(ledger, facts, tables["digests"], batches, open_tables, latest)


def _by_place(table: pd.DataFrame, starts: pd.Index) -> pd.DataFrame:
    table = table.drop(columns="end", errors="ignore")
    table["window"] = starts.get_indexer(table["window"])
    return table.sort_values("window", kind="stable", ignore_index=True)


def _from_version_2(state: State, saved: Saved) -> State:
    """That has the inner state of its last two windows, and the rows of its last, and no more."""
    facts, last = dict(state.facts), len(state.ledger) - 1
    windows, vertices = state.ledger.tables["windows"], state.ledger.tables["vertices"]
    handed_on = pd.Series(to_json({"options": facts["options"]}), windows.index, "string[pyarrow]")
    known, hashes = {last: Previous.of_result(state.latest)}, np.zeros(len(vertices), np.int64)
    if before := facts.pop("started_from"):
        place = windows["window"][:last][windows["rows"][:last] > 0].max()
        known[place] = Previous.from_saved(saved.tables["started_from"], before)
    for place, (past, own) in known.items():
        handed_on[place] = to_json({name: fact for name, fact in own.items() if fact is not None})
        if past.neighbourhoods is not None:
            hashes[vertices["window"] == place] = past.neighbourhoods
    windows["handed_on"], vertices["hash"] = handed_on, hashes
    since = state.bounds[0][-1].item() if last else None
    facts |= {"key": [], "level": None, "rewound_to": None, "digests_from": since}
    rows = TimedRows.from_saved(state.open_tables, state.report, facts["directed"])
    return replace(state, facts=facts, digests=digests_of(rows))
