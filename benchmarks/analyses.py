"""Time each analysis of an ensemble of noisy Louvain runs, beside plain code for the same job.

A consensus is scored by its cost and, where the groups are known, its AMI with them. graph-tool's
centre minimises a distance of its own, so compare only its AMI. For `blocks`, see blocks.py.
"""

from functools import partial

import graph_tool_peer
import numpy as np
from graphs import as_igraph, correlations, noisy_weights, road_grid
from scipy.stats import entropy
from sklearn.metrics import adjusted_mutual_info_score
from timing import common_options, timed

from gpucommunity import Ensemble, datasets, read_graph
from gpucommunity.backend import select_device, to_host
from gpucommunity.ensemble import LouvainRuns, louvain_ensemble

MOST_VERTICES_FOR_MATES = 1000
PAIRS_FOR_PEER = 100  # never more than ours compares


def inputs(options):
    """Yield each graph's name, its edges, its groups if known, and a number of samples."""
    yield "Les Miserables", datasets.example("lesmis").edges, None, 10_000
    yield "planted", *datasets.planted(10_000), 1000
    yield "R-MAT", datasets.rmat(14), None, 32
    yield "road grid", road_grid(100), None, 32
    yield "complete, weighted", *correlations(500), 100
    if options.full:
        yield "planted", *datasets.planted(100_000), 1000


def noisy_runs(graph, n_samples, device):
    runs = LouvainRuns(key=0, draw=noisy_weights)
    return louvain_ensemble(graph, runs, n_samples, select_device(device))


def our_calls(ensemble, labels, ami):
    """Return each call, with a function that puts its answer in a few words."""

    def mean(column):
        return lambda table: f"mean {table[column].mean():.3f}"

    def consensus(found):
        summary = f"k {found.n_communities}, cost {found.cost:.6g}"
        return f"{summary} {ami(found.labels)} {found.degenerate or ''}"

    wrap = partial(
        Ensemble.from_labels, labels, graph=ensemble.graph, device=ensemble._data.device.name
    )
    pair = tuple(ensemble._data.index.ids_of(np.array([0, 1])).to_numpy())
    observation = "together" if labels[0, 0] == labels[0, 1] else "apart"
    calls = {
        "from_labels": (wrap, lambda wrapped: f"Q {wrapped.samples.score.mean():.4f}"),
        "best": (ensemble.best, lambda table: ami(table.partition.to_numpy())),
        "coassignment": (ensemble.coassignment, mean("probability")),
        "confidence": (ensemble.confidence, mean("confidence")),
        **{
            f"{method} consensus": (partial(ensemble.consensus, method), consensus)
            for method in ("edge", "frequency", "fraction")
        },
        "distinct": (ensemble.distinct, lambda table: f"{len(table):,} partitions"),
        "entropy": (ensemble.entropy, lambda found: f"{found.nats:.3f} nats"),
        "agreement": (lambda: ensemble.entropy().agreement, "AMI {:.3f}".format),
        "predictability": (ensemble.predictability, mean("predictability_real")),
        "monitor(5)": (ensemble.monitor, lambda picks: f"cuts {picks.gain.sum():.3f} nats"),
        "condition": (
            partial(ensemble.condition, **{observation: [pair]}),
            lambda left: f"{left.n_samples:,} samples",
        ),
    }
    if ensemble.n_vertices <= MOST_VERTICES_FOR_MATES:
        by_mates = partial(ensemble.predictability, places="mates")
        calls["predictability, mates"] = by_mates, mean("predictability_real")
    return calls


def plain_calls(graph, labels, ami):
    """Return NumPy, igraph and scikit-learn code for some calls. Each puts its answer in words."""
    source, destination, weight = graph.edges_on(select_device("cpu"))
    theirs = as_igraph(graph)

    def shares():
        return sum(row[source] == row[destination] for row in labels) / len(labels)

    def modularities():
        inside = np.array([weight @ (row[source] == row[destination]) for row in labels])
        strength = np.array(theirs.strength(weights="weight"))
        chance = np.array([np.square(np.bincount(row, strength)).sum() for row in labels])
        return inside / weight.sum() - chance / strength.sum() ** 2

    def edge_consensus():
        found = theirs.community_multilevel(weights=weight * (0.05 + 0.95 * shares()))
        return f"k {len(found)} {ami(found.membership)}"

    def counts():
        return np.unique([row.tobytes() for row in labels], return_counts=True)[1]

    def agreement():
        pairs = np.random.default_rng(0).integers(len(labels), size=(PAIRS_FOR_PEER, 2))
        return np.mean([adjusted_mutual_info_score(*labels[[a, b]]) for a, b in pairs if a != b])

    return {
        "from_labels": lambda: f"Q {modularities().mean():.4f}",
        "coassignment": lambda: f"mean {shares().mean():.3f}",
        "edge consensus": edge_consensus,
        "distinct": lambda: f"{len(counts()):,} partitions",
        "entropy": lambda: f"{entropy(counts()):.3f} nats",
        "agreement": lambda: f"AMI {agreement():.3f}",
    }


def compare(ensemble, truth, graph_tool):
    def ami(found):
        if truth is None:
            return ""
        return f"AMI {adjusted_mutual_info_score(truth.group, to_host(found)):.3f}"

    labels = to_host(ensemble._data.partitions)
    peers = plain_calls(ensemble.graph, labels, ami)
    print(f"{'':22}{'seconds':>8}  {'answer':38}{'peer':>8}  its answer")
    for name, (call, describe) in our_calls(ensemble, labels, ami).items():
        result, seconds, _ = timed(call)
        line = f"{name:22}{seconds:8.3f}  {describe(result):38}"
        if name in peers:
            line += "{1:8.3f}  {0}".format(*timed(peers[name]))
        print(line.rstrip(), flush=True)
    if graph_tool and truth is not None:
        centre, seconds = graph_tool_peer.ask(graph_tool, graph_tool_peer.centre, labels)
        print(f"{'graph-tool centre':70}{seconds:8.3f}  k {len(set(centre))} {ami(centre)}")


def main():
    parser = common_options(__doc__)
    graph_tool_peer.add_option(parser)
    options = parser.parse_args()
    small = noisy_runs(datasets.example("karate"), 8, options.device)
    for compile_kernels, _ in our_calls(small, to_host(small._data.partitions), str).values():
        compile_kernels()

    print(small._data.device.describe())
    for name, edges, truth, n_samples in inputs(options):
        vertices = None if truth is None else truth.vertex
        graph = read_graph(edges, vertices=vertices, device=options.device)
        print(f"\n{name}: {n_samples:,} samples of {graph}")
        compare(noisy_runs(graph, n_samples, options.device), truth, options.graph_tool)


if __name__ == "__main__":
    main()
