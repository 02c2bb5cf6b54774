"""Whether the chains can be believed, and what a saved ensemble keeps of them."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..backend import PANDAS, Frame, Frames, Picklable
from ..ensemble import shares_of_values
from ..storage import Saved
from ._chains import MOVES

FEWEST_CHECKS = 8
"""Of one chain, for an R-hat."""

_HIGHEST_R_HAT = 1.1
_NEARLY_THE_SAME = 0.99
_ESS_WANTED = 100
_MANY_CHAINS = 256
_SAVED = ("chains", "warmup", "thin", "agreement", "weights_ignored", "shared_start")


@dataclass(frozen=True, eq=False, repr=False)
class Diagnostics(Picklable):
    """How the chains ran and how well they agree. Print it for a summary.

    R-hat and the effective sample size are those of Vehtari, Gelman, Simpson, Carpenter and
    Buerkner, "Rank-normalization, folding, and localization", as arviz-stats computes them.
    Chains that give few samples are also checked between them.

    Attributes
    ----------
    chains, warmup, thin
        The number of chains, their sweeps before the first sample, and those between samples.
    agreement
        The mean adjusted mutual information between the chains' last samples; None for one chain.
    weights_ignored
        Whether the graph has weights that played no part.
    shared_start
        Whether all the chains began at the caller's `start`.
    """

    chains: int
    warmup: int
    thin: int
    agreement: float | None
    weights_ignored: bool
    shared_start: bool
    _traces: dict[str, np.ndarray]  # chains by checks
    _k: np.ndarray  # by sample
    _proposed: np.ndarray
    _accepted: np.ndarray
    _frames: Frames
    _are_related: bool = False  # see `saved_diagnostics`

    @property
    def r_hat(self) -> float:
        """The worse R-hat of `score` and `k`: near 1 if the chains agree, NaN if too short."""
        return float(np.max([r_hat for r_hat, _ in self._mixing]))

    @property
    def ess(self) -> float:
        """How many independent samples these are worth, by the worse of `score` and `k`."""
        n_samples, n_draws = len(self._k), math.ceil(len(self._k) / self.chains)
        checks = self._traces["k"].shape[1] // n_draws
        if n_draws >= FEWEST_CHECKS and checks == 1:
            return float(np.min([ess for _, ess in self._mixing]))
        drawn = (trace[:, checks - 1 :: checks] for trace in self._traces.values())
        return float(np.min([_ess_between_chains(each, n_samples) for each in drawn]))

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
        """One row for each number of groups `k` that was seen: its `probability` and `error`.

        The error is the standard error between independent chains, and NaN with only one.
        """
        n_samples, chain = len(self._k), np.arange(self.chains + 1)
        starts = chain * (n_samples // self.chains) + np.minimum(chain, n_samples % self.chains)
        share, error = shares_of_values(self._k, starts[[0, -1]] if self._are_related else starts)
        k = np.unique(self._k)
        return self._frames.table({"k": k, "probability": share[k], "error": error[k]})

    @property
    def k_interval(self) -> tuple[int, int]:
        """The range of `k` that leaves out no more than 2.5% of the samples at either end.

        Where the chains disagree, all of one chain's samples count only once, so it is the range
        that a further chain would fall in 95% of the time, or else the whole range that was seen.
        """
        tail = 0.025 if self.converged else max(0.025 - 1 / self.chains, 0)
        low, high = np.quantile(self._k, [tail, 1 - tail], method="nearest")
        return int(low), int(high)

    @property
    def advice(self) -> str | None:
        """What cannot be relied on and, if anything helps, what to try. None if all is well."""
        if math.isnan(self.r_hat):
            return (
                f"These chains cannot be checked against each other: that takes 2 chains that are "
                f"sampled for {FEWEST_CHECKS} sweeps. Raise n_samples for as many chains, or thin."
            )
        if not self.converged and self.same_groups:
            return (
                f"The chains find the same groups (AMI {self.agreement:.3f}). They differ on a few "
                f"vertices, and may on the exact number of groups."
            )
        if not self.converged:
            return self._of_disagreement()
        if self.ess < min(_ESS_WANTED, len(self._k) / 4):
            factor = math.ceil(min(_ESS_WANTED, len(self._k)) / self.ess)
            return (
                f"Successive samples are alike: {len(self._k):,} are worth {self.ess:.0f} "
                f"independent ones. Try thin={factor * self.thin}."
            )
        return None

    def _of_disagreement(self) -> str:
        early, late = (half.mean(axis=1) for half in np.array_split(self._traces["score"], 2, 1))
        if (rise := np.median(late - early)) > max(late.std(), 1):
            sampled = math.ceil(len(self._k) / self.chains) * self.thin
            return (
                f"The chains disagree, and their score rose by {rise:,.0f} during sampling. "
                f"Try warmup={10 * (self.warmup + sampled)} for better partitions."
            )
        advice = (
            "The chains disagree: none visits all the plausible divisions. Rely on what they "
            "share, and on probabilities to within their errors. Those say how often a chain ends "
            "up in a division, which need not be its share of the posterior."
        )
        if self.chains >= _MANY_CHAINS:
            return advice
        more = 4 * self.chains
        return f"{advice} To halve the errors, try chains={more} n_samples={4 * len(self._k)}."

    @cached_property
    def _mixing(self) -> list[tuple[float, float]]:
        return [_r_hat_and_ess(trace) for trace in self._traces.values()]

    def __repr__(self) -> str:
        low, high = self.k_interval
        lines = [
            f"{self.chains:,} chains, {self.warmup:,} sweeps of warm-up, {self.thin:,} a sample",
            f"groups: most often {np.bincount(self._k).argmax():,}, 95% in {low:,} to {high:,}",
            f"R-hat {self.r_hat:.2f}, effective samples {self.ess:,.0f} of {len(self._k):,}",
            self.advice or "The chains agree.",
        ]
        if self.shared_start:
            lines.append("All chains began at the given start, and may not have left its reach.")
        if self.weights_ignored:
            lines.append("Weights were ignored; weights='counts' reads them as numbers of edges.")
        return "\n".join(lines)


def _ess_between_chains(draws: np.ndarray, n_samples: int) -> float:
    """Return the variance of one draw over that of their mean, as the chains' means show it."""
    if len(draws) < 2:
        return math.nan
    of_mean = draws.mean(axis=1).var() / len(draws)
    return min(draws.var() / of_mean, n_samples) if of_mean > 0 else n_samples


