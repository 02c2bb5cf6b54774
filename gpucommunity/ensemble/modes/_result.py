"""`Ensemble.modes`, and the modes as the caller sees them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from numbers import Real

import numpy as np

from ... import report
from ...backend import Array, Frame, Picklable, public_call, stream_key, to_host
from ...errors import InputError
from ...options import check_count
from ...partition import Partition
from .._errors import independent_runs, shares_of_values
from .._samples import Samples
from ._alignment import UNMATCHED, agreements, aligned
from ._search import typical_partitions


@dataclass(frozen=True, eq=False, repr=False)
class Modes(Picklable):
    """The rival divisions among the samples, commonest first.

    `len(modes)` counts them, and `modes[i]` is one's typical partition. Its `vertices` has each
    `vertex`, its `partition`, the `confidence` (the share of the mode's samples that place it so)
    and `differs` (the share of the other samples whose mode places it otherwise).

    Attributes
    ----------
    shares
        One row a `mode`: its `share` of the samples, that share's standard `error`, its
        `n_communities`, and as shares of the vertices, how far its samples lie from its typical
        partition on average (`spread`) and how far that lies from mode 0's (`distance`).
        If the samples have a `score`, also its mean.
    mode_of
        Each sample's mode, as a host array.
    """

    shares: Frame
    mode_of: np.ndarray
    _partitions: list[Partition]
    _typical: Samples

    def __len__(self) -> int:
        return len(self._partitions)

    def __getitem__(self, mode: int) -> Partition:
        return self._partitions[self._checked(mode)]

    def __iter__(self) -> Iterator[Partition]:
        return iter(self._partitions)

    @public_call
    def difference(self, first: int, second: int) -> Frame:
        """Return the vertices that must move to turn one mode into another.

        The columns are `vertex`, and its community in the `first` mode and in the `second`.
        """
        device, rows = self._typical.device, self._typical.partitions
        ours, theirs = rows[self._checked(first)], rows[self._checked(second)]
        moved = device.xp.flatnonzero(aligned(ours[None], theirs, device)[0] != theirs)
        return self._typical.index.among(moved).table(
            {"first": ours[moved], "second": theirs[moved]}
        )

    def plot(self, *, ax: report.Axes = None, title: str | None = None) -> report.Axes:
        """Draw each mode as a band of vertices, coloured by community."""
        device, rows = self._typical.device, self._typical.partitions
        matched = aligned(rows, rows[0], device)
        labels = device.xp.where(matched == UNMATCHED, rows + rows.max() + 1, matched)
        labels = self._typical.index.to_rows(labels)
        confidence = np.stack([each.vertices["confidence"].to_numpy() for each in self])
        picture = partial(report.plot_modes, self.shares, to_host(labels), confidence)
        return report.draw({"modes": picture}, None, ax, title=title)

    def _checked(self, mode: int) -> int:
        return check_count("mode", mode, -len(self), len(self) - 1)

    _repr_html_ = report.notebook_summary("shares")

    def __repr__(self) -> str:
        shares, spreads = (self.shares[name].to_numpy() for name in ("share", "spread"))
        return (
            f"<{report.counted(len(self), 'mode', 'modes')} among {len(self.mode_of):,} samples: "
            f"{', '.join(f'{share:.0%}' for share in shares)}; a sample differs from its mode in "
            f"{shares @ spreads:.0%} of the vertices>"
        )


def find_modes(
    ensemble: Samples, *, max_modes: int = 10, min_difference: float = 0.05, random_state: int = 0
) -> Modes:
    """Group the samples into rival divisions.

    Samples that scatter round one partition make one mode, however widely they scatter.

    Parameters
    ----------
    max_modes
        The most to return. The rivals that differ most are told apart first.
    min_difference
        The share of the vertices in which two modes must differ, from 0 to 1.

    Returns
    -------
    Modes
        Their `shares`, their typical partitions as `modes[0]`, `modes[1]` and on, the `difference`
        between two, and a `plot`.

    Examples
    --------
    >>> from gpucommunity import Ensemble
    >>> rows, columns = [0] * 6 + [1] * 6, [0, 1, 2] * 4
    >>> modes = Ensemble.from_labels([rows] * 70 + [columns] * 30).modes()
    >>> modes.shares["share"].tolist(), modes[1].n_communities
    ([0.7, 0.3], 3)
    """
    max_modes = check_count("max_modes", max_modes)
    if not isinstance(min_difference, Real) or not 0 <= float(min_difference) <= 1:
        raise InputError(f"min_difference is {min_difference!r}; pass a share from 0 to 1")
    rng, device = np.random.default_rng(stream_key(random_state, "modes")), ensemble.device
    xp, found = device.xp, typical_partitions(ensemble, max_modes, min_difference, rng)

    everyone = xp.arange(ensemble.n_samples)
    kept = np.stack([_kept_by_sample(ensemble, everyone, typical) for typical in found])
    nearest = kept.argmax(axis=0)
    counts = np.bincount(nearest, minlength=len(found))
    order = np.argsort(-counts, kind="stable")
    mode_of, order = np.argsort(order)[nearest], order[counts[order] > 0]
    typical = Samples(xp.stack([found[i] for i in order]), ensemble.index, None, device)

    share, error = shares_of_values(mode_of, independent_runs(ensemble))
    modes, n_vertices = np.arange(len(order)), ensemble.n_vertices
    as_in_first = _kept_by_sample(typical, device.asarray(modes), typical.partitions[0])
    columns = {
        "mode": modes,
        "share": share,
        "error": error,
        "n_communities": typical.k,
        "spread": 1 - np.bincount(mode_of, kept.max(axis=0)) / counts[order] / n_vertices,
        "distance": 1 - as_in_first / n_vertices,
    }
    if "score" in ensemble.statistics:
        columns["score"] = (
            np.bincount(mode_of, to_host(ensemble.statistics["score"])) / counts[order]
        )
    partitions = [_describe(ensemble, typical.partitions, mode_of, mode) for mode in modes.tolist()]
    return Modes(ensemble.index.frames.table(columns), mode_of, partitions, typical)


def _kept_by_sample(ensemble: Samples, rows: Array, reference: Array) -> np.ndarray:
    batches = agreements(ensemble.partitions, rows, reference, ensemble.device)
    return np.concatenate([to_host(same.sum(axis=1)) for same in batches])


def _describe(ensemble: Samples, typical: Array, mode_of: np.ndarray, mode: int) -> Partition:
    device, labels, counts = ensemble.device, typical[mode], np.bincount(mode_of)
    own, n_others = np.flatnonzero(mode_of == mode), len(mode_of) - int(counts[mode])
    batches = agreements(ensemble.partitions, device.asarray(own), labels, device)
    elsewhere = (aligned(typical, labels, device) != labels) * device.asarray(counts)[:, None]
    columns = {
        "partition": labels.copy(),
        "confidence": sum(same.sum(axis=0) for same in batches) / len(own),
        "differs": elsewhere.sum(axis=0) / max(n_others, 1),
    }
    summary = ensemble.summary_of(labels) | {"mode": mode, "share": len(own) / len(mode_of)}
    return Partition(
        "mode", {"vertices": ensemble.index.table(columns)}, summary, ensemble.sketch()
    )
