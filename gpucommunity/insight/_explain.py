"""Why a vertex is in its community."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .. import report
from ..backend import PANDAS, Device, Frame, device_of, sum_runs, to_host
from ..errors import InputError
from ..graph import TEXT, Graph, RecordGraph, VertexIndex, fingerprint
from ..partition import Partition
from ..report import counted, figure, printable, short_id

_NAMED_NEIGHBOURS, _NAMED_VALUES, _PRINTED_ROWS = 3, 4, 8


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """Why a vertex is where it is. Printed, it is a few sentences and a table."""

    summary: dict[str, Any]
    """The vertex's row of `vertices`, with its `links` and `weight` in all."""
    communities: Frame
    """One row for each `partition` that it links to or may be in, its own first: the community's
    `size`, the vertex's `links` and `weight` there, the `expected_links` and `expected_weight` by
    chance, `lift` (the weight over what is expected), and the `probability` that it belongs there.
    """
    neighbours: Frame
    """Each linked `vertex`, heaviest first, with the `weight`, its `partition` and `confidence`.
    Of records, also what it `shares` with the vertex.
    """
    shared: Frame | None = None
    """Of records: each `column` and `value` that the vertex shares, with how many other `members`
    of its community, how many `entities` hold it in all, and whether it was `set_aside`.
    """

    def describe(self) -> list[str]:
        """Return the reasons as a few plain sentences."""
        facts, rows = self.summary, PANDAS.adopt(self.communities).to_dict("records")
        own, *others = rows
        core = f", and in core {facts['core']}" if facts["core"] >= 0 else ""
        subject = _named(facts) if "side" in facts else f"Vertex {_named(facts)}"
        lines = [
            f"{subject} is in community {own['partition']} "
            f"({counted(own['size'], 'vertex', 'vertices')}) with confidence "
            f"{facts['confidence']:.2f}{core}.",
            self._ties(own, "there") if facts["links"] else "It has no link to another vertex.",
            *self._values(own["size"]),
        ]
        others = [row for row in others if row["partition"] >= 0]
        if rival := max(others, key=lambda row: (row["probability"], row["weight"]), default=None):
            lines.append(self._ties(rival, f"to community {rival['partition']}"))
            if rival["probability"]:
                lines.append(f"It belongs there with probability {rival['probability']:.2f}.")
        if facts["links"]:
            lines.append(self._heaviest())
        if facts["verdict"] == "none":
            lines.append("No structure was found beyond chance, so its community says little.")
        if not facts["same_graph"]:
            lines.append("The links are those of another graph than the communities were found in.")
        return [*map(printable, lines)]

    def _ties(self, row: dict[str, Any], where: str) -> str:
        facts = self.summary
        links = counted(facts["links"], "link", "links")
        text = f"{row['links']:,} of its {links} {'goes' if row['links'] == 1 else 'go'} {where}"
        if not row["links"]:
            return f"{text}."
        text += f", where chance would put {figure(row['expected_links'], 2)}"
        if facts["is_weighted"]:
            share, expected = (
                row[name] / facts["weight"] for name in ("weight", "expected_weight")
            )
            text += f"; that is {share:.0%} of its weight, against {expected:.0%} by chance"
        return f"{text}."

    def _values(self, size: int) -> list[str]:
        if self.shared is None:
            return []
        rows, lines = PANDAS.adopt(self.shared).to_dict("records"), []
        linking = [row for row in rows if not row["set_aside"]]
        for row in linking[:_NAMED_VALUES]:
            outside = row["entities"] - 1 - row["members"]
            if row["members"]:
                whom = f"{row['members']:,} of its {size:,} members"
                whom += f", and with {outside:,} outside" * bool(outside)
                lines.append(f"In that community it shares {_value(row)} with {whom}.")
            else:
                lines.append(f"It shares {_value(row)} with {outside:,} outside that community.")
        if (n_more := len(linking) - _NAMED_VALUES) > 0:
            lines.append(f"It shares {counted(n_more, 'more value', 'more values')}.")
        if aside := rows[len(linking) :]:
            named = (
                f"{_value(row)} (held by {row['entities']:,})" for row in aside[:_NAMED_VALUES]
            )
            more = f", and {len(aside) - _NAMED_VALUES:,} more" * (len(aside) > _NAMED_VALUES)
            lines.append(f"Set aside, and so no link: {', '.join(named)}{more}.")
        return lines

    def _heaviest(self) -> str:
        def one(row: dict[str, Any]) -> str:
            weight = f"weight {figure(row['weight'])}, " if self.summary["is_weighted"] else ""
            if "shares" in row:
                weight = f"{short_id(row['shares'])}; "
            home = f"community {row['partition']}" if row["partition"] >= 0 else "no community"
            return f"{_named(row)} ({weight}{home})"

        top = PANDAS.adopt(self.neighbours.head(_NAMED_NEIGHBOURS)).to_dict("records")
        named, n_more = ", ".join(map(one, top)), self.summary["links"] - len(top)
        if n_more and self.summary["is_weighted"]:
            return f"Its heaviest links are to {named}."
        return f"It links to {named}{f', and {n_more:,} more' if n_more else ''}."

    def _repr_html_(self) -> str:
        return report.summary_html(self.describe(), "communities", self.communities, _PRINTED_ROWS)

    def __repr__(self) -> str:
        table = report.text_table(self.communities, _PRINTED_ROWS)
        return "\n".join([*self.describe(), "", *table])


def _value(row: dict[str, Any]) -> str:
    return f"{short_id(row['column'])} {short_id(row['value'])}"


def _named(row: dict[str, Any]) -> str:
    return (
        short_id(row["vertex"]) if "side" not in row else f"{row['side']} {short_id(row['vertex'])}"
    )


