"""Which vertices to watch, and what is left of an ensemble once they have been seen."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..backend import (
    BLOCK_LANES,
    PANDAS,
    Array,
    Device,
    Frame,
    least_in_runs,
    pair_keys,
    progress_bar,
    run_starts,
    sum_counts,
    to_host,
)
from ..errors import InputError
from ..options import check_count
from ..partition import GivenPartition, community_sizes, overlaps, read_partition
from ._distinct import DistinctRows, distinct_rows
from ._lists import scratch_rows
from ._samples import Samples
from .consensus import find_consensus

_FEWEST_RELIABLE_SAMPLES = 10
_BYTES_PER_LABEL = 48


def monitor(
    ensemble: Samples,
    n: int = 5,
    *,
    costs: Mapping[Any, float] | None = None,
    consensus: Any = None,
    progress: bool | None = None,
) -> Frame:
    """Pick, one at a time, the vertices whose observation cuts the entropy most.

    Watching a vertex reveals which consensus community best matches its own. Fewer than `n` are
    returned once no vertex would reveal anything more.

    Parameters
    ----------
    costs
        The cost of watching some vertices, by ID; others cost 1. Picks go by cut per unit of
        cost, so infinity rules a vertex out.
    consensus
        The communities that observations name, in any form that `score` takes. By
        default, `consensus()`.

    Returns
    -------
    table
        A row a pick, in order: `vertex`; `gain`, the expected cut in nats; `entropy`, what is
        expected to remain; `samples_left`, the median number of samples that would fit the
        observations so far; and `reliable`, false once earlier picks leave fewer than 10, from
        where a larger ensemble is needed to choose well.

    Examples
    --------
    >>> from gpucommunity import Ensemble
    >>> ensemble = Ensemble.from_labels([[0, 0, 0, 1, 1]] * 30 + [[0, 0, 1, 1, 1]] * 20)
    >>> ensemble.monitor(2).round(3)
       vertex   gain  entropy  samples_left  reliable
    0       2  0.673      0.0            30      True
    """
    check_count("n", n)
    device, xp = ensemble.device, ensemble.device.xp
    prices = _prices(ensemble, costs)
    distinct = distinct_rows(ensemble.partitions, device)
    vertices = xp.arange(ensemble.n_vertices)
    shown = _observations(
        ensemble, _reference(ensemble, consensus).labels, distinct.first, vertices
    )
    cells = _Cells(distinct, device)
    vertices = vertices[xp.isfinite(prices)]
    picks: list[int] = []
    entropy, left = [cells.entropy], [ensemble.n_samples]
    with progress_bar("Vertices to monitor", n, progress) as advance:
        while len(picks) < n and len(vertices):
            gains = cells.gains(shown, vertices)
            # A vertex that reveals nothing now never will.
            vertices, gains = vertices[gains > 0], gains[gains > 0]
            if len(vertices):
                picks.append(int(vertices[(gains / prices[vertices]).argmax()]))
                cells.split(shown[picks[-1]])
                entropy.append(cells.entropy)
                left.append(cells.typical_size)
                advance(1)
    return ensemble.index.take(np.array(picks, np.int64)).table(
        {
            "gain": -np.diff(entropy),
            "entropy": np.array(entropy)[1:],
            "samples_left": np.array(left)[1:],
            "reliable": np.array(left)[:-1] >= _FEWEST_RELIABLE_SAMPLES,
        }
    )


def fitting_samples(
    ensemble: Samples,
    observed: Mapping[Any, Any] | None,
    together: Iterable[tuple[Any, Any]],
    apart: Iterable[tuple[Any, Any]],
    consensus: Any,
) -> Samples:
    device, xp, partitions = ensemble.device, ensemble.device.xp, ensemble.partitions
    fits = xp.ones(ensemble.n_samples, bool)
    for name, pairs in ("together", together), ("apart", apart):
        for first, second in to_host(_codes(ensemble, _ends(pairs, name), name)).reshape(-1, 2):
            fits &= (partitions[:, int(first)] == partitions[:, int(second)]) != (name == "apart")
    if observed is not None:
        vertices, names = _by_vertex(ensemble, observed, "observed")
        reference = _reference(ensemble, consensus)
        numbers = pd.Index(PANDAS.adopt(reference.names)).get_indexer(names)
        if (numbers < 0).any():
            raise InputError(
                f"observed names partition {names[numbers.argmin()]!r}, which the consensus "
                "lacks; pass its own labels"
            )
        distinct = distinct_rows(partitions, device)
        shown = _observations(ensemble, reference.labels, distinct.first, vertices)
        for row, number in zip(shown, numbers.tolist(), strict=True):
            fits &= row[distinct.kind_of_row] == number
    kept = xp.flatnonzero(fits)
    if len(kept) == 0:
        raise InputError(
            f"none of the {ensemble.n_samples:,} samples fits what was observed; "
            "draw more samples or noisier ones, or give fewer observations"
        )
    return ensemble.take(kept)


class _Cells:
    """The distinct partitions, grouped by what the watched vertices would show."""

    def __init__(self, distinct: DistinctRows, device: Device) -> None:
        xp, n_samples = device.xp, len(distinct.kind_of_row)
        self._device, self._counts = device, distinct.counts
        self._rows = xp.arange(len(distinct.counts))
        self._cell = xp.zeros_like(self._rows)
        # Whole numbers, so that ties are exact and both devices break them alike.
        sizes = np.arange(n_samples + 1)
        x_log_x = sizes * np.rint(np.log(np.maximum(sizes, 1)) * 2**56 / n_samples).astype(np.int64)
        self._x_log_x = device.asarray(x_log_x)
        self._least = int(self._x_log_x[self._counts].sum())
        self.split(self._cell)

    def split(self, shown: Array) -> None:
        device, xp = self._device, self._device.xp
        keys = pair_keys(self._cell, shown[self._rows])
        order = xp.argsort(keys)
        self._rows, self._counts = self._rows[order], self._counts[order]
        self._starts = run_starts(keys[order], device)
        self._cell = xp.searchsorted(self._starts, xp.arange(len(keys)), "right")
        sizes = xp.sort(sum_counts(self._counts, self._starts, device))
        self._total = int(self._x_log_x[sizes].sum())
        self.entropy = (self._total - self._least) / 2**56
        self.typical_size = int(sizes[2 * xp.cumsum(sizes) >= sizes.sum()][0])

    def gains(self, shown: Array, vertices: Array) -> Array:
        """Return the cut in entropy from watching each vertex next, in fixed point."""
        device, xp = self._device, self._device.xp
        wanted = min(len(vertices), BLOCK_LANES * device.concurrent_blocks)
        histograms = scratch_rows(wanted, int(shown.max()) + 1, device)
        sums = xp.empty(len(vertices), xp.int64)
        steps = 4 * len(self._rows) * len(vertices) / len(histograms)
        device.launch(
            "split_cells",
            device.blocks(len(histograms), steps=steps),
            shown=shown,
            n_partitions=len(self._rows),
            vertices=vertices,
            n_vertices=len(vertices),
            rows=self._rows,
            counts=self._counts,
            cell_starts=self._starts,
            n_cells=len(self._starts) - 1,
            x_log_x=self._x_log_x,
            histograms=histograms,
            n_histograms=len(histograms),
            n_outcomes=histograms.shape[1],
            sums=sums,
        )
        return self._total - sums


def _observations(ensemble: Samples, reference: Array, samples: Array, vertices: Array) -> Array:
    """Return vertices by samples: the reference community most like the vertex's, by Jaccard."""
    device, xp = ensemble.device, ensemble.device.xp
    reference_sizes = device.bincount(reference)
    shown = xp.empty((len(vertices), len(samples)), xp.int32)

    def match(batch: range) -> None:
        labels = ensemble.partitions[samples[batch.start : batch.stop]]
        sizes, shared = community_sizes(labels, device), overlaps(labels, reference, device)
        place = shared.sample * sizes.shape[1] + shared.community
        union = sizes.ravel()[place] + reference_sizes[shared.reference] - shared.size
        best = least_in_runs(place, -shared.size / union, device)
        matches = xp.zeros(sizes.size, xp.int32)
        matches[place[best]] = shared.reference[best]
        shown[:, batch.start : batch.stop] = xp.take_along_axis(
            matches.reshape(sizes.shape), labels[:, vertices], axis=1
        ).T

    for _ in device.in_batches(
        len(samples), _BYTES_PER_LABEL * ensemble.n_vertices, match, "matching communities"
    ):
        pass
    return shown


