"""Whether the chains can be believed."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..backend import Frame, Frames, Picklable
from ._chains import MOVES

_HIGHEST_R_HAT = 1.1
_NEARLY_THE_SAME = 0.99
_FEWEST_DRAWS = 8
_ESS_WANTED = 100


@dataclass(frozen=True, eq=False, repr=False)
class Diagnostics(Picklable):
    """How the chains ran and how well they agree. Print it for a summary.

    R-hat and the effective sample size are those of Vehtari, Gelman, Simpson, Carpenter and
    Buerkner, "Rank-normalization, folding, and localization", as arviz-stats computes them.

    Attributes
    ----------
    chains, warmup, thin
        The number of chains, their sweeps before the first sample, and those between samples.
    restarts
        How often, during warm-up, a lagging chain was replaced by a copy of a better one.
    agreement
        The mean adjusted mutual information between the chains' last samples; None for one chain.
    weights_ignored
        Whether the graph has weights that played no part.
    """

    chains: int
    warmup: int
    thin: int
    restarts: int
    agreement: float | None
    weights_ignored: bool
    _traces: dict[str, np.ndarray]  # chains by draws
    _k: np.ndarray  # by sample
    _proposed: np.ndarray
    _accepted: np.ndarray
    _frames: Frames

    @property
    def r_hat(self) -> float:
        """The worse R-hat of `score` and `k`: near 1 if the chains agree, NaN if too short."""
        return float(np.max([r_hat for r_hat, _ in self._mixing]))

    @property
    def ess(self) -> float:
        """How many independent samples these are worth, by the worse of `score` and `k`."""
        return float(np.min([ess for _, ess in self._mixing]))

    @property
    def converged(self) -> bool:
        """Whether R-hat is 1.1 or less."""
        return self.r_hat <= _HIGHEST_R_HAT

    @property
    def same_groups(self) -> bool:
        """Whether the chains converged, or differ in no more than a few vertices."""
        return self.converged or (self.agreement or 0) >= _NEARLY_THE_SAME

    @property
    def acceptance(self) -> Frame:
        """One row for each `move` in use: changes `proposed`, `accepted`, and their `rate`."""
        used = self._proposed > 0
        proposed, accepted = self._proposed[used], self._accepted[used]
        columns = {"proposed": proposed, "accepted": accepted, "rate": accepted / proposed}
        return self._frames.table({"move": np.array(MOVES)[used].tolist(), **columns})

    @property
    def k_posterior(self) -> Frame:
        """One row for each number of groups `k` that was seen, with its `probability`."""
        k, counts = np.unique(self._k, return_counts=True)
        return self._frames.table({"k": k, "probability": counts / len(self._k)})

    @property
    def advice(self) -> str | None:
        """What is wrong and what to do about it, or None if nothing is."""
        if math.isnan(self.r_hat):
            return (
                f"These chains cannot be checked against each other: that takes 2 chains of "
                f"{_FEWEST_DRAWS} samples. Raise n_samples, or leave chains at its default."
            )
        if not self.converged and self.same_groups:
            return (
                f"The chains find the same groups (AMI {self.agreement:.3f}) but disagree on a few "
                f"vertices (R-hat {self.r_hat:.2f}). For those and the exact number of groups, "
                f"try thin={10 * self.thin}."
            )
        if not self.converged:
            k = self._traces["k"].mean(axis=1)
            return (
                f"The chains disagree (R-hat {self.r_hat:.2f}; they average {k.min():.1f} to "
                f"{k.max():.1f} groups), so probabilities are rough. Try warmup="
                f"{max(10 * self.warmup, 100)} and thin={5 * self.thin}. If they still disagree, "
                f"the graph has rival divisions: raise chains, and rely on what all of them share."
            )
        if self.ess < min(_ESS_WANTED, len(self._k) / 4):
            factor = math.ceil(min(_ESS_WANTED, len(self._k)) / self.ess)
            return (
                f"Successive samples are alike: {len(self._k):,} are worth {self.ess:.0f} "
                f"independent ones. Try thin={factor * self.thin}."
            )
        return None

    @cached_property
    def _mixing(self) -> list[tuple[float, float]]:
        return [_r_hat_and_ess(trace) for trace in self._traces.values()]

    def __repr__(self) -> str:
        low, high = np.quantile(self._k, [0.025, 0.975], method="nearest")
        lines = [
            f"{self.chains:,} chains, {self.warmup:,} sweeps of warm-up, {self.thin:,} a sample",
            f"groups: most often {np.bincount(self._k).argmax():,}, 95% in {low:,} to {high:,}",
            f"R-hat {self.r_hat:.2f}, effective samples {self.ess:,.0f} of {len(self._k):,}",
            self.advice or "The chains agree.",
        ]
        if self.weights_ignored:
            lines.append("Weights were ignored; weights='counts' reads them as numbers of edges.")
        return "\n".join(lines)


def _r_hat_and_ess(trace: np.ndarray) -> tuple[float, float]:
    from arviz_stats.base import array_stats

    n_chains, n_draws = trace.shape
    if n_chains < 2 or n_draws < _FEWEST_DRAWS:
        return math.nan, math.nan
    # R-hat divides by the variance within chains, and a clear-cut graph leaves none.
    if (trace == trace[:, :1]).all():
        return (1.0, trace.size) if (trace == trace[0, 0]).all() else (math.inf, n_chains)
    with np.errstate(divide="ignore", invalid="ignore"):
        return float(array_stats.rhat(trace)), float(array_stats.ess(trace))
