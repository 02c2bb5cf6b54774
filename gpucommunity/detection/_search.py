"""Choosing one partition, without asking the user for an algorithm or a resolution."""

import logging
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..backend import Array, Device, pair_keys, stream_key
from ..ensemble import Columns, LouvainRuns, edge_consensus, edge_shares, exponential_noise
from ..graph import Graph
from ..modularity import Clustering, GraphBatch, ModularityTerms, modularity_terms
from ..partition import agreement
from ..planted import STRONG_EVIDENCE, Fit, Links, refine
from ._weighting import Weighting, has_weights, weighted

_CONSENSUS_RUNS, _WARM_RUNS = 16, 4
_log = logging.getLogger(__name__)

_LEAST_INTACT = 0.5
"""Earlier labels that keep less of a fine consensus's links inside are of another graph."""
_LEAST_MODULARITY_KEPT = 2 / 3
_MOST_LUMPINESS = 2.0
_LADDER = (27.0, 9.0, 3.0, 1.0, 0.3, 0.1)
_LADDER_PAIRS = 4
_WORTHWHILE_AGREEMENT = 0.05
_LUMP = 0.6
"""If chance alone puts this share of the weight inside communities, they are one lump and dust."""


@dataclass(eq=False)
class Candidate:
    """A partition that was considered."""

    origin: str
    weighting: Weighting
    resolution: float
    fit: Fit
    terms: ModularityTerms
    agreement: float | None = None
    """The mean AMI between noisy runs at its resolution, where that decided."""

    @property
    def modularity(self) -> float:
        return float(self.terms.modularity()[0])

    @property
    def is_lump(self) -> bool:
        return float(self.terms.expected[0]) > _LUMP

    @property
    def shows_communities(self) -> bool:
        """Whether it convinces by what it joins. A star's description is shortened by dust too."""
        return self.fit.is_convincing and float(self.terms.modularity()[0]) > 0

    def scores(self) -> dict[str, Any]:
        return {
            "origin": self.origin,
            "weighting": self.weighting,
            "resolution": self.resolution,
            "n_communities": self.fit.n_communities,
            "nats_saved": round(self.fit.nats_saved, 1),
            "agreement": self.agreement and round(self.agreement, 3),
        }


