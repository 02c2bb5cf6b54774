"""Dividing one community of a result, and leaving the rest as it is."""

from typing import Any

import numpy as np
import pandas as pd

from ..backend import PANDAS, Device, Frame, to_host
from ..errors import InputError
from ..graph import EdgeList, Graph, ReadReport, VertexIndex
from ..lineage import fit_rates, renumbered
from ..partition import Partition, number_by_size
from ..report import counted
from ._tables import links_table, partition_facts


def members_of(
    whole: Partition, community: int, n_parts: int, graph: Graph, device: Device
) -> Graph:
    """Return the graph among the members of one community, if they can make so many parts."""
    is_member = _labels_by_code(whole, graph) == community
    if (size := int(is_member.sum())) == 0:
        raise InputError(f"community {community} is not in this result; see its table communities")
    if size < n_parts:
        raise InputError(
            f"community {community} has {counted(size, 'vertex', 'vertices')}, too few for "
            f"{n_parts:,} parts; pass a larger community, or ask for fewer parts"
        )
    is_member, (source, destination, weight) = device.asarray(is_member), graph.edges_on(device)
    inside = is_member.take(source) & is_member.take(destination)
    codes = (is_member.cumsum() - 1).astype(np.int32)
    edges = EdgeList(codes.take(source[inside]), codes.take(destination[inside]), weight[inside])
    index = graph.index.take(device.xp.flatnonzero(is_member))
    return Graph(index, edges, ReadReport(rows=len(edges.source)))


def divided(
    whole: Any, community: int, parts: Any, graph: Graph, device: Device
) -> tuple[dict[str, Frame], dict[str, Any]]:
    """Return the tables and facts that change once a community is replaced by these parts.

    The largest keeps its number. To stay in its part, a vertex must first stay in the community.
    """
    unused = whole.summary["next_partition"]
    numbers = np.array([community, *range(unused, unused + parts.n_communities - 1)], np.int32)
    ids, frames = whole._id_columns, graph.index.frames
    vertices, inner = PANDAS.adopt(whole.vertices).copy(), PANDAS.adopt(parts.vertices)
    codes = _codes(whole, graph)
    rows = np.argsort(codes)[_codes(parts, graph)]

    def column(table: pd.DataFrame, name: str) -> np.ndarray:
        return renumbered(table[name].to_numpy(), numbers)

    def put(name: str, values: np.ndarray) -> None:
        vertices.iloc[rows, vertices.columns.get_loc(name)] = values.astype(vertices[name].dtype)

    before = inner[ids].assign(before=vertices["confidence"].to_numpy()[rows])
    rival = column(inner, "runner_up")
    put("partition", column(inner, "partition"))
    put("confidence", inner["confidence"].to_numpy() * before["before"].to_numpy())
    put("runner_up", np.where(rival < 0, vertices["runner_up"].to_numpy()[rows], rival))

    shares = PANDAS.adopt(parts.memberships).merge(before, on=ids)
    shares["partition"] = column(shares, "partition")
    shares["probability"] *= shares.pop("before")
    old = PANDAS.adopt(whole.memberships)
    old = old[
        old[ids].merge(before, on=ids, how="left")["before"].isna().to_numpy()
        | (old["partition"] != community).to_numpy()
    ]
    shares = pd.concat([old, shares]).sort_values("probability", ascending=False, kind="stable")

    communities, new = PANDAS.adopt(whole.communities), PANDAS.adopt(parts.communities)
    is_parent = communities["partition"] == community
    new = new.assign(
        **{name: column(new, name) for name in ("partition", "confused_with")},
        **{
            name: new[name] * communities[name][is_parent].item()
            for name in ("cohesion", "separation")
        },
    )
    by_code = vertices["partition"].to_numpy()[np.argsort(codes)]
    labels = number_by_size(device.asarray(pd.factorize(by_code)[0], np.int32), device)
    lasting = np.empty(int(labels.max()) + 1, np.int32)
    lasting[to_host(labels)] = by_code
    rate, model = fit_rates(graph, labels, device)
    communities = pd.concat([communities[~is_parent], new]).set_index("partition").loc[lasting]

    def rehosted(name: str) -> pd.DataFrame:
        table = PANDAS.adopt(whole._table(f"{name}s"))
        hosts = vertices.value_counts([name, "partition"], sort=False).reset_index()
        hosts = hosts.sort_values("count", ascending=False, kind="stable").drop_duplicates(name)
        return table.assign(partition=table[name].map(hosts.set_index(name)["partition"]))

    tables = {
        "vertices": vertices,
        "communities": communities.assign(rate=to_host(rate)).reset_index(),
        "memberships": vertices[ids].merge(shares, on=ids),
        "hierarchy": vertices[[*ids, "partition"]].rename(columns={"partition": "level_0"}),
        "blocks": rehosted("block"),
        "cores": rehosted("core"),
    }
    evidence = {name: parts.summary[name] for name in ("verdict", "stability", "hidden_links")}
    verdict = whole.summary["verdict"]
    facts = {
        **partition_facts(graph, labels, device.asarray(vertices["confidence"].to_numpy()), device),
        "verdict": "weak" if verdict == "clear" != evidence["verdict"] else verdict,
        "model": model,
        "split": {"community": community, "parts": numbers.tolist(), **evidence},
        "communities_by_level": [len(lasting)],
        "next_partition": unused + len(numbers) - 1,
        "previous": None,
        "options": whole.summary["options"] | {"n_communities": None},
    }
    links = links_table(graph, labels, device.asarray(lasting), device)
    return {name: frames.adopt(table) for name, table in tables.items()} | {"links": links}, facts


def _codes(result: Partition, graph: Graph) -> np.ndarray:
    return to_host(graph.index.codes_from(VertexIndex.from_table(result.vertices)))


def _labels_by_code(result: Partition, graph: Graph) -> np.ndarray:
    codes = _codes(result, graph)
    if len(codes) != graph.n_vertices or codes.min() < 0:
        raise InputError(
            "the graph has other vertices than this result; pass the one it was found in"
        )
    return to_host(result.labels)[np.argsort(codes)]
