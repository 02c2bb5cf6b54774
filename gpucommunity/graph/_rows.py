"""The form that every kind of input takes first: one row an edge, nothing yet checked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ..backend import PANDAS, Array, Frames, Series
from ..errors import InputError
from ..tables import listing, row_name

MOST_ROWS = 2**30 - 1  # both ends go into one cuDF column
MOST_VERTICES = 2**30 - 1


@dataclass(frozen=True)
class Rows:
    """A table's columns, in pandas or cuDF and indexed from 0, or a graph's arrays."""

    source: Series | Array
    destination: Series | Array
    weight: Series | Array | None = None
    time: Series | None = None
    extra: Sequence[Series] = ()
    """Any other columns that `read_log` was asked for."""
    among_semicolons: bool = False
    """Whether the weights are from a file in which 1.200 may be over a thousand."""
    repeats: Array | None = None
    """How many of the input's rows each one stands for, where a cluster has summed them."""
    vertices: Series | None = None
    """A graph's own IDs. With these, `source` and `destination` are arrays of positions in them."""
    by_position: bool = False
    """Whether those IDs only count, as a matrix's do, so that the caller may name them."""
    nodes: Mapping[str, Any] | None = None
    """The objects that the IDs stand for, where a networkx graph has other nodes than IDs."""
    sides: tuple[str, ...] = ()
    """The names of the two kinds of vertex, if there are two."""
    is_second: np.ndarray | None = None
    """Which of `vertices` are of the second kind. In a table, the destinations are."""
    callers: Frames = PANDAS
    """The library that the caller gets tables in."""
    files: Sequence[tuple[str, int]] = ()
    """Each file's name and its number of rows."""
    facts: Mapping[str, Any] = field(default_factory=dict)
    """Fields of the `ReadReport` that are known already."""

    def describe(self, position: int) -> str:
        """Return a row's place and its values, for an error message."""
        ends = self.source, self.destination
        if self.vertices is None:
            values = [end.iloc[position] for end in ends]
        else:
            values = [self.vertices.iloc[int(end[position])] for end in ends]
        if self.weight is not None:
            by_position: Any = getattr(self.weight, "iloc", self.weight)
            values.append(by_position[position])
        shown = listing(["" if pd.isna(value) is True else str(value) for value in values])
        is_summed = self.repeats is not None
        return f"({shown})" if is_summed else f"{row_name(position, self.files)} ({shown})"


def check_size(*, rows: int = 0, vertices: int = 0) -> None:
    for count, most, what in (rows, MOST_ROWS, "rows"), (vertices, MOST_VERTICES, "vertices"):
        if count > most:
            raise InputError(
                f"the input has {count:,} {what} and the limit is {most:,}; read a part of it"
            )