class Search:
    """Settles the weighting when made, and then finds partitions. `candidates` records them."""

    def __init__(
        self,
        graph: Graph,
        weighting: Weighting,
        device: Device,
        key: int,
        tick: Callable[[], None],
    ) -> None:
        self.device, self._key, self._tick = device, key, tick
        self.candidates: list[Candidate] = []
        self.weighting: Weighting = "none" if weighting == "none" else "raw"
        self.graph = weighted(graph, self.weighting, device)
        self.links = Links(self.graph, device)
        if weighting == "log":
            self.weighting, self.graph = "log", weighted(graph, "log", device)
        elif weighting == "auto" and has_weights(graph, device):
            raw_graph, raw = self.graph, self._one_run()
            self.weighting, self.graph = "log", weighted(graph, "log", device)
            if _first_unless_beaten([raw, self._one_run()]) is raw:
                self.weighting, self.graph = "raw", raw_graph

    def at(self, resolution: float) -> Candidate:
        """Return the edge consensus of Louvain runs at one resolution."""
        runs = self._run(LouvainRuns(self._key_for("runs"), resolution=resolution))
        return self._consensus("consensus", runs["partition"], resolution)

    def continued(self, old: Array) -> Candidate | None:
        """Return the model's fit from earlier labels (-1 for none), unless they or it fail.

        The start is the old communities, cut up by a fine consensus so that they can also split.
        """
        xp = self.device.xp
        recipe = LouvainRuns(self._key_for("runs"), record=_first_and_last_levels)
        fine = self._fine(self._run(recipe, _WARM_RUNS)["first"])
        _, meet = xp.unique(pair_keys(fine.fit.labels, old + 1), return_inverse=True)
        start = self._consider("previous", Fit(self.links, meet.astype(xp.int32)))
        intact = float(start.fit.inside.sum() * (old >= 0).mean())
        if intact < _LEAST_INTACT * int(fine.fit.inside.sum()):
            return None
        refined = self._refined("model", start, merge=True)
        best = _first_unless_beaten([refined, *self.candidates], self.links.convincing_nats)
        fits = best is refined and best.fit.is_convincing
        return best if fits and best.fit.lumpiness() <= _MOST_LUMPINESS else None

    def best(self) -> Candidate:
        """Return the best partition at any resolution."""
        runs = self._run(LouvainRuns(self._key_for("runs"), record=_first_and_last_levels))
        coarse = self._consensus("consensus", runs["last"], 1.0)
        fine = self._fine(runs["first"])
        refined = self._refined("model", fine, merge=True)
        if not refined.fit.is_convincing:
            # Merges would end in a few lumps here, so only single vertices move.
            polished = self._refined("polished consensus", coarse, merge=False)
            polished.resolution = coarse.resolution
            collapsed = polished.modularity < _LEAST_MODULARITY_KEPT * coarse.modularity
            return coarse if collapsed else _first_unless_beaten([coarse, polished])
        # A consensus is tuned to the last link, and looks a little better than it is.
        best = _first_unless_beaten([refined, coarse, fine], self.links.convincing_nats)
        return self._steadiest(best) if best.fit.lumpiness() > _MOST_LUMPINESS else best

    def _fine(self, first_levels: Array) -> Candidate:
        terms = modularity_terms(GraphBatch.of(self.graph, self.device), first_levels[0])
        # Refining only ever removes communities, so its start errs on the side of too many.
        return self._consensus("first levels", first_levels, 2 * fitted_resolution(terms))

    def _steadiest(self, finest: Candidate) -> Candidate:
        """Step down in resolution where that makes noisy runs agree clearly better.

        In a continuum every further slice shortens the description, so the model cannot say
        where to stop. Slices move from run to run, and real gaps do not.
        """
        finest.agreement = agreed = self._agreement_at(finest.resolution)
        chosen = None
        for resolution in (rung for rung in _LADDER if rung < finest.resolution):
            if agreed + _WORTHWHILE_AGREEMENT > 1 or self._one_run(resolution).is_lump:
                break
            rung = self.candidates[-1]
            rung.agreement = self._agreement_at(resolution)
            if rung.agreement > agreed + _WORTHWHILE_AGREEMENT:
                chosen, agreed = resolution, rung.agreement
        if chosen is None:
            return finest
        steadiest = self.at(chosen)
        steadiest.agreement = agreed
        return steadiest

    def _agreement_at(self, resolution: float) -> float:
        recipe = LouvainRuns(self._key_for("ladder"), exponential_noise, resolution)
        runs = self._run(recipe, 2 * _LADDER_PAIRS)["partition"]
        halves = runs[:_LADDER_PAIRS], runs[_LADDER_PAIRS:]
        return float(agreement(*halves, self.device).ami.mean())

    def _one_run(self, resolution: float = 1.0) -> Candidate:
        run = self._run(LouvainRuns(self._key_for("runs"), resolution=resolution), 1)
        return self._consider("one run", Fit(self.links, run["partition"][0]), resolution)

    def _consensus(self, origin: str, partitions: Array, resolution: float) -> Candidate:
        shares = edge_shares(self.graph, partitions, self.device)
        key = self._key_for(origin)
        labels = edge_consensus(self.graph, shares, self.device, key=key, resolution=resolution)
        return self._consider(origin, Fit(self.links, labels), resolution)

    def _refined(self, origin: str, start: Candidate, *, merge: bool) -> Candidate:
        key = self._key_for(origin)
        fit = refine(self.links, start.fit.labels, merge=merge, key=key, tick=self._tick)
        return self._consider(origin, fit)

    def _consider(self, origin: str, fit: Fit, resolution: float | None = None) -> Candidate:
        terms = modularity_terms(GraphBatch.of(self.graph, self.device), fit.labels)
        resolution = fitted_resolution(terms) if resolution is None else resolution
        self.candidates.append(Candidate(origin, self.weighting, resolution, fit, terms))
        _log.info("Candidate %r has %d communities", origin, fit.n_communities)
        self._tick()
        return self.candidates[-1]

    def _run(self, recipe: LouvainRuns, n_runs: int = _CONSENSUS_RUNS) -> Columns:
        return recipe.run(self.graph, n_runs, self.device, tick=self._tick)

    def _key_for(self, purpose: str) -> int:
        return stream_key(self._key, purpose)


def fitted_resolution(terms: ModularityTerms) -> float:
    """Return the resolution at which modularity is this partition's planted-partition likelihood.

    From Newman, "Equivalence between modularity optimization and maximum likelihood methods for
    community detection".
    """
    inside, expected = min(float(terms.inside[0]), 0.999), float(terms.expected[0])
    if not 0 < expected < inside:
        return 1.0
    within, between = inside / expected, (1 - inside) / (1 - expected)
    return float(f"{(within - between) / math.log(within / between):.3g}")


def _first_unless_beaten(candidates: list[Candidate], margin: float = STRONG_EVIDENCE) -> Candidate:
    """Return the first candidate, unless a later one saves this many more nats."""
    best = candidates[0]
    for candidate in candidates[1:]:
        if candidate.fit.nats_saved > best.fit.nats_saved + margin:
            best = candidate
    return best


def _first_and_last_levels(_: GraphBatch, clustering: Clustering) -> Columns:
    return {"first": clustering.labels(0), "last": clustering.labels()}
