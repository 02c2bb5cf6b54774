"""The scoreboard: `detect` at its defaults beside Leiden, Infomap and ECG at theirs.

`--data` may hold more graphs, as NAME.csv with NAME.truth.csv (a vertex and its group a row). The
lead is our AMI less that of whichever peer does best on that graph. The last table sets confidence
against the share of vertices placed right, on the LFR graphs.
"""

import random
from functools import partial

import networkx as nx
import numpy as np
import pandas as pd
import partition_igraph  # noqa: F401  (gives igraph its community_ecg)
from graphs import as_igraph, correlations, lfr, table, with_truth
from sklearn.datasets import load_digits, make_blobs
from sklearn.metrics import adjusted_mutual_info_score
from sklearn.neighbors import kneighbors_graph
from timing import common_options, timed

from gpucommunity import datasets, detect, read_graph

CONFIDENCE_BANDS = [0, 0.3, 0.5, 0.7, 0.9, 1.001]


def nearest_neighbours(points, group, k=10):
    links = kneighbors_graph(points, k)
    return with_truth(table(*np.triu(links.maximum(links.T).toarray()).nonzero()), group)


def weighted_by_group(seed, spread, boost, **shape):
    """Log-normal weights, which are `boost` nats heavier inside groups."""
    edges, truth = datasets.planted(2000, random_state=seed, **shape)
    inside = truth.group[edges.source].to_numpy() == truth.group[edges.destination].to_numpy()
    return edges.assign(weight=np.random.default_rng(seed).lognormal(boost * inside, spread)), truth


def cases(seed, folder):
    planted, blobs = (partial(make, random_state=seed) for make in (datasets.planted, make_blobs))
    for path in sorted(folder.glob("*.truth.csv")) if folder else []:
        name = path.name.removesuffix(".truth.csv")
        yield name, (folder / f"{name}.csv", pd.read_csv(path, header=0, names=["vertex", "group"]))
    club = nx.karate_club_graph()
    sides = [side == "Officer" for _, side in club.nodes(data="club")]
    yield "karate, weighted", with_truth(club, np.array(sides, int))
    yield "LFR 0.5, small groups", lfr(5000, 0.5, (10, 50), seed)
    for mixing in (0.6, 0.7, 0.75):
        yield f"LFR {mixing}", lfr(4000, mixing, (20, 100), seed)
    yield "LFR 0.3, sparse", lfr(4000, 0.3, (15, 300), seed, degrees=(6, 60))
    yield "planted, degree 4", planted(4000, group_size=50, degree=4, mixing=0.15)
    yield "four large groups", planted(4000, group_size=1000, degree=8, mixing=0.35)
    yield "two faint halves", planted(4000, group_size=2000, degree=10, mixing=0.5)
    yield "ring of cliques", datasets.ring_of_cliques(60, 5)
    yield "telling weights", weighted_by_group(seed, 0.5, 1.5, group_size=250, degree=40, mixing=1)
    yield "noise for weights", weighted_by_group(seed, 2, 0, mixing=0.5)
    yield "correlations", correlations(200, seed)
    yield "messages", datasets.messages(10_000, mixing=0.4, random_state=seed)
    yield "kNN digits", nearest_neighbours(*load_digits(return_X_y=True))
    yield "kNN 8 blobs in 10-D", nearest_neighbours(*blobs(3000, 10, centers=8, cluster_std=4))
    yield "kNN 60 blobs in 6-D", nearest_neighbours(*blobs(3000, 6, centers=60, cluster_std=1.8))
    yield "kNN 5 blobs in 2-D", nearest_neighbours(*blobs(2000, 2, centers=5))


def peers(graph):
    theirs = as_igraph(graph)
    weights = theirs.es["weight"]
    return {
        "Leiden": partial(theirs.community_leiden, "modularity", weights=weights),
        "Infomap": partial(theirs.community_infomap, edge_weights=weights, trials=2),
        "ECG": partial(theirs.community_ecg, weights=weights),
    }


def placed_right(vertices):
    """A vertex is right if its group is the commonest in its community."""
    usual = vertices.groupby("partition").group.transform(lambda groups: groups.mode()[0])
    return vertices.assign(right=vertices.group == usual)


def main():
    parser = common_options(__doc__)
    parser.add_argument("--seed", type=int, default=5)
    options = parser.parse_args()
    rows, on_lfr = {}, []
    for name, (edges, truth) in cases(options.seed, options.data):
        graph = read_graph(edges)
        result, seconds, _ = timed(partial(detect, graph, device=options.device))
        vertices = result.vertices.merge(truth, on="vertex", how="left")
        known = (vertices.group.notna() & (vertices.group != -1)).to_numpy()
        random.seed(0)
        np.random.seed(0)  # noqa: NPY002  (ECG draws from the global generator)
        runs = {peer: timed(run) for peer, run in peers(graph).items()}
        found = {peer: np.array(run.result.membership) for peer, run in runs.items()}
        score = partial(adjusted_mutual_info_score, vertices.group[known])
        theirs = {peer: score(labels[known]) for peer, labels in found.items()}
        ours = score(vertices.partition[known])
        rows[name] = theirs | {"ours": ours, "lead": ours - max(theirs.values())}
        rows[name] |= {"seconds": seconds, "ECG seconds": runs["ECG"].seconds}
        rows[name] |= {"verdict": result.summary["verdict"]}
        if name.startswith("LFR"):
            on_lfr.append(placed_right(vertices))

    board = pd.DataFrame.from_dict(rows, orient="index")
    print(board.round(3).to_string())
    print(f"mean lead {board.lead.mean():.3f}, worst {board.lead.min():.3f}\n")
    placed = pd.concat(on_lfr, ignore_index=True)
    bands = placed.groupby(pd.cut(placed.confidence, CONFIDENCE_BANDS, right=False))
    print(bands.right.agg(vertices="size", placed_right="mean").round(3).to_string())


if __name__ == "__main__":
    main()
