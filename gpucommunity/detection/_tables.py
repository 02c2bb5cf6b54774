"""The tables and the summary of one level."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..backend import Array, Device, Frame, count_true, to_host
from ..ensemble import confused_with, group_stability
from ..graph import Graph
from ..lineage import fit_rates, renumbered
from ..modularity import GraphBatch, modularity_terms
from ..partition import main_communities
from ..report import SURE
from ._confidence import place
from ._finding import Level
from ._hidden import Prediction
from ._links import community_links
from ._verdict import verdict

OWN_TABLES = ("vertices", "communities", "links", "memberships", "blocks", "cores")
OWN_FACTS = (
    *("verdict", "n_communities", "modularity", "mean_confidence", "share_sure"),
    *("stability", "hidden_links", "resolution", "choice", "model"),
)
"""These two are what differs from level to level."""
_COMMUNITY_COLUMNS = ("partition", "runner_up", "confused_with", "source", "destination")


class Groups(NamedTuple):
    """Building blocks or cores, which all levels share."""

    of_vertex: Array
    scores: dict[str, Array]
    count: int  # type: ignore[assignment]
    """The later groups are too small to list."""


@dataclass(frozen=True, eq=False)
class Tabulator:
    graph: Graph
    predict: Callable[[Array], Prediction]
    groups: dict[str, Groups]
    device: Device

    def __call__(self, level: Level, numbers: Array) -> tuple[dict[str, Frame], dict[str, Any]]:
        """Return a level's `OWN_TABLES` and `OWN_FACTS`, with these community numbers."""
        graph, device, xp, labels = self.graph, self.device, self.device.xp, level.labels
        index, frames, (runs, samples, stability, _) = (
            graph._index,
            graph._index.frames,
            level.evidence,
        )

        def lasting(**columns: Array) -> dict[str, Array]:
            return {
                name: renumbered(column, numbers) if name in _COMMUNITY_COLUMNS else column
                for name, column in columns.items()
            }

        placed, (rate, model) = place(labels, samples, device), fit_rates(graph, labels, device)
        vertices = lasting(
            partition=labels, confidence=placed.confidence, runner_up=placed.runner_up
        )
        communities = lasting(
            **group_stability(samples, labels, device),
            confused_with=confused_with(samples, labels, device),
            rate=rate,
            **index.sizes_by_side(labels, len(numbers)),
        )
        shares = lasting(partition=placed.communities, probability=placed.probabilities)
        tables = {
            "communities": frames.table({"partition": numbers, **communities}),
            "links": frames.table(lasting(**community_links(graph, labels, device))),
            "memberships": index.take(placed.members).table(shares),
        }
        for name, (of_vertex, scores, count) in self.groups.items():
            vertices[name] = xp.where(of_vertex < count, of_vertex, -1).astype(xp.int32)
            hosts = lasting(partition=main_communities(of_vertex, labels, device))
            columns = {name: xp.arange(count, dtype=xp.int32)}
            tables[f"{name}s"] = frames.table(
                columns | {key: column[:count] for key, column in (hosts | scores).items()}
            )

        prediction = self.predict(runs)
        is_division = 1 < len(numbers) < graph.n_vertices
        summary = {
            "verdict": verdict(is_division, prediction, stability),
            "n_communities": len(numbers),
            "modularity": modularity_of(graph, labels, device),
            "mean_confidence": float(to_host(placed.confidence.sum())) / graph.n_vertices,
            "share_sure": count_true(placed.confidence >= SURE) / graph.n_vertices,
            "stability": round(stability, 4),
            "hidden_links": {
                name: round(getattr(prediction, name), 4) for name in ("found", "by_chance", "z")
            },
            "resolution": level.choice.resolution,
            "choice": vars(level.choice).copy(),
            "model": model,
        }
        return {"vertices": index.table(vertices), **tables}, summary


def modularity_of(graph: Graph, labels: Array, device: Device) -> float:
    return float(modularity_terms(GraphBatch.of(graph, device), labels).modularity()[0])