def _reference(ensemble: Samples, consensus: Any) -> GivenPartition:
    consensus = find_consensus(ensemble) if consensus is None else consensus
    return read_partition(consensus, ensemble.index, ensemble.device, "consensus")


def _prices(ensemble: Samples, costs: Mapping[Any, float] | None) -> Array:
    prices = ensemble.device.xp.ones(ensemble.n_vertices)
    if costs is not None:
        vertices, given = _by_vertex(ensemble, costs, "costs")
        values = np.asarray(pd.to_numeric(given, errors="coerce"), float)
        if not (values > 0).all():
            raise InputError(f"costs holds {given[(values > 0).argmin()]!r}; pass numbers above 0")
        prices[vertices] = ensemble.device.asarray(values)
    return prices


def _by_vertex(ensemble: Samples, given: Any, name: str) -> tuple[Array, list[Any]]:
    try:
        given = dict(given)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} cannot be read; pass a dict by ID") from error
    return _codes(ensemble, list(given), name), list(given.values())


def _ends(pairs: Iterable[tuple[Any, Any]], name: str) -> list[Any]:
    listed: list[Any] = list(pairs) if pd.api.types.is_list_like(pairs) else [pairs]
    for pair in listed:
        if not pd.api.types.is_list_like(pair) or len(pair) != 2:
            raise InputError(f"{name} holds {pair!r}; pass a list of pairs of IDs")
    return [end for pair in listed for end in pair]


def _codes(ensemble: Samples, ids: list[Any], name: str) -> Array:
    codes = to_host(ensemble.index.codes_of(ids)) if ids else np.empty(0, np.int32)
    if (codes < 0).any():
        raise InputError(f"{name} names {ids[codes.argmin()]!r}; pass IDs from vertex_ids")
    return ensemble.device.asarray(codes)
