"""Hiding a tenth of the links from each run, and asking whether the runs predict them."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..backend import Array, Device, pair_keys, split_keys, sum_by, to_host, unordered_keys
from ..graph import EdgeList, Graph
from ..modularity import GraphBatch, fixed_weights

FOLDS = 10  # as in kernels/detection/links.cu


@dataclass(frozen=True)
class Folds:
    """Run i is blind to fold `i % FOLDS` of repeat `i // FOLDS`, but sees every vertex."""

    key: int
    n_repeats: int = 1

    def of(self, graph: Graph, device: Device) -> Array:
        """Return repeats by edges: the fold of each, or a higher number if it is never hidden."""
        return graph.derived(self, device)

    def visible(self, graph: Graph, runs: np.ndarray, device: Device) -> GraphBatch:
        """Return the graph as each of these runs sees it."""
        repeat, fold = device.asarray(runs // FOLDS), device.asarray(runs % FOLDS, np.uint8)
        is_seen = self.of(graph, device).take(repeat, axis=0) != fold[:, None]
        return GraphBatch.masked(graph, is_seen, device)

    def visible_graph(self, graph: Graph, fold: int, device: Device) -> Graph:
        """As `visible`, for one run of the first repeat, and with any directions."""

        def seen(links: EdgeList, folds: Array) -> EdgeList:
            return EdgeList(*(column[folds != fold] for column in links))

        edges = seen(graph.edges_on(device), self.of(graph, device)[0])
        arcs = seen(*self.of_arcs(graph, device)) if graph.directed else None
        return Graph(graph.index, edges, graph.report, arcs)

    def of_arcs(self, graph: Graph, device: Device) -> tuple[EdgeList, Array]:
        """Return the arcs with their folds in the first repeat. An undirected edge is two arcs."""
        xp, edges, folds = device.xp, graph.edges_on(device), self.of(graph, device)[0]
        if not graph.directed:
            reverse = edges.destination, edges.source, edges.weight
            return EdgeList(*map(xp.concatenate, zip(edges, reverse, strict=True))), xp.tile(
                folds, 2
            )
        arcs = graph.arcs_on(device)
        return arcs, folds[xp.searchsorted(pair_keys(*edges[:2]), unordered_keys(*arcs[:2]))]

    def __call__(self, graph: Graph, device: Device) -> Array:
        folds = device.xp.empty((self.n_repeats, graph.n_edges), device.xp.uint8)
        device.launch(
            "assign_folds",
            device.blocks(folds.size, steps=8),
            adjacency=graph.adjacency_on(device),
            edges=graph.edges_on(device),
            n_edges=graph.n_edges,
            key=self.key,
            n_repeats=len(folds),
            folds=folds,
        )
        return folds


class Prediction(NamedTuple):
    """Of the weight of the hidden links, the share that fell where the runs expected links."""

    found: float
    by_chance: float
    n_links: float
    """What the hidden links are worth, in links of equal weight."""

    @property
    def excess(self) -> float:
        """0 for chance and 1 for no miss."""
        return (self.found - self.by_chance) / max(1 - self.by_chance, 1e-9)

    @property
    def z(self) -> float:
        """The lead over chance in standard errors. By the wider error, a few hits do not count."""
        variance = max(share * (1 - share) for share in (self.found, self.by_chance))
        return (self.found - self.by_chance) * math.sqrt(self.n_links / max(variance, 1e-9))


def predict_inside(graph: Graph, folds: Folds, runs: Array, device: Device) -> Prediction:
    """Score runs that expect links inside their communities."""
    xp, blocks, scores = device.xp, device.blocks(graph.n_edges), []
    for repeat, first in enumerate(range(0, len(runs), FOLDS)):
        labels = runs[first : first + FOLDS]
        sums, squares = xp.zeros(graph.n_vertices + 1, np.int64), xp.empty(blocks, np.float64)
        device.launch(
            "weigh_hidden_links",
            blocks,
            edges=graph.edges_on(device),
            n_edges=graph.n_edges,
            weights=graph.derived(fixed_weights, device),
            folds=folds.of(graph, device)[repeat],
            runs=labels,
            n_runs=len(labels),
            n_vertices=graph.n_vertices,
            inside=sums[:1],
            by_vertex=sums[1:],
            squares=squares,
        )
        (inside,), by_vertex = np.split(to_host(sums), [1])
        if (total := int(by_vertex.sum()) // 2) == 0:
            continue
        share = by_vertex / (2 * total)
        volumes = (np.bincount(own, share) for own in to_host(labels))
        by_chance = np.mean([(volume * volume).sum() for volume in volumes])
        scores.append((int(inside) / total, by_chance, total**2 / to_host(squares).sum()))
    return Prediction(*np.mean(scores or [(0, 0, 0)], axis=0).tolist())


def predict_between(graph: Graph, folds: Folds, runs: Array, device: Device) -> Prediction:
    """Score runs that expect links wherever they saw more than chance puts between two groups."""
    xp, ((source, destination, _), fold) = device.xp, folds.of_arcs(graph, device)
    source, destination, fold = (column[fold < FOLDS] for column in (source, destination, fold))
    n_arcs, found, by_chance = max(len(fold), 1), 0, 0.0
    for run, labels in enumerate(runs):
        tails, heads = labels.take(source), labels.take(destination)
        out, into = (device.bincount(end, graph.n_vertices) / n_arcs for end in (tails, heads))
        pairs, pair = xp.unique(pair_keys(tails, heads), return_inverse=True)
        hidden, seen = (
            sum_by(pair, part, len(pairs), device) for part in (fold == run, fold != run)
        )
        tail, head = split_keys(pairs)
        chance = out[tail] * into[head]
        is_expected = seen > chance * seen.sum()
        found += int((hidden * is_expected).sum())
        by_chance += float((chance * is_expected).sum())
    return Prediction(found / n_arcs, by_chance / len(runs), n_arcs / (1 if graph.directed else 2))
