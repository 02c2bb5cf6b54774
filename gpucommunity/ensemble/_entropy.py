"""An ensemble's distinct partitions and their Shannon entropy."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

from ..backend import Frame, Picklable, public_call, stream_key, to_host
from ..partition import mean_agreement
from ._distinct import distinct_rows
from ._samples import Samples


def distinct_partitions(ensemble: Samples) -> Frame:
    """Return the distinct partitions, commonest first.

    Returns
    -------
    table
        `sample`, the first row of `labels` that shows the partition; `count` and `share`, how
        many do; and `k`, its number of communities.

    Examples
    --------
    >>> from gpucommunity import Ensemble
    >>> Ensemble.from_labels([[0, 0, 0], [0, 0, 1], [5, 5, 2], [1, 1, 0]]).distinct()
       sample  count  share  k
    0       1      3   0.75  2
    1       0      1   0.25  1
    """
    first, counts, _ = distinct_rows(ensemble.partitions, ensemble.device)
    order = ensemble.device.xp.argsort(-counts, kind="stable")
    first, counts = first[order], counts[order]
    return ensemble.index.frames.table(
        {
            "sample": first,
            "count": counts,
            "share": counts / ensemble.n_samples,
            "k": ensemble.k[first],
        }
    )


@dataclass(frozen=True, repr=False, eq=False)
class Entropy(Picklable):
    """The Shannon entropy of an ensemble's partitions."""

    nats: float
    """From 0, if all samples are equal, to ln `n_samples`, if all differ."""
    saturated: bool
    """Over half of the samples were seen only once, so `nats` is just a lower bound."""
    n_samples: int
    n_distinct: int
    _measure_agreement: Callable[[], float]

    @cached_property
    @public_call
    def agreement(self) -> float:
        """The mean adjusted mutual information of two samples, which does not saturate."""
        return self._measure_agreement()

    def __repr__(self) -> str:
        seen = f"{self.n_distinct:,} distinct partitions in {self.n_samples:,} samples"
        if not self.saturated:
            return f"<Entropy: {self.nats:.3f} nats; {seen}>"
        return (
            f"<Entropy: saturated, at least {self.nats:.3f} nats; {seen}; "
            f"mean pairwise agreement (AMI) {self.agreement:.2f}>"
        )


def entropy(ensemble: Samples, *, random_state: int = 0) -> Entropy:
    """Return the Shannon entropy of the partitions' shares.

    Parameters
    ----------
    random_state
        Picks the pairs of samples behind `agreement`, where there are too many to take all.

    Returns
    -------
    Entropy
        `nats`, `saturated`, `agreement`, `n_samples` and `n_distinct`.

    Examples
    --------
    >>> from gpucommunity import Ensemble
    >>> Ensemble.from_labels([[0, 0, 1], [0, 1, 1]] * 2).entropy()
    <Entropy: 0.693 nats; 2 distinct partitions in 4 samples>
    """
    partitions, device, n_samples = ensemble.partitions, ensemble.device, ensemble.n_samples
    key = stream_key(random_state, "agreement")
    # How many partitions were seen once, twice, ...: a short table, whatever the ensemble.
    times, repeats = device.xp.unique(distinct_rows(partitions, device).counts, return_counts=True)
    seen = dict(zip(to_host(times).tolist(), to_host(repeats).tolist(), strict=True))
    return Entropy(
        nats=math.fsum(m * c / n_samples * math.log(n_samples / c) for c, m in seen.items()),
        saturated=2 * seen.get(1, 0) > n_samples,
        n_samples=n_samples,
        n_distinct=sum(seen.values()),
        _measure_agreement=partial(mean_agreement, partitions, device, key),
    )
