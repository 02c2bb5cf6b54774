"""All that a history holds."""

import json
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..detection import Options, Result
from ..errors import InputError
from ..graph import ReadReport
from ._ledger import Ledger
from ._rows import TimedRows
from ._windows import Windows

MOST_DIGESTS = 2**25


@dataclass(frozen=True, eq=False)
class State:
    ledger: Ledger
    facts: dict[str, Any]
    """The summary, less what the ledger counts."""
    digests: pd.DataFrame
    """Of the rows that it has had since `facts["digests_from"]`, in order of time."""
    batches: np.ndarray
    """The digest of each input."""
    open_tables: dict[str, pd.DataFrame]
    """The rows from the last window's start on, if it has them."""
    latest: Result | None
    """None if it was rewound."""

    @cached_property
    def windows(self) -> Windows:
        return Windows.from_summary(self.facts)

    @cached_property
    def bounds(self) -> tuple[np.ndarray, np.ndarray]:
        return self.windows.first(len(self.ledger))

    @property
    def options(self) -> Options:
        return Options(**self.facts["options"])

    @property
    def report(self) -> ReadReport:
        return ReadReport(**self.facts["input"])

    @property
    def digests_from(self) -> float:
        return -np.inf if self.facts["digests_from"] is None else self.facts["digests_from"]

    @property
    def closed_until(self) -> float:
        """The time before which a new row would change a window that cannot be found again."""
        starts, ends = self.bounds
        if len(starts) == 0:
            return -np.inf
        is_open = starts[-1] >= self.digests_from
        return (ends[:-1] if is_open else ends).max(initial=starts[-1]).item()

    def with_fewer_digests(self, needed_from: np.ndarray) -> "State":
        """Forget the oldest windows' digests beyond the limit, so that a job can run for ever."""
        if len(times := self.digests["time"]) <= MOST_DIGESTS:
            return self
        starts, _ = self.bounds
        first = starts.searchsorted(needed_from.min(initial=times.iloc[-MOST_DIGESTS]), "right") - 1
        if first <= 0 or (since := starts[first].item()) <= self.digests_from:
            return self
        digests = self.digests[times >= since].reset_index(drop=True)
        return replace(self, digests=digests, facts=self.facts | {"digests_from": since})

    def open_rows(self) -> TimedRows | None:
        if not self.open_tables:
            return None
        return TimedRows.from_saved(self.open_tables, self.report, self.facts["directed"])


def rewound(state: State, place: int) -> State:
    """Return it as it was before a window: up to the last one that has rows."""
    (starts, ends), clock = state.bounds, state.windows.clock
    cut = max(starts[place], ends[place - 1]) if place else -np.inf
    if starts[place] < min(cut, state.digests_from):
        raise InputError(
            f"the windows overlap, and the history has no digests of the rows before "
            f"{clock.text(state.digests_from)}; rewind no further, or track the whole log afresh"
        )
    digests = state.digests[state.digests["time"] < cut]
    filled = state.ledger.of("windows", 0, place).query("rows > 0")
    last = digests["time"].iloc[-1].item() if len(digests) else None
    n_windows = int(filled["window"].iloc[-1]) + 1 if len(filled) else 0
    facts: dict[str, Any] = state.facts | {
        "last_time": last,
        "rewound_to": starts[place].item(),
        "input": state.facts["input"] | {"rows": 0},
        "left_out": {},
    }
    if n_windows:
        facts["options"] = json.loads(filled["handed_on"].iloc[-1])["options"]
    if facts["digests_from"] is not None:
        facts["digests_from"] = (
            min(state.digests_from, ends[n_windows - 1].item()) if n_windows else None
        )
    return State(state.ledger.head(n_windows), facts, digests, state.batches, {}, None)
