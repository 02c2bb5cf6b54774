"""Which of a batch's rows are new, which the history has had, and which are late or stray.

A row is skipped only on proof. Where it could be a retry or a new, equal row, it is refused.
"""

from dataclasses import dataclass
from time import time_ns
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from ..errors import InputError
from ..lineage import end_to_end
from ..report import counted
from ._digests import NO_KEY, digest_of_all, links_of, paired
from ._reading import Batch
from ._rows import TimedRows
from ._state import State
from ._times import Clock
from ._windows import Windows, read_time

Late: TypeAlias = Literal["error", "drop"]

_HOUR = 3600 * 10**6
_CLOCK_ERROR, _FURTHEST_EAST = _HOUR, 14 * _HOUR
_LONG_IN_STEPS, _NEVER_LONG = 30, 7 * 24 * _HOUR
_REMEDY = "mend the time or, if it is right, pass until= (--until) at or after the last row"


class Sifted(NamedTuple):
    new: TimedRows
    had: TimedRows
    """Those that the batch gives again."""
    digests: pd.DataFrame
    """Of all the rows so far."""
    batches: np.ndarray
    left_out: dict[str, int]

    @property
    def times(self) -> np.ndarray:
        return self.digests["time"].to_numpy()


def sift(batch: Batch, earlier: State | None, windows: Windows, late: Late) -> Sifted:
    had, batches, limits = batch.digests.head(0), np.empty(0, np.int64), (-np.inf, -np.inf)
    if earlier is not None:
        had, batches = earlier.digests, earlier.batches
        limits = earlier.closed_until, earlier.digests_from
    is_new, is_had, is_late = _Sieve(had, batches, windows, *limits, late).judge(batch)
    rows = batch.rows
    new, n_late = rows if is_new.all() else rows.where(is_new), rows.where(is_late).count()
    digests = end_to_end([had, batch.digests[is_new]])
    if not digests["time"].is_monotonic_increasing:
        digests = digests.sort_values("time", kind="stable", ignore_index=True)
    batches = np.union1d(batches, digest_of_all(batch.digests))
    left_out = {"repeated_rows": rows.count() - new.count() - n_late, "late_rows": n_late}
    return Sifted(new, rows.where(is_had), digests, batches, left_out)


