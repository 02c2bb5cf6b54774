"""What one run of a chain hands to the next."""

from collections.abc import Callable
from dataclasses import asdict, replace
from operator import eq
from os import PathLike
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..backend import PANDAS, Array, Device, Frame, to_host
from ..errors import InputError
from ..graph import TEXT, Graph
from ..lineage import EVENTS, Past, first_run, hold, neighbourhoods, renumbered
from ..storage import Saved, is_unused, load_folder, place_of, without_secrets
from ._options import Options
from ._scales import Choice


class Previous(NamedTuple):
    past: Past
    options: Options
    choice: Choice
    level: int
    fingerprint: str

    def choice_under(self, options: Options, graph: Graph | None = None) -> Choice | None:
        """Return the level to carry over, unless it was found by other means."""
        means = ((each.method, each.resolution, each.weighting) for each in (self.options, options))
        return self.choice if eq(*means) else None

    def after_silence(self, remember: int) -> "Previous":
        """Return what is left after a run that saw no vertex."""
        past, no_labels = self.past, np.empty(0, np.int32)
        no_flows = pd.DataFrame(dict.fromkeys(["previous", "partition", "likeness"], no_labels))
        remembered = past.to_remember(no_flows, no_labels, remember)
        return self._replace(past=Past(past.vertices.head(0), remembered, past.next_number))

    @classmethod
    def of_result(cls, result: Any) -> "Previous":
        vertices = result.vertices[[*result._id_columns, "partition"]]
        remembered = PANDAS.adopt(result._table("remembered"))
        hashes = result._table("neighbourhoods")["hash"].values
        return cls.of(vertices, remembered, hashes, result.summary)

    @classmethod
    def of(
        cls, vertices: Frame, remembered: pd.DataFrame, hashes: Any, facts: dict[str, Any]
    ) -> "Previous":
        """`hashes` are of the vertices' neighbourhoods, or empty."""
        unused = int(facts["next_partition"])
        past = Past(vertices, remembered, unused, hashes if len(hashes) else None)
        options, choice = Options(**facts["options"]), Choice(**facts["choice"])
        return cls(past, options, choice, facts["level"], facts["fingerprint"])

    def to_save(self) -> tuple[pd.DataFrame, dict[str, Any]]:
        """Return a table of the members, those of the last run at `runs_ago` 0, and the rest."""
        past = self.past
        last = PANDAS.adopt(past.vertices).assign(runs_ago=np.int32(0))
        members = end_to_end([last, past.remembered])
        hashes = np.empty(0, int) if past.neighbourhoods is None else to_host(past.neighbourhoods)
        return members.assign(hash=np.pad(hashes, (0, len(members) - len(hashes)))), {
            "next_partition": past.next_number,
            "n_hashes": len(hashes),
            "options": asdict(self.options),
            "choice": asdict(self.choice),
            "level": self.level,
            "fingerprint": self.fingerprint,
        }

    @classmethod
    def from_saved(cls, table: pd.DataFrame, facts: dict[str, Any]) -> "Previous":
        hashes, members = table["hash"].to_numpy()[: facts["n_hashes"]], table.drop(columns="hash")
        is_last = members["runs_ago"] == 0
        last, remembered = (members[rows].reset_index(drop=True) for rows in (is_last, ~is_last))
        return cls.of(last.drop(columns="runs_ago"), remembered, hashes.copy(), facts)


class Carried(NamedTuple):
    labels: Array
    """Numbered by size."""
    numbers: np.ndarray
    """The lasting number of each label."""
    tables: dict[str, Any]
    facts: dict[str, Any]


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
    """Keep what today's samples still support of the previous communities, and number them all."""
    frames, nothing = graph._index.frames, np.empty(0, np.int32)
    if previous is None:
        lineage, changes = first_run(int(labels.max()) + 1), None
        remembered = graph._index.take(nothing).table({"partition": nothing, "runs_ago": nothing})
    else:
        same_options = replace(options, remember=0) == replace(previous.options, remember=0)
        is_alike = same_options and level in (None, previous.level)
        past = previous.past if is_alike else replace(previous.past, neighbourhoods=None)
        old, has_news = past.seen_in(graph, device)
        labels = constrain(hold(old, has_news, labels, samples, graph, device))
        lineage = past.lineage(old, labels, samples, graph, device)
        remembered = past.to_remember(lineage.flows, lineage.numbers, options.remember)
    flows, events = (
        table.assign(partition=renumbered(table["partition"].to_numpy(), lineage.numbers))
        for table in (lineage.flows[["previous", "partition", "shared"]], lineage.events)
    )
    if previous is not None:
        changes = {
            "fingerprint": previous.fingerprint,
            "shared_vertices": int(flows["shared"].sum()),
            "kept_number": int(flows["shared"][flows["previous"] == flows["partition"]].sum()),
            "events": {event: int((events["event"] == event).sum()) for event in EVENTS},
        }
    codes = device.xp.arange(graph.n_vertices, dtype=np.int32)
    tables = {
        "events": frames.adopt(events),
        "flows": frames.adopt(flows),
        "remembered": frames.adopt(remembered),
        "neighbourhoods": frames.table({"hash": neighbourhoods(graph, codes, device.local)}),
    }
    facts = {"next_partition": lineage.next_number, "previous": changes}
    return Carried(labels, lineage.numbers, tables, facts)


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


def end_to_end(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """Join tables of several runs. If their IDs differ in type, all become text."""
    tables = [table for table in tables if len(table)] or tables[-1:]
    if len({table["vertex"].dtype for table in tables if "vertex" in table}) > 1:
        tables = [table.assign(vertex=table["vertex"].map(str).astype(TEXT)) for table in tables]
    return pd.concat(tables, ignore_index=True)