def _r_hat_and_ess(trace: np.ndarray) -> tuple[float, float]:
    from arviz_stats.base import array_stats

    n_chains, n_checks = trace.shape
    if n_chains < 2 or n_checks < FEWEST_CHECKS:
        return math.nan, math.nan
    # R-hat divides by the variance within chains, and a clear-cut graph leaves none.
    if (trace == trace[:, :1]).all():
        return (1.0, trace.size) if (trace == trace[0, 0]).all() else (math.inf, n_chains)
    with np.errstate(divide="ignore", invalid="ignore"):
        return float(array_stats.rhat(trace)), float(array_stats.ess(trace))


def diagnostics_to_save(chains: Diagnostics) -> tuple[dict[str, Frame], dict[str, Any]]:
    moves = {"move": np.array(MOVES), "proposed": chains._proposed, "accepted": chains._accepted}
    tables = {
        "traces": PANDAS.table({name: trace.ravel() for name, trace in chains._traces.items()}),
        "group_counts": PANDAS.table({"k": chains._k}),
        "moves": PANDAS.table(moves),
    }
    facts = {name: getattr(chains, name) for name in _SAVED}
    return tables, facts | ({"restarts": True} if chains._are_related else {})


def saved_diagnostics(saved: Saved) -> Diagnostics:
    facts, traces = {"shared_start": False} | saved.summary["diagnostics"], saved.tables["traces"]
    moves = saved.tables["moves"].set_index("move").reindex(MOVES, fill_value=0)
    return Diagnostics(
        **{name: facts[name] for name in _SAVED},
        _traces={name: traces[name].to_numpy().reshape(facts["chains"], -1) for name in traces},
        _k=saved.tables["group_counts"]["k"].to_numpy(),
        _proposed=moves["proposed"].to_numpy(),
        _accepted=moves["accepted"].to_numpy(),
        _frames=PANDAS,
        # Format 1 may hold chains that restarted from others. Errors between those would be false.
        _are_related=bool(facts.get("restarts")),
    )
