"""Tagging new vertices under the fitted model, with the old ones frozen.

A newcomer belongs to an old community, with odds by size, or to none. Each link to a tagged
vertex multiplies a community's odds by the model's rate for that link, as far as the neighbour's
own tag can be trusted, and by less for each further link to the same community. Tags spread
outwards in waves and never change, so none can come back as evidence for itself.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..backend import (
    PANDAS,
    Advance,
    Array,
    Device,
    Frame,
    Frames,
    pair_keys,
    run_starts,
    sum_runs,
    to_host,
)
from ..graph import Graph, VertexIndex, frames_of, holds_objects
from ..planted import EVIDENCE_UNIT, Fit, Links
from ._numbers import NOBODY, renumbered

_OUTSIDER_ODDS = 0.1
"""The prior odds that a newcomer belongs to none of the old communities."""
_MOST_CONFIDENCE = 0.99
"""Even among members that are all certain, one tag in a hundred fails in the next run."""
_MOST_WAVES = 32
_MOST_CORRELATION = 0.9


def fit_rates(graph: Graph, labels: Array, device: Device) -> tuple[Array, dict[str, Any]]:
    """Return what prediction needs of the model: each community's rate, and the rest."""
    fit = Fit.of(Links.of(graph, device), labels)
    between, evidence = float(fit.whole.rate_between[0]), to_host(fit.bin_evidence[0])
    return device.asarray(between * np.exp(to_host(fit.affinity[0]).astype(np.float64))), {
        "rate_between": between,
        "link_correlation": _link_correlation(graph, labels, device),
        "weight_bounds": to_host(fit.links.bounds).tolist(),
        "weight_evidence": (evidence[: fit.links.n_bins] * EVIDENCE_UNIT).tolist(),
    }


def _link_correlation(graph: Graph, labels: Array, device: Device) -> float:
    """Return how far two links of one vertex go together in leaving its community, from 0 to 1."""
    source, destination, _ = graph.edges_on(device)
    leaves = device.xp.flatnonzero(labels.take(source) != labels.take(destination))
    out: Array = sum(
        to_host(device.bincount(end.take(leaves), len(labels))) for end in (source, destination)
    )
    degree = np.diff(to_host(graph.adjacency_on(device).offsets))
    out, degree = out[degree > 1].astype(float), degree[degree > 1]
    if not 0 < out.sum() < degree.sum():
        return 0.0
    one, both = np.mean(out / degree), np.mean(out * (out - 1) / degree / (degree - 1))
    return round(float(np.clip((both - one**2) / (one - one**2), 0, _MOST_CORRELATION)), 4)


class _Tags(NamedTuple):
    community: Array
    """A row of the table of communities, or `NOBODY`."""
    confidence: Array


class _Arcs(NamedTuple):
    newcomer: Array
    neighbour: Array
    weight_odds: Array

    def where(self, kept: Array) -> "_Arcs":
        return _Arcs(*(column[kept] for column in self))


