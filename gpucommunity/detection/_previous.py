"""What one run of a chain hands to the next."""

from collections.abc import Callable
from dataclasses import replace
from operator import eq
from os import PathLike
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..backend import PANDAS, Array, Device, Frame, to_host
from ..errors import InputError
from ..graph import Graph
from ..lineage import Carried, Past, carry, end_to_end
from ..storage import Saved, is_unused, load_folder, place_of, without_secrets
from ._levels import Choice
from ._options import Options

HANDED_ON = ("options", "choice", "level", "verdict", "n_edges", "fingerprint")
"""What the next run needs of a summary, beside `next_partition`."""


class Previous(NamedTuple):
    past: Past
    facts: dict[str, Any]
    """Those that are `HANDED_ON`."""

    @classmethod
    def of(
        cls, vertices: Frame, remembered: pd.DataFrame, hashes: Array, summary: dict[str, Any]
    ) -> "Previous":
        """`hashes` are of the vertices' neighbourhoods, or empty."""
        facts = {name: summary.get(name) for name in HANDED_ON}
        members = vertices[[name for name in remembered if name != "runs_ago"]]
        confidence = to_host(vertices["confidence"].values) * (facts["verdict"] != "none")
        unused = max(
            summary["next_partition"], to_host(members["partition"].values).max(initial=-1) + 1
        )
        past = Past(members, confidence, remembered, int(unused), hashes if len(hashes) else None)
        return cls(past, facts)

    @classmethod
    def of_result(cls, result: Any) -> "Previous":
        remembered = PANDAS.adopt(result._table("remembered"))
        hashes = result._table("neighbourhoods")["hash"].values
        return cls.of(result.vertices, remembered, hashes, result.summary)

    @property
    def options(self) -> Options:
        return Options(**self.facts["options"])

    def choice_under(self, options: Options, graph: Graph) -> Choice | None:
        """Return the scale to carry over, unless it was found by other means or on thin data."""
        means = ((each.method, each.resolution, each.weighting) for each in (self.options, options))
        if not (eq(*means) and self.facts["choice"]):
            return None
        choice = Choice(**self.facts["choice"])
        is_thin = (
            self.facts["verdict"] == "none" or 2 * (self.facts["n_edges"] or 0) < graph.n_edges
        )
        return None if is_thin and choice.reason != "given" else choice

    def to_save(self) -> tuple[pd.DataFrame, dict[str, Any]]:
        """Return a table of the members, those of the last run at `runs_ago` 0, and the rest."""
        past = self.past
        last = PANDAS.adopt(past.vertices).assign(runs_ago=np.int32(0))
        members = end_to_end([last, past.remembered])
        hashes = np.empty(0, int) if past.neighbourhoods is None else to_host(past.neighbourhoods)
        for name, column in ("hash", hashes), ("confidence", past.confidence):
            members[name] = np.pad(column, (0, len(members) - len(column)))
        return members, self.facts | {"next_partition": past.next_number, "n_hashes": len(hashes)}

    @classmethod
    def from_saved(cls, table: pd.DataFrame, facts: dict[str, Any]) -> "Previous":
        table = table.assign(confidence=table.get("confidence", 1.0))  # format 2 has none
        hashes, is_last = table["hash"].to_numpy()[: facts["n_hashes"]], table["runs_ago"] == 0
        last, remembered = (table[rows].reset_index(drop=True) for rows in (is_last, ~is_last))
        return cls.of(last, remembered.drop(columns=["hash", "confidence"]), hashes.copy(), facts)


def carry_forward(
    previous: Previous | None,
    graph: Graph,
    labels: Array,
    samples: Array,
    *,
    options: Options,
    level: int | None,
    has_structure: bool,
    constrain: Callable[[Array], Array] = lambda labels: labels,
    device: Device,
) -> Carried:
    """Return the answer under lasting numbers, given the fresh one and its samples.

    `constrain` makes communities that were kept obey the options, as the fresh ones do.
    """
    past = previous.past if previous else None
    if previous and (
        replace(previous.options, remember=options.remember) != options
        or level not in (None, previous.facts["level"])
    ):
        # Other options or another level make news of every link.
        past = replace(previous.past, neighbourhoods=None)
    carried = carry(
        past,
        graph,
        labels,
        samples,
        has_structure=has_structure,
        remember=options.remember,
        constrain=constrain,
        device=device,
    )
    if previous:
        carried.facts["previous"]["fingerprint"] = previous.facts["fingerprint"]
    return carried


def load_chain(path: str | PathLike[str], kind: str) -> Saved | None:
    """An empty folder starts a chain of runs. One that does not exist may be a mistyped path."""
    if is_unused(path):
        return None
    if str(path) and not place_of(path).exists():
        raise InputError(
            f"previous= (--previous) is {without_secrets(path)!r}, which does not exist; check the "
            "path or, to start the numbers afresh, make it an empty folder first"
        )
    return load_folder(path, kind)
