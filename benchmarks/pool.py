"""Time a pool (the draw, the clustering and the entropy) beside igraph and NetworKit loops.

Each peer runs one process a core, started and warm before the clock. Q is the mean modularity of a
partition on its own variant. The small graph is caviar_phase06.csv of `--data`, or else the karate
club. The last table times the calls that build on a pool.
"""

import multiprocessing
from collections import Counter
from functools import partial

import numpy as np
from scipy.stats import entropy
from timing import beside_target, common_options, timed

from gpucommunity import datasets, read_graph, rewire, sample_pool, validate
from gpucommunity.backend import select_device

P_B = 0.875


def igraph_louvain(n_vertices, ends):
    import igraph

    graph = igraph.Graph(n_vertices, ends.tolist())

    def cluster(weights):
        found = graph.community_multilevel(weights=weights.tolist())
        return found.membership, found.modularity

    return cluster


def networkit_louvain(n_vertices, ends):
    import networkit

    networkit.setNumberOfThreads(1)

    def cluster(weights):
        kept = weights > 0
        entries = weights[kept], (ends[kept, 0], ends[kept, 1])
        graph = networkit.GraphFromCoo(entries, n_vertices, weighted=True)
        found = networkit.community.PLM(graph).run().getPartition()
        found.compact()
        return found.getVector(), networkit.community.Modularity().getQuality(found, graph)

    return cluster


def peer_runs(louvain, n_vertices, links, n_samples, seed):
    """Return how often each partition was found, and the sum of the modularities."""
    pairs = np.sort(links[["source", "destination"]].to_numpy(np.int64), axis=1)
    ends, edge = np.unique(pairs, axis=0, return_inverse=True)
    cluster, rng = louvain(n_vertices, ends), np.random.default_rng(seed)
    trials = (links.weight.to_numpy() / P_B + 1e-9).astype(np.int64)
    rest = links.weight.to_numpy() - trials * P_B
    counts, total = Counter(), 0
    for _ in range(n_samples):
        drawn = rng.binomial(trials, P_B) + (rng.random(len(rest)) < rest)
        labels, modularity = cluster(np.bincount(edge, drawn))
        counts[hash(tuple(labels))] += 1
        total += modularity
    return counts, total


def shares_of(n_samples, n_workers):
    return [len(part) for part in np.array_split(range(n_samples), n_workers)]


def peer(louvain, workers, n_workers, graph, n_samples):
    links = graph.arcs if graph.directed else graph.edges
    links = links.assign(**{end: graph.index.codes_of(links[end]) for end in links.columns[:2]})
    shares = shares_of(n_samples, n_workers)
    jobs = [(louvain, graph.n_vertices, links, share, seed) for seed, share in enumerate(shares)]
    counts, totals = zip(*workers.starmap(peer_runs, jobs, 1), strict=True)
    return entropy([*sum(counts, Counter()).values()]), sum(totals) / n_samples


def bare_runs(n_vertices, ends, n_runs):
    import networkit

    networkit.setNumberOfThreads(1)
    graph = networkit.GraphFromCoo((ends[:, 0], ends[:, 1]), n_vertices)
    for _ in range(n_runs):
        networkit.community.PLM(graph).run()


def beside_bare_runs(workers, n_workers, n_vertices, n_samples, device):
    """The peer draws no variants and reads no answers."""
    graph = read_graph(edges := datasets.planted(n_vertices).edges)
    ends = np.asfortranarray(edges[["source", "destination"]], np.int64)
    jobs = [(n_vertices, ends, share) for share in shares_of(n_samples, n_workers)]
    theirs = timed(partial(workers.starmap, bare_runs, jobs, 1), repeats=3).seconds
    seconds = timed(partial(ours, "inplace", device, graph, n_samples), repeats=3).seconds
    print(f"\n{n_samples} variants of {graph}: {seconds:.3f} s; bare PLM runs {theirs:.3f} s")


def ours(generator, device, graph, n_samples):
    pool = sample_pool(
        graph, n_samples=n_samples, generator=generator, device=device, progress=False
    )
    return pool.entropy().nats, float(pool._data.statistics["variant_score"].mean())


def compare(tools, graph, n_samples):
    print(f"\n{n_samples:,} variants of {graph}")
    print(f"{'':<10}{'seconds':>9}{'x inplace':>11}{'nats':>8}{'Q':>8}")
    seconds = {}
    for tool in tools.values():  # all first, as the peers' processes take seconds to start
        tool(graph, 2 * select_device("cpu").threads)
    for name, tool in tools.items():
        (nats, modularity), seconds[name], _ = timed(partial(tool, graph, n_samples))
        ratio = seconds[name] / seconds["inplace"]
        print(f"{name:<10}{seconds[name]:>9.3f}{ratio:>11.1f}{nats:>8.3f}{modularity:>8.4f}")


def calls_on_a_pool(graph, n_samples, device):
    options = {"n_samples": n_samples, "device": device, "progress": False}
    pool = sample_pool(graph, **options)
    calls = {
        "roles": (pool.roles, lambda table: f"mean entropy {table.entropy.mean():.3f}"),
        "variant": (partial(pool.variant, 0), repr),
        "distinct_variants": (pool.distinct_variants, lambda table: f"{len(table):,} distinct"),
        "without_noise": (pool.without_noise, lambda runs: f"Q {runs.samples.score.mean():.4f}"),
        "rewire": (
            partial(rewire, graph, **options),
            lambda found: "entropy {first_entropy:.2f} to {entropy:.2f}".format(**found.summary),
        ),
        "validate": (
            partial(validate, graph, n_graphs=2, **options),
            lambda found: f"best AMI {found.methods.ami.max():.3f}",
        ),
    }
    print(f"\nWith {n_samples:,} samples of {graph}")
    for name, (call, describe) in calls.items():
        result, seconds, _ = timed(call)
        print(f"{name:<18}{seconds:>9.3f}  {describe(result)}", flush=True)


def main():
    options = common_options(__doc__).parse_args()
    small = datasets.example("karate")
    if options.data:
        small = read_graph(options.data / "caviar_phase06.csv", directed=True)
    large = read_graph(datasets.planted(10_000).edges)
    n_workers = select_device("cpu").threads

    print(f"{select_device(options.device).describe()}; peers on {n_workers} cores")
    with multiprocessing.get_context("spawn").Pool(n_workers) as workers:
        tools = {
            "inplace": partial(ours, "inplace", options.device),
            "block": partial(ours, "block", options.device),
            "igraph": partial(peer, igraph_louvain, workers, n_workers),
            "NetworKit": partial(peer, networkit_louvain, workers, n_workers),
        }
        compare(tools, small, 100_000)
        compare(tools, large, 1000)
        beside_bare_runs(workers, n_workers, 3000, 200, options.device)
    calls_on_a_pool(small, 1000, options.device)
    calls_on_a_pool(large, 100, options.device)
    for graph, n_samples, target in [(small, 10**6, 0.3), (large, 1000, 0.1)] * options.full:
        seconds = timed(partial(tools["inplace"], graph, n_samples), repeats=2).seconds
        beside_target(f"{n_samples:,} variants of {graph}", seconds, target)


if __name__ == "__main__":
    main()
