"""The scoreboard: `detect` at its defaults beside Leiden, Infomap and ECG at theirs.

`--data` may hold real graphs, as NAME.csv with NAME.truth.csv (a vertex and its group a row), both
perhaps gzipped. Our AMI is the mean of three seeds, and the lead is that less the AMI of whichever
peer does best on that graph.

The last tables set confidence against the share of vertices that a fresh run on 95% of the links
keeps in place, on the real graphs, and against the share placed right, on the LFR graphs.
"""

import random
from functools import partial
from itertools import combinations, starmap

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

SEEDS = 0, 1, 2
CONFIDENCE_BANDS = [0, 0.3, 0.5, 0.7, 0.9, 1.001]


def nearest_neighbours(points, group, k=10):
    links = kneighbors_graph(points, k)
    return with_truth(table(*np.triu(links.maximum(links.T).toarray()).nonzero()), group)


def weighted_by_group(seed, spread, boost, **shape):
    """Log-normal weights, which are `boost` nats heavier inside groups."""
    edges, truth = datasets.planted(2000, random_state=seed, **shape)
    inside = truth.group[edges.source].to_numpy() == truth.group[edges.destination].to_numpy()
    return edges.assign(weight=np.random.default_rng(seed).lognormal(boost * inside, spread)), truth


def real_cases(folder):
    for path in sorted(folder.glob("*.truth.csv*")):
        truth = pd.read_csv(path, header=0, names=["vertex", "group"])
        yield path.name.partition(".")[0], (path.with_name(path.name.replace(".truth", "")), truth)


def built_in_cases(seed):
    planted, blobs = (partial(make, random_state=seed) for make in (datasets.planted, make_blobs))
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


def kept_by(first, second):
    """A vertex is kept if it stays with most of its community, or is in a group mostly of it."""
    both = first.merge(second[["vertex", "partition"]], on="vertex", suffixes=["", "_again"])
    shared = both.groupby(["partition", "partition_again"]).vertex.transform("size")
    with_most = shared == shared.groupby(both.partition).transform("max")
    group_size = both.groupby("partition_again").vertex.transform("size")
    return both.assign(right=with_most | (2 * shared > group_size))


def scores(graph, truth, device):
    """Return a row of the board, and the first seed's vertices."""
    runs = [timed(partial(detect, graph, random_state=seed, device=device)) for seed in SEEDS]
    result, answers = runs[0].result, [run.result.vertices.partition for run in runs]
    vertices = result.vertices.merge(truth, on="vertex", how="left")
    known = (vertices.group.notna() & (vertices.group != -1)).to_numpy()

    def score(labels):
        return adjusted_mutual_info_score(vertices.group[known], np.asarray(labels)[known])

    random.seed(0)
    np.random.seed(0)  # noqa: NPY002  (ECG draws from the global generator)
    theirs = {peer: score(run().membership) for peer, run in peers(graph).items()}
    ours = np.mean([*map(score, answers)])
    return vertices, theirs | {
        "ours": ours,
        "lead": ours - max(theirs.values()),
        "best level": max(score(result.hierarchy[f"level_{n}"]) for n in result.levels.level),
        "between seeds": np.mean([*starmap(adjusted_mutual_info_score, combinations(answers, 2))]),
        "seconds": min(run.seconds for run in runs),
        "verdict": result.summary["verdict"],
    }


def print_board(title, rows):
    board = pd.DataFrame.from_dict(rows, orient="index")
    worst = board.lead.min()
    board.loc["mean"] = board.mean(numeric_only=True)
    print(title, board.round(3).to_string(na_rep=""), f"worst lead {worst:.3f}\n", sep="\n")


def print_calibration(title, tables):
    judged = pd.concat(tables, ignore_index=True)
    bands = judged.groupby(pd.cut(judged.confidence, CONFIDENCE_BANDS, right=False))
    print(title, bands.right.agg(vertices="size", share="mean").round(3).to_string(), sep="\n")


def main():
    parser = common_options(__doc__)
    parser.add_argument("--seed", type=int, default=5, help="of the built-in graphs")
    options = parser.parse_args()
    if options.data:
        rows, kept = {}, []
        for name, (file, truth) in real_cases(options.data):
            graph = read_graph(file)
            vertices, rows[name] = scores(graph, truth, options.device)
            thinned = graph.edges.sample(frac=0.95, random_state=0)
            again = detect(thinned, random_state=len(SEEDS), device=options.device)
            kept.append(kept_by(vertices, again.vertices))
        if rows:
            print_board("Real graphs", rows)
            print_calibration("Kept by a fresh run", kept)
    rows, on_lfr = {}, []
    for name, (edges, truth) in built_in_cases(options.seed):
        vertices, rows[name] = scores(read_graph(edges), truth, options.device)
        on_lfr += [placed_right(vertices)] * name.startswith("LFR")
    print_board("Built-in graphs", rows)
    print_calibration("Placed right", on_lfr)


if __name__ == "__main__":
    main()
