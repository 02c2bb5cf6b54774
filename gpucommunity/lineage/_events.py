"""The table of events, and how far each can be trusted."""

import numpy as np
import pandas as pd

from ..backend import Array, Device, pair_keys
from ._numbers import EVENTS, NOBODY, Flows
from ._pieces import Pieces, first_of_each

_NAMES = pd.array(EVENTS, "string[pyarrow]")


def event_table(events: dict[str, Flows], numbers: np.ndarray, confidence: Array) -> pd.DataFrame:
    kinds = np.repeat([*map(EVENTS.index, events)], [*map(len, events.values())])
    columns = flow_columns(Flows.joined(*events.values()), numbers)
    return pd.DataFrame({"event": _NAMES.take(kinds), **columns, "confidence": confidence})


def flow_columns(flows: Flows, numbers: np.ndarray) -> dict[str, np.ndarray]:
    partition = np.append(numbers, np.int32(NOBODY))[flows.label]
    return {"previous": flows.previous, "partition": partition, "shared": flows.shared}


def event_confidence(
    events: dict[str, Flows],
    old: Array,
    labels: Array,
    samples: Array,
    old_sizes: np.ndarray,
    old_trust: np.ndarray,
    has_structure: bool,
    device: Device,
) -> np.ndarray:
    """Return how far today's samples bear out each event, at most the trust in its communities.

    `old_sizes` and `old_trust` are by number. Today's trust is the cohesion, or 0 in mere noise.
    """
    pieces, gathered = (Pieces(each, labels, samples, device) for each in (old, labels))
    trust = gathered.whole[np.argsort(gathered.new)] * has_structure
    keys = pair_keys(pieces.old, pieces.new)
    order = np.argsort(keys)

    def with_largest_other(flows: Flows, side: np.ndarray, alone: float) -> np.ndarray:
        """Say how often a flow is with the largest other piece of its community on one side."""
        own = order[keys[order].searchsorted(pair_keys(flows.previous, flows.label))]
        first = first_of_each(side)
        second = first_of_each(side, np.argsort(first == np.arange(len(side)), kind="stable"))
        other = np.where(first[own] == own, second[own], first[own])
        # A number that gives way to a returning one has no second piece to be judged against.
        return np.where(other == own, alone, pieces.together(own, other))

    lasting, is_old = np.zeros(len(old_sizes)), pieces.old != NOBODY
    np.maximum.at(lasting, pieces.old[is_old], (pieces.whole * pieces.sizes)[is_old])
    ended = events["ended"].previous
    borne_out = {
        "ended": 1 - lasting[ended] / old_sizes[ended],
        "merged": with_largest_other(events["merged"], pieces.new, alone=1),
        "split": 1 - with_largest_other(events["split"], pieces.old, alone=0),
    }
    confidence = []
    for name, flows in events.items():
        before = 1.0 if name in ("born", "returned") else old_trust[flows.previous]
        after = has_structure if name == "ended" else trust[flows.label]
        confidence.append(np.minimum(np.minimum(before, after), borne_out.get(name, 1)))
    return np.concatenate(confidence)
