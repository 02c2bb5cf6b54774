"""The one step from a fresh answer and the past to lasting numbers and their events."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..backend import Array, Device, Frame, pair_keys, to_host
from ..graph import Graph
from ._holding import Pieces, hold
from ._numbers import EVENTS, NO_FLOWS, NOBODY, Flows, first_of_each, trace
from ._past import Past, neighbourhoods

_NOTHING = np.empty(0, np.int32)
_NAMES = pd.array(EVENTS, "string[pyarrow]")


class Carried(NamedTuple):
    labels: Array
    """Numbered by size."""
    numbers: np.ndarray
    """The lasting number of each label."""
    tables: dict[str, Frame | Callable[[], Frame]]
    """`events` and `flows`, and for the next run `remembered` and `neighbourhoods`."""
    facts: dict[str, Any]
    """`next_partition`, and as `previous` the counts of what changed, or None in a first run."""


def carry(
    past: Past | None,
    graph: Graph,
    labels: Array,
    samples: Array,
    *,
    has_structure: bool,
    remember: int,
    constrain: Callable[[Array], Array],
    device: Device,
) -> Carried:
    """Keep what today's samples still support of the past's communities, and number them all."""
    index, changes = graph.index, None
    if past is None:
        next_number = int(labels.max()) + 1
        numbers, flows = np.arange(next_number, dtype=np.int32), NO_FLOWS
        events, confidence = dict.fromkeys(EVENTS, NO_FLOWS), np.empty(0)
        remembered = index.take(_NOTHING).table({"partition": _NOTHING, "runs_ago": _NOTHING})
    else:
        old, has_news = past.seen_in(graph, device)
        labels = constrain(hold(old, has_news, labels, samples, graph, device))
        sizes = to_host(device.bincount(labels))
        flows = Flows.count(old, labels, past.sizes, sizes, device)
        recalled = past.recall(labels, sizes, graph, device)
        numbers, next_number, events = trace(flows, recalled, sizes, past.sizes, len(past.sizes))
        confidence = _event_confidence(
            events, old, labels, samples, past.sizes, past.trust, has_structure, device
        )
        remembered = past.to_remember(events["continued"], remember)
        changes = {
            "shared_vertices": int(flows.shared.sum()),
            "kept_number": int(flows.shared[flows.previous == numbers[flows.label]].sum()),
            "events": {name: len(each) for name, each in events.items()},
        }
    tables = {
        "events": index.frames.adopt(event_table(events, numbers, confidence)),
        "flows": index.frames.table(_flow_columns(flows, numbers)),
        "remembered": index.frames.adopt(remembered),
        "neighbourhoods": partial(_neighbourhood_table, graph, device.local),
    }
    return Carried(labels, numbers, tables, {"next_partition": next_number, "previous": changes})


def after_silence(past: Past, remember: int) -> tuple[Past, pd.DataFrame]:
    """Return what is left after a run that saw no vertex, and its events."""
    ended, remembered = np.flatnonzero(past.sizes), past.to_remember(NO_FLOWS, remember)
    events = event_table({"ended": Flows.of(ended, NOBODY)}, _NOTHING, past.trust[ended])
    return Past(past.vertices.head(0), np.empty(0), remembered, past.next_number), events


def _neighbourhood_table(graph: Graph, device: Device) -> Frame:
    """The next run knows these vertices by their rows in a table."""
    index, rows = graph.index, device.xp.arange(graph.n_vertices, dtype=np.int32)
    hashes = neighbourhoods(graph, index.to_codes(rows), device)
    return index.frames.table({"hash": index.to_rows(hashes)})


def event_table(events: dict[str, Flows], numbers: np.ndarray, confidence: Array) -> pd.DataFrame:
    kinds = np.repeat([*map(EVENTS.index, events)], [*map(len, events.values())])
    columns = _flow_columns(Flows.joined(*events.values()), numbers)
    return pd.DataFrame({"event": _NAMES.take(kinds), **columns, "confidence": confidence})


def _flow_columns(flows: Flows, numbers: np.ndarray) -> dict[str, np.ndarray]:
    partition = np.append(numbers, np.int32(NOBODY))[flows.label]
    return {"previous": flows.previous, "partition": partition, "shared": flows.shared}


def _event_confidence(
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
