"""What a history keeps of each row, to know it again.

Saved folders hold these numbers, so the way that they are made must never change.
"""

import numpy as np
import pandas as pd

from ..backend import PANDAS, Series, to_host
from ..graph import TEXT
from ._rows import TimedRows

NO_KEY = 0
LINK_BITS = -1 << 32
"""This half of a digest leaves the weight out."""


def digests_of(rows: TimedRows, key: list[Series] | None = None) -> pd.DataFrame:
    """Return each row's `time`, a `digest` of all that it says, and one of its `key`."""
    log = rows.log
    ids = _of_text(log.index.ids)
    link = _mixed(_bits(rows.times), ids[to_host(log.source)], ids[to_host(log.destination)])
    weight = log.repeats if log.weight is None else log.weight
    weight = np.ones(len(rows)) if weight is None else to_host(weight)
    whole = _mixed(link, _bits(weight), *(_of_text(column) for column in rows.values.values()))
    # Records are told apart by their values, as links are by their ends.
    digest = whole if rows.values else link & LINK_BITS | whole & ~LINK_BITS
    keys = _mixed(*map(_of_text, key)) | 1 if key else np.full(len(rows), NO_KEY)
    return pd.DataFrame({"time": rows.times, "digest": digest, "key": keys})


def digest_of_all(digests: pd.DataFrame) -> int:
    """Return one number for the rows, in any order."""
    return int(digests["digest"].to_numpy().sum())


def among(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    """Return which digests are also among the others, each of which stands for one at most."""
    if len(ours) == 0 or len(theirs) == 0:
        return np.zeros(len(ours), bool)
    ours, theirs = (
        _mixed(each, pd.Series(each).groupby(each).cumcount()) for each in (ours, theirs)
    )
    return pd.Index(ours).isin(theirs)


def _of_text(column: Series) -> np.ndarray:
    """Integers and text match by their text, as IDs do."""
    text = PANDAS.adopt(column).astype(TEXT).to_numpy(object)
    return pd.util.hash_array(text, categorize=False).view(np.int64)


def _bits(numbers: np.ndarray) -> np.ndarray:
    return (numbers.astype(np.float64) + 0).view(np.int64)


def _mixed(*columns: np.ndarray) -> np.ndarray:
    mixed = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        mixed = pd.util.hash_array(mixed + np.asarray(column) + 1).view(np.int64)
    return mixed