@dataclass(frozen=True, eq=False)
class _Sieve:
    """What a history knows of the rows that it has had."""

    had: pd.DataFrame
    """Their digests, in order of time."""
    batches: np.ndarray
    """The digest of each whole input."""
    windows: Windows
    closed_until: float
    """Only the last window is still open."""
    proven_from: float
    """It has no digests of earlier rows."""
    late: Late

    def judge(self, batch: Batch) -> tuple[np.ndarray, ...]:
        """Return which rows are new, were had, and are late. The rest repeat one of the batch."""
        rows = batch.digests
        is_duplicate, is_had, is_changed = self._by_key(rows, batch.places)
        if (is_left := ~(is_duplicate | is_had | is_changed)).any():
            is_had[is_left] = self._by_content(rows[is_left], digest_of_all(rows) in self.batches)
        is_unknown = ~(is_duplicate | is_had)
        is_late = is_unknown & (is_changed | (batch.rows.times < self.closed_until))
        if is_late.any() and (self.late == "error" or (is_late | is_duplicate).all()):
            raise self._too_late(batch.rows.times[is_late])
        return is_unknown & ~is_late, is_had, is_late

    def _by_key(self, rows: pd.DataFrame, places: np.ndarray) -> tuple[np.ndarray, ...]:
        """Return the rows that repeat one of these, that were had, and that were had otherwise."""
        is_duplicate, is_had, is_changed = np.zeros((3, len(rows)), bool)
        keys, digests = rows["key"].to_numpy(), rows["digest"].to_numpy()
        if (keys == NO_KEY).all():
            return is_duplicate, is_had, is_changed
        codes, distinct = pd.factorize(keys)
        is_duplicate = pd.Index(codes).duplicated()
        first = np.flatnonzero(~is_duplicate)
        if (differs := digests != digests[first[codes]]).any():
            pair = np.sort(places[[first[codes[differs.argmax()]], differs.argmax()]]) + 1
            raise InputError(
                f"rows {pair[0]:,} and {pair[1]:,} of the data differ, but have the same key= "
                "(--key); keep the right one, or name columns that tell any two rows apart"
            )
        found = pd.Index(distinct).get_indexer(self.had["key"])
        old, ours = self.had[found >= 0], first[found[found >= 0]]
        is_same, old_times = old["digest"].to_numpy() == digests[ours], old["time"].to_numpy()
        is_had[ours], is_changed[ours] = is_same, ~is_same
        if (is_refused := ~is_same & (old_times >= self._matters_from)).any():
            at = ours[is_refused]
            time = min(old_times[is_refused].min(), rows["time"].iloc[at].min())
            raise InputError(
                f"{counted(len(at), 'row differs', 'rows differ')} from what the history had under "
                f"the same key= (--key), first row {places[at].min() + 1:,} of the data; to "
                f"correct it, {self._rewinding(time)}"
            )
        return is_duplicate, is_had, is_changed

    def _by_content(self, rows: pd.DataFrame, is_retry: bool) -> np.ndarray:
        """Return the rows that were had without a key.

        The proof is that the whole batch was had before, or that it exports a span of time again:
        it has every row that the history has in that span.
        """
        times, ours = rows["time"].to_numpy(), rows["digest"].to_numpy()
        old = self.had[self.had["time"].between(times[0], times[-1]) & (self.had["key"] == NO_KEY)]
        old_times, theirs = old["time"].to_numpy(), old["digest"].to_numpy()
        is_had, is_given = paired(ours, theirs)
        if is_retry and _has_variety(ours) and (is_had | (times < self.closed_until)).all():
            return is_had
        lacking = old[~is_given & (old_times >= self._matters_from)]
        if not (is_had & (times >= self._matters_from)).any():
            if len(lacking) and (is_alike := links_of(lacking).isin(links_of(rows))).any():
                time = lacking["time"].iloc[is_alike.argmax()]
                raise self._in_doubt(time, "could be new, or corrections of the history's")
            return is_had
        if len(lacking):
            raise self._in_doubt(
                lacking["time"].iloc[0], "repeat some of the history's and lack others"
            )
        # One moment may be cut in two, and the same pair may well meet twice in it.
        moment = old_times[0]
        if moment == old_times[-1] and not (_has_variety(theirs) and is_had[times == moment].all()):
            raise self._in_doubt(moment, "could be a retry, or new and equal to the history's")
        return is_had

    @property
    def _matters_from(self) -> float:
        """If late rows are dropped anyway, a doubt about a closed window changes nothing."""
        return self.closed_until if self.late == "drop" else -np.inf

    def _rewinding(self, time: float) -> str:
        start = self.windows.clock.text(self.windows.first_to_hold(time))
        return f"rewind the history to {start} and pass all the rows from then on"

    def _in_doubt(self, time: float, doubt: str) -> InputError:
        return InputError(
            f"the rows at {self.windows.clock.text(time)} {doubt}; {self._rewinding(time)}, with "
            "key= (--key) if any columns identify a row: then every overlap is exact"
        )

    def _too_late(self, times: np.ndarray) -> InputError:
        first = times[0]
        cause = "and it has not had them"
        if first < self.proven_from:
            cause = "and it has no digests that old to tell whether it has had them"
        remedy = "leave them out with late='drop' (--late drop)"
        if self.late == "drop":
            remedy = "dropping them would leave no row, so check the input"
        return InputError(
            f"{counted(len(times), 'row falls', 'rows fall')} in windows that the history has "
            f"closed, the first at {self.windows.clock.text(first)}, {cause}; {remedy}, or "
            f"{self._rewinding(first)}"
        )


def _has_variety(digests: np.ndarray) -> bool:
    """One row, however often it comes, is no proof of anything."""
    return bool((digests != digests[:1]).any())


def refuse_strays(times: np.ndarray, last: float | None, windows: Windows, remember: int) -> None:
    """Refuse a time that would close many windows by mistake. `last` came before these."""
    clock = windows.clock
    now = time_ns() // 1000 + _CLOCK_ERROR + (0 if clock.zone else _FURTHEST_EAST)
    if clock.has_dates and times[-1] > now:
        raise InputError(f"a row at {clock.text(times[-1])} lies in the future; {_REMEDY}")
    if last is not None:
        times = np.append(last, times[times > last])
    longest = max(remember, _LONG_IN_STEPS) * windows.step.least + windows.window.least
    if (is_long := np.diff(times) > max(longest, _NEVER_LONG * clock.has_dates)).any():
        before, after = map(clock.text, times[is_long.argmax() :][:2])
        raise InputError(f"the row at {after} comes after a long gap, from {before}; {_REMEDY}")


def refuse_after(until: Any, times: np.ndarray, clock: Clock) -> None:
    limit = read_time("until= (--until)", until, clock)
    if n_rows := (times > limit).sum():
        raise InputError(
            f"{counted(n_rows, 'row lies', 'rows lie')} past until= (--until), which is "
            f"{clock.text(limit)}, the last at {clock.text(times[-1])}; mend either"
        )
