"""What a history keeps of each row, to know it again.

Saved folders hold these numbers, so the way that they are made must never change.
"""

import numpy as np
import pandas as pd

from ..backend import PANDAS, Series, to_host
from ..graph import TEXT
from ._rows import TimedRows

NO_KEY = 0
_LINK_BITS = -1 << 32
"""This half of a digest leaves out the weight, and a record's values."""
_VALUE_BITS = 2**16 - 1
"""With more of its hash, a card or phone number could be found again by trying them all."""


def digests_of(rows: TimedRows, key: list[Series] | None = None) -> pd.DataFrame:
    """Return each row's `time`, a `digest` of all that it says, and one of its `key`."""
    log = rows.log
    ids = _of_text(log.index.ids)
    link = _mixed(_bits(rows.times), ids[to_host(log.source)], ids[to_host(log.destination)])
    weight = log.repeats if log.weight is None else log.weight
    weight = np.ones(len(rows)) if weight is None else to_host(weight)
    values = (_of_text(column) & _VALUE_BITS for column in rows.values.values())
    digest = link & _LINK_BITS | _mixed(link, _bits(weight), *values) & ~_LINK_BITS
    keys = _mixed(*map(_of_text, key)) | 1 if key else np.full(len(rows), NO_KEY)
    return pd.DataFrame({"time": rows.times, "digest": digest, "key": keys})


def digest_of_all(digests: pd.DataFrame) -> int:
    """Return one number for the rows, in any order."""
    return int(digests["digest"].to_numpy().sum())


def links_of(digests: pd.DataFrame) -> pd.Index:
    """Return a number that rows share if they have one time and the same ends, or entity."""
    times = _bits(digests["time"].to_numpy())
    return pd.Index(_mixed(times, digests["digest"].to_numpy() & _LINK_BITS))


def paired(ours: np.ndarray, theirs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pair equal digests off one to one, and return which on either side have a partner."""
    has_ours, has_theirs = np.zeros(len(ours), bool), np.zeros(len(theirs), bool)
    if len(ours) and len(theirs):
        partner = _told_apart(theirs).get_indexer(_told_apart(ours))
        has_ours = partner >= 0
        has_theirs[partner[has_ours]] = True
    return has_ours, has_theirs


def _told_apart(digests: np.ndarray) -> pd.Index:
    """Give the second and later copies of a digest numbers of their own."""
    copies = np.flatnonzero(pd.Index(digests).duplicated())
    distinct, repeated = digests.copy(), pd.Series(digests[copies])
    distinct[copies] = _mixed(digests[copies], repeated.groupby(repeated).cumcount().to_numpy())
    return pd.Index(distinct)


def _of_text(column: Series) -> np.ndarray:
    """Integers and text match by their text, as IDs do."""
    text = PANDAS.adopt(column).astype(TEXT).to_numpy(object)
    return pd.util.hash_array(text, categorize=False).view(np.int64)


def _bits(numbers: np.ndarray) -> np.ndarray:
    return (numbers.astype(np.float64) + 0).view(np.int64)


def _mixed(*columns: np.ndarray) -> np.ndarray:
    mixed = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        mixed = pd.util.hash_array(mixed + column + 1).view(np.int64)
    return mixed
