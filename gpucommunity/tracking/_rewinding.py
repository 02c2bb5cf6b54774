"""A history as it was before one of its windows."""

import json
from typing import Any

import numpy as np

from ..errors import InputError
from ._state import State


def rewound(state: State, place: int) -> State:
    """Keep the earlier windows up to the last that has rows, and the digests of those rows."""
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
