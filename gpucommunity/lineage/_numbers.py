"""Lasting community numbers: which of today's communities is which of an earlier run's.

All is on the host, as there are only a few rows a community.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..backend import Array, Device, pair_keys, split_keys, to_host

NOBODY = -1
EVENTS = ("continued", "born", "ended", "merged", "split", "returned")

_LEAST_JACCARD = 0.4
_LEAD_TO_RETURN = 0.1


@dataclass(frozen=True, eq=False)
class Flows:
    """The vertices that a `previous` number and one of today's labels have in common."""

    previous: np.ndarray
    label: np.ndarray
    shared: np.ndarray
    jaccard: np.ndarray

    @classmethod
    def count(
        cls, old: Array, labels: Array, old_sizes: np.ndarray, sizes: np.ndarray, device: Device
    ) -> "Flows":
        """Return the largest first. The sizes are by number and by label."""
        stayed = (old != NOBODY) & (labels != NOBODY)
        cells, shared = device.xp.unique(pair_keys(old[stayed], labels[stayed]), return_counts=True)
        (previous, label), shared = split_keys(to_host(cells)), to_host(shared).astype(np.int32)
        flows = cls(previous, label, shared, jaccard(shared, old_sizes[previous], sizes[label]))
        return flows[np.argsort(-shared, kind="stable")]

    @classmethod
    def of(cls, previous: np.ndarray | int, label: np.ndarray | int) -> "Flows":
        """Return pairs that share nothing."""
        previous, label = (side.astype(np.int32) for side in np.broadcast_arrays(previous, label))
        return cls(previous, label, np.zeros_like(label), np.zeros(len(label)))

    @classmethod
    def joined(cls, *parts: "Flows") -> "Flows":
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))

    def __getitem__(self, rows: np.ndarray) -> "Flows":
        return Flows(*(column[rows] for column in vars(self).values()))

    def __len__(self) -> int:
        return len(self.shared)


NO_FLOWS = Flows.of(np.empty(0), NOBODY)


class Lineage(NamedTuple):
    numbers: np.ndarray
    """The lasting number of each label."""
    next_number: int
    """The lowest that no run has used."""
    events: dict[str, Flows]
    """In the order of `EVENTS`."""


def trace(
    flows: Flows, recalled: Flows, sizes: np.ndarray, old_sizes: np.ndarray, unused: int
) -> Lineage:
    """Hand earlier numbers on, and take further ones from `unused` up.

    `flows` come from the last run's communities and `recalled` from remembered ones.
    """
    major = _major(flows, old_sizes, sizes)
    returns = _one_to_one(_better_than(flows, recalled, unused, len(sizes)))
    heirs = _one_to_one(Flows.joined(returns, major))
    numbers = np.full(len(sizes), NOBODY, np.int32)
    numbers[heirs.label] = heirs.previous
    is_new, is_retired = numbers == NOBODY, old_sizes > 0
    numbers[is_new] = unused + np.arange(is_new.sum())

    continued = major[major.previous == numbers[major.label]]
    is_retired[continued.previous] = False
    split = major[is_new[major.label] & _is_first(major.label)]
    merged = major[is_retired[major.previous] & _is_first(major.previous)]
    events = {
        "continued": continued,
        "born": Flows.of(NOBODY, np.setdiff1d(np.flatnonzero(is_new), split.label)),
        "ended": Flows.of(np.setdiff1d(np.flatnonzero(is_retired), merged.previous), NOBODY),
        "merged": merged,
        "split": split,
        "returned": returns[~np.isin(returns.label, continued.label)],
    }
    return Lineage(numbers, unused + int(is_new.sum()), events)


def jaccard(shared: np.ndarray, first_size: np.ndarray, second_size: np.ndarray) -> np.ndarray:
    return shared / (first_size + second_size - shared)


def renumbered(labels: Array, numbers: Array) -> Array:
    """Return the labels' numbers. `NOBODY` takes the last place, and so stays."""
    return np.concatenate([numbers, np.full_like(numbers[:1], NOBODY)]).take(labels)


def _major(flows: Flows, old_sizes: np.ndarray, sizes: np.ndarray) -> Flows:
    """Keep the flows that are most of either community, or half of what both runs see of both."""
    smaller = np.minimum(old_sizes[flows.previous], sizes[flows.label])
    seen = (np.bincount(side, flows.shared)[side] for side in (flows.previous, flows.label))
    return flows[(2 * flows.shared > smaller) | (2 * flows.shared >= np.maximum(*seen))]


def _better_than(flows: Flows, recalled: Flows, n_numbers: int, n_labels: int) -> Flows:
    """Keep the remembered communities that fit clearly better than the last run's, best first."""
    by_number, by_label = np.zeros(n_numbers), np.zeros(n_labels)
    np.maximum.at(by_number, flows.previous, flows.jaccard)
    np.maximum.at(by_label, flows.label, flows.jaccard)
    rival = np.maximum(by_number[recalled.previous], by_label[recalled.label])
    fit = recalled.jaccard
    better = recalled[(fit >= _LEAST_JACCARD) & (fit > rival + _LEAD_TO_RETURN)]
    return better[np.argsort(-better.jaccard, kind="stable")]


def _one_to_one(flows: Flows) -> Flows:
    """Pair communities off, by the first flows first."""
    pairs = [NO_FLOWS]
    while len(flows):
        pairs.append(best := flows[_is_first(flows.previous) & _is_first(flows.label)])
        flows = flows[~np.isin(flows.previous, best.previous) & ~np.isin(flows.label, best.label)]
    return Flows.joined(*pairs)


def _is_first(values: np.ndarray) -> np.ndarray:
    return first_of_each(values) == np.arange(len(values))


def first_of_each(groups: np.ndarray, order: np.ndarray | None = None) -> np.ndarray:
    """Return, for each item, the one of its group that comes first, in any given order."""
    _, first, group = np.unique(
        groups if order is None else groups[order], return_index=True, return_inverse=True
    )
    return first[group] if order is None else order[first][group][np.argsort(order)]
