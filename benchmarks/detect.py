"""Time `detect` beside ECG, the nearest peer, on kinds of graph that it was not tuned to.

The score is the AMI with the planted groups, or else the modularity, which ECG seeks and `detect`
does not. ECG uses one core. `--data` adds its graphs of 50,000 edges or more.
"""

import random
from functools import partial

import numpy as np
import partition_igraph  # noqa: F401  (gives igraph its community_ecg)
from graphs import as_igraph, correlations, road_grid
from sklearn.metrics import adjusted_mutual_info_score
from timing import beside_target, common_options, timed

from gpucommunity import datasets, detect, read_graph
from gpucommunity.backend import select_device
from gpucommunity.partition import agreement

EDGES_A_VERTEX = 8
FEWEST_EDGES = 50_000


def cases(folder):
    yield "lesmis", datasets.example("lesmis").edges, None
    for path in sorted(folder.glob("*.csv*")) if folder else []:
        if ".truth." not in path.name and read_graph(path).n_edges >= FEWEST_EDGES:
            yield path.name.partition(".")[0], path, None
    yield "planted", *datasets.planted(12_500)
    yield "messages", *datasets.messages(15_000)
    yield "R-MAT", datasets.rmat(14), None
    yield "road grid", road_grid(250), None
    yield "dense, weighted", *correlations(700)


def compare(name, edges, truth, device):
    graph = read_graph(edges, device=device)
    theirs = as_igraph(graph)
    ours = timed(partial(detect, graph, device=device, progress=False), repeats=2)
    random.seed(0)
    np.random.seed(0)  # noqa: NPY002  (ECG draws from the global generator)
    peer = timed(partial(theirs.community_ecg, weights=theirs.es["weight"]), repeats=2)
    vertices = ours.result.vertices.assign(ecg=peer.result.membership)
    if truth is None:
        scores = (theirs.modularity(vertices[name], "weight") for name in ("partition", "ecg"))
    else:
        known = vertices.merge(truth[truth.group != -1], on="vertex")
        scores = (adjusted_mutual_info_score(known.group, known[x]) for x in ("partition", "ecg"))
    print(
        f"{name:16}{graph.n_edges:9,}{ours.seconds:9.2f}{peer.seconds:9.2f}"
        f"{'Q' if truth is None else 'AMI':>6}",
        *(f"{score:7.3f}" for score in scores),
        ours.result.summary["verdict"],
        flush=True,
    )


def at_scale(n_edges, target, device):
    edges, truth = datasets.planted(n_edges // EDGES_A_VERTEX)
    graph = read_graph(edges, vertices=truth.vertex, device=device)
    run = partial(detect, graph, device=device, progress=False)
    result, seconds, _ = timed(run, repeats=2 if n_edges < 10**7 else 1)
    found, planted = (np.array(x, np.int32) for x in (result.vertices.partition, truth.group))
    ami = agreement(found[None], planted, select_device("cpu")).ami[0]
    beside_target(f"planted, {n_edges:,} edges, AMI {ami:.3f}", seconds, target)


def main():
    options = common_options(__doc__).parse_args()
    detect(datasets.example("karate"), device=options.device)  # imports and compiles
    print(f"{'graph':16}{'edges':>9}{'seconds':>9}{'ECG':>9}{'score':>6}{'ours':>8}{'ECG':>8}")
    for case in cases(options.data):
        compare(*case, options.device)
    if options.full:
        at_scale(10**6, 1, options.device)
        at_scale(8 * 10**7, 90, options.device)


if __name__ == "__main__":
    main()