@dataclass(frozen=True, eq=False)
class Predictor:
    """A result's tables. Its IDs are indexed at the first need, and only once."""

    vertices: Frame
    communities: pd.DataFrame
    """Sorted by `partition`."""
    model: dict[str, Any]

    def tag(self, graph: Graph, min_confidence: float, device: Device, advance: Advance) -> Frame:
        xp, rows = device.xp, self._rows_of(graph.index)
        partition, confidence = (
            device.asarray(self._frames.array(self.vertices[name])[rows])
            for name in ("partition", "confidence")
        )
        numbers, is_new = (
            device.asarray(self.communities["partition"].to_numpy()),
            device.asarray(rows < 0),
        )
        tags = _Tags(
            xp.where(is_new, NOBODY, xp.searchsorted(numbers, partition)),
            xp.where(is_new, 0.0, confidence),
        )
        arcs = self._arcs(graph, device)
        arcs = arcs.where(is_new[arcs.newcomer])
        for _ in range(_MOST_WAVES):
            informative = arcs.where(tags.community[arcs.neighbour] != NOBODY)
            if len(informative.newcomer) == 0:
                break
            advance(1)
            vertex, likeliest = self._likeliest(informative, tags, device)
            tags.confidence[vertex] = likeliest.confidence
            sure = likeliest.confidence >= min_confidence
            if not sure.any():
                break
            tags.community[vertex[sure]] = likeliest.community[sure]
            arcs = arcs.where(tags.community[arcs.newcomer] == NOBODY)

        new = xp.flatnonzero(is_new)
        partition = renumbered(tags.community[new], numbers).astype(np.int32)
        tagged = {"partition": partition, "confidence": tags.confidence[new]}
        return graph.index.among(new).table(tagged)

    def _arcs(self, graph: Graph, device: Device) -> _Arcs:
        xp, adjacency = device.xp, graph.adjacency_on(device)
        bounds, evidence = (
            xp.asarray(self.model[f"weight_{part}"]) for part in ("bounds", "evidence")
        )
        weight = graph.edges_on(device).weight.take(adjacency.edges)
        odds = xp.exp(evidence)[xp.searchsorted(bounds, weight)]
        columns = graph.report.columns
        # A matrix or graph has no columns to tell by, and is unweighted if it holds only ones.
        if "weight" not in columns and ("source" in columns or (weight == 1).all()):
            odds = xp.ones_like(odds)  # an absent weight is not a light one
        owner = xp.searchsorted(adjacency.offsets, xp.arange(len(weight)), side="right") - 1
        return _Arcs(owner, adjacency.neighbours, odds)

    def _likeliest(self, arcs: _Arcs, tags: _Tags, device: Device) -> tuple[Array, _Tags]:
        """Return the arcs' newcomers, with the likeliest linked community of each."""
        xp, between = device.xp, self.model["rate_between"]
        share, rate = device.asarray(self._shares), device.asarray(self._rates)
        cells = pair_keys(arcs.newcomer, tags.community[arcs.neighbour])
        order = xp.argsort(cells, kind="stable")
        cells, arcs = cells[order], arcs.where(order)
        trust, community = tags.confidence[arcs.neighbour], tags.community[arcs.neighbour]
        # As in Polya's urn, each link to a community makes the next likelier, member or not.
        correlation = self.model.get("link_correlation", 0.0)
        earlier = xp.arange(len(cells)) - xp.searchsorted(cells, cells)
        echo = trust * earlier / share[community] * correlation / (1 - correlation)
        if_inside = xp.log1p(trust * (rate[community] * arcs.weight_odds - 1) + echo)
        if_outside = xp.log1p(trust * (between - 1) + echo)

        # One row a newcomer and linked community. Odds are against a community without a link.
        starts = run_starts(cells, device)
        vertex, community = arcs.newcomer[starts[:-1]], community[starts[:-1]]
        log_odds = xp.log(share[community]) + sum_runs(if_inside - if_outside, starts, device)
        vouched = sum_runs(trust, starts, device) / xp.diff(starts)
        outsider = sum_runs(xp.log1p(echo) - if_outside, run_starts(arcs.newcomer, device), device)

        starts = run_starts(vertex, device)
        best = xp.lexsort(xp.stack([-log_odds, vertex]))[starts[:-1]]
        top = log_odds[best]
        own_top = top[xp.searchsorted(vertex[best], vertex)]
        linked = sum_runs(xp.exp(log_odds - own_top), starts, device)
        unlinked = xp.maximum(1 - sum_runs(share[community], starts, device), 1e-300)
        elsewhere = xp.logaddexp(xp.log(unlinked), np.log(_OUTSIDER_ODDS) + outsider) - top
        confidence = xp.exp(-xp.logaddexp(xp.log(linked), elsewhere))
        # The neighbours in one community leave it together, so their number removes no doubt.
        confidence = xp.minimum(confidence, _MOST_CONFIDENCE * vouched[best])
        return vertex[best], _Tags(community[best], confidence)

    def _rows_of(self, index: VertexIndex) -> Array:
        """Return each vertex's row in `vertices`, or -1."""
        old = VertexIndex.from_table(
            self.vertices.drop_duplicates("side")
            if "side" in self.vertices
            else self.vertices.head(1)
        )
        old.codes_from(index.take(np.zeros(1, np.int32)))  # refuses other sides
        return self._ids.get_indexer(_text_index(index.by_code.table({}), self._frames))

    @property
    def _frames(self) -> Frames:
        return frames_of(self.vertices)

    @cached_property
    def _ids(self) -> Any:
        return _text_index(self.vertices, self._frames)

    @cached_property
    def _shares(self) -> np.ndarray:
        return self.communities["size"].to_numpy() / len(self.vertices)

    @cached_property
    def _rates(self) -> np.ndarray:
        return self.communities["rate"].to_numpy()


def _text_index(table: Frame, frames: Frames) -> Any:
    """Return IDs as text, by which integers and text match, after any side."""
    ids = table["vertex"]
    ids = frames.adopt(ids.map(str) if holds_objects(ids) else ids).astype(str)
    if "side" in table.columns:
        ids = frames.adopt(table["side"]).astype(str) + "\n" + ids
    # pandas keeps the hash table of an index of objects, but not that of Arrow's text.
    return pd.Index(ids, dtype=object) if frames is PANDAS else frames.module.Index(ids)