def explain(result: Partition, vertex: Any, graph: Graph) -> Explanation:
    """Chance keeps each vertex's links and weight, and ties their other ends at random."""
    device, index, vertices = device_of(graph.edge_list.source), graph.index, result.vertices
    row_of = rows_in_result(graph, vertices)
    code = _code_of(vertex, index, row_of)
    own = PANDAS.adopt(vertices.iloc[row_of[code] : row_of[code] + 1]).to_dict("records")[0]

    def column(name: str, absent: float) -> np.ndarray:
        return np.append(vertices[name].to_numpy(), absent)[row_of]

    adjacency, weights = graph.adjacency_on(device), graph.edges_on(device).weight
    arcs = slice(*to_host(adjacency.offsets[code : code + 2]).tolist())
    linked, weight = to_host(adjacency.neighbours[arcs]), to_host(weights[adjacency.edges[arcs]])
    labels, order = column("partition", -1), np.argsort(-weight, kind="stable")
    linked, weight = linked[order], weight[order]
    neighbours = {
        "weight": weight,
        "partition": labels[linked].astype(np.int32),
        "confidence": column("confidence", np.nan)[linked],
    }

    shares = _memberships(result, own)
    ties = pd.Series(weight).groupby(labels[linked]).agg(links="size", weight="sum")
    table = ties.reindex(ties.index.union(shares.index).union([own["partition"]]), fill_value=0)
    can_link = np.arange(len(index)) != code
    if index.sides:
        can_link = (side_of := to_host(index.side_of)) != side_of[code]
    for name, ends in zip(("links", "weight"), graph.derived(_link_ends, device), strict=True):
        volume = np.bincount(labels + 1, ends * can_link, table.index.max() + 2)
        table[f"expected_{name}"] = ends[code] * volume[table.index + 1] / (volume.sum() or 1)
    table["lift"] = table["weight"] / table["expected_weight"].where(table["expected_weight"] > 0)
    table["probability"] = shares.reindex(table.index, fill_value=0.0)
    sizes = PANDAS.adopt(result._table("communities")).set_index("partition")["size"]
    table.insert(0, "size", sizes.reindex(table.index, fill_value=np.count_nonzero(labels < 0)))
    first = np.lexsort([-table["probability"], -table["weight"], table.index != own["partition"]])
    table = table.iloc[first].rename_axis("partition").reset_index()

    frames = VertexIndex.from_table(vertices.head(0)).frames
    summary = own | {
        "links": len(linked),
        "weight": float(weight.sum()),
        "is_weighted": bool((weight != 1).any()),
        "verdict": result.summary["verdict"],
        "same_graph": _is_same(graph, result.summary, device),
    }
    shared = None
    if isinstance(graph, RecordGraph):
        held = graph.holdings.of_entity(code)
        shared = frames.adopt(_by_value(held, np.append(labels == own["partition"], False)))
        texts = (held["column"] + " " + held["value"]).groupby(held["other"]).agg(", ".join)
        neighbours["shares"] = texts.reindex(linked).astype(TEXT)
    return Explanation(
        summary, frames.adopt(table), frames.adopt(index.take(linked).table(neighbours)), shared
    )


def _by_value(held: pd.DataFrame, is_member: np.ndarray) -> pd.DataFrame:
    held = held.assign(members=is_member[held["other"]], set_aside=held["other"] < 0)
    table = held.groupby(["column", "value"], as_index=False).agg(
        {"members": "sum", "entities": "first", "set_aside": "first"}
    )
    return table.sort_values(["set_aside", "members"], ascending=[True, False], ignore_index=True)


def _code_of(vertex: Any, index: VertexIndex, row_of: np.ndarray) -> int:
    if (code := int(index.codes_of([vertex])[0])) < 0:
        raise InputError(f"the graph has no vertex {str(vertex)[:60]!r}; check the ID")
    if row_of[code] < 0:
        raise InputError(
            f"the vertex {str(vertex)[:60]!r} is not in the result; predict tags new vertices"
        )
    return code


def _memberships(result: Partition, own: dict[str, Any]) -> pd.Series:
    shares = result._table("memberships")
    for name in result._id_columns:
        column = shares[name]
        is_objects = isinstance(column, pd.Series) and column.dtype == object
        shares = shares[column.map(str) == str(own[name]) if is_objects else column == own[name]]
    return PANDAS.adopt(shares).set_index("partition")["probability"]


def _link_ends(graph: Graph, device: Device) -> list[np.ndarray]:
    """Return each vertex's number of links and their weight."""
    adjacency, weight = graph.adjacency_on(device), graph.edges_on(device).weight
    strength = sum_runs(weight.take(adjacency.edges), adjacency.offsets, device)
    return [np.diff(to_host(adjacency.offsets)), to_host(strength)]


def _is_same(graph: Graph, summary: dict[str, Any], device: Device) -> bool:
    found, ours = summary["fingerprint"], graph.derived(fingerprint, device)
    # Release 0.2 hashed a graph another way.
    if found.partition(":")[0] != ours.partition(":")[0]:
        return (graph.n_vertices, graph.n_edges) == (summary["n_vertices"], summary["n_edges"])
    return found == ours


def rows_in_result(graph: Graph, vertices: Frame) -> np.ndarray:
    """Return each of the graph's vertices' row in `vertices`, or -1."""
    ours, theirs = graph.index, VertexIndex.from_table(vertices)
    is_alike = not (ours.sides or theirs.sides) and ours.frames is theirs.frames
    if is_alike and ours.ids.dtype == theirs.ids.dtype and ours.ids.equals(theirs.ids):
        return np.arange(len(ours))
    if (rows := to_host(theirs.codes_from(ours))).max() < 0:
        raise InputError(
            "the graph and the result share no vertex; pass the graph that it was found in"
        )
    return rows
