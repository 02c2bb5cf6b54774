"""The one step from a fresh answer and the past to an answer under lasting numbers."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..backend import Array, Device, Frame, to_host
from ..graph import Graph
from ._events import event_confidence, event_table, flow_columns
from ._holding import hold
from ._numbers import EVENTS, NO_FLOWS, NOBODY, Flows, trace
from ._past import Past, neighbourhoods

_NOTHING = np.empty(0, np.int32)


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
        confidence = event_confidence(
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
        "flows": index.frames.table(flow_columns(flows, numbers)),
        "remembered": index.frames.adopt(remembered),
        "neighbourhoods": partial(_hash_table, graph, device.local),
    }
    return Carried(labels, numbers, tables, {"next_partition": next_number, "previous": changes})


def after_silence(past: Past, remember: int) -> tuple[Past, pd.DataFrame]:
    """Return what is left after a run that saw no vertex, and its events."""
    ended, remembered = np.flatnonzero(past.sizes), past.to_remember(NO_FLOWS, remember)
    events = event_table({"ended": Flows.of(ended, NOBODY)}, _NOTHING, past.trust[ended])
    return Past(past.vertices.head(0), np.empty(0), remembered, past.next_number), events


def _hash_table(graph: Graph, device: Device) -> Frame:
    """The next run knows these vertices by their rows in a table."""
    index, rows = graph.index, device.xp.arange(graph.n_vertices, dtype=np.int32)
    hashes = neighbourhoods(graph, index.to_codes(rows), device)
    return index.frames.table({"hash": index.to_rows(hashes)})
