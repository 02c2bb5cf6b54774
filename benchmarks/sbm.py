"""Time the block-model sampler, with the quality of its answer beside every rate.

graph-tool's model has other priors, so compare its rates and its recovery of planted groups with
ours, and not its numbers of groups.
"""

from functools import partial
from itertools import combinations, permutations

import graph_tool_peer
import numpy as np
from arviz_stats.base import array_stats
from graphs import correlations, road_grid, table
from sklearn.metrics import adjusted_mutual_info_score
from timing import beside_target, common_options, timed

from gpucommunity import datasets, read_graph, sample_sbm
from gpucommunity.backend import select_device, to_host
from gpucommunity.sbm._chains import Leg, Sweep, advance
from gpucommunity.sbm._model import build_model

LESMIS_K = {5: 0.20, 6: 0.65, 7: 0.13}
LESMIS_SAMPLES = 10_000
CHAINS_A_BLOCK = {"cpu": 4, "gpu": 16}
DRAWS = {"cpu": 500, "gpu": 100}
SWEEPS_A_DRAW = 100
PLANTED = [(10**4, 20, 1), (10**5, 100, None)]  # vertices, groups and an H100's seconds
PLANTED_IN_FULL = [(10**6, 100, 60)]
LARGEST_FOR_PEER = 10**4
MOST_LABELS_ON_A_CPU = 10**7
REAL = ("polblogs", "email-Eu-core", "netscience", "ca-GrQc")
SEEDS = 4


def ends_of(graph):
    return np.column_stack(graph.edges_on(select_device("cpu"))[:2])


def k_error(k):
    return max(abs(np.mean(k == value) - share) for value, share in LESMIS_K.items())


def single_steps(device, options):
    """One kind of step alone, on chains that are already warm and enough to fill the device."""
    graph = datasets.example("lesmis", weighted=False)
    n, model = graph.n_vertices, build_model(graph, "ignore", device)
    chains = device.concurrent_blocks * CHAINS_A_BLOCK[device.name]
    warm = sample_sbm(graph, n_samples=chains, chains=chains, thin=1, device=device.name)
    print(f"Les Miserables, {chains:,} chains; a step may propose no change")
    print("step          M steps/s  M changes tried/s  score ESS/s  P(k) error")
    rates = {}
    for name, sweep in {"neighbour": Sweep(neighbour_steps=n), "paper": Sweep(n)}.items():
        leg = Leg(key=0, sweep=sweep, n_draws=DRAWS[device.name], thin=SWEEPS_A_DRAW)
        trace, seconds, _ = timed(partial(advance, model, leg, warm._data.partitions))
        rates[name] = chains * leg.n_sweeps * n / seconds
        print(
            f"{name:12} {rates[name] / 1e6:10.1f} {trace.proposed.sum() / seconds / 1e6:18.1f} "
            f"{array_stats.ess(trace.score) / seconds:12.0f} {k_error(trace.k):11.3f}"
        )
    if options.graph_tool:
        run = graph_tool_peer.ask(options.graph_tool, graph_tool_peer.sweep, ends_of(graph))
        (steps, scores), seconds = run
        ess = array_stats.ess(np.array([scores]))
        print(f"{'graph-tool':12} {steps / seconds / 1e6:10.1f} {ess / seconds:31.0f}")
    if options.full:
        for name, rate in rates.items():
            beside_target(f"10^10 {name} steps", 1e10 / rate, 1)


def whole_calls(device, options):
    graph = datasets.example("lesmis")
    print(f"\nLes Miserables, {LESMIS_SAMPLES:,} samples at the defaults")
    print("moves   seconds  R-hat  ESS/s  P(k) error  blocks  seconds more")
    totals = {}
    for moves in ("full", "paper"):
        ensemble, seconds, _ = timed(
            partial(sample_sbm, graph, n_samples=LESMIS_SAMPLES, moves=moves, device=device.name)
        )
        blocks, more, _ = timed(ensemble.blocks)
        checks, totals[moves] = ensemble.diagnostics, seconds + more
        print(
            f"{moves:6} {seconds:8.2f} {checks.r_hat:6.2f} {checks.ess / seconds:6.0f} "
            f"{k_error(ensemble.samples.k):11.3f} {blocks.n_blocks:7} {more:13.2f}"
        )
    if options.full:
        beside_target("From the graph to its blocks", totals["full"], 0.5)


def planted_groups(n, n_groups, target, device, options):
    edges, truth = datasets.planted(n, group_size=n // n_groups, mixing=0.25)
    graph = read_graph(edges, vertices=truth.vertex, device=device.name)

    def report(name, labels, seconds):
        found, ami = len(np.unique(labels)), adjusted_mutual_info_score(truth.group, labels)
        aim = f"  (target on an H100: AMI 0.99 in {target} s)" if options.full and target else ""
        print(
            f"{n:9,} {n_groups:6}  {name:12} {seconds:7.2f} {found:6} {ami:6.3f}{aim}", flush=True
        )

    for n_samples in 1, 100, 1000:
        if device.name == "gpu" or n_samples * n <= MOST_LABELS_ON_A_CPU:
            run = timed(partial(sample_sbm, graph, n_samples=n_samples, device=device.name))
            report(f"{n_samples} samples", to_host(run.result._data.partitions[0]), run.seconds)
    if options.graph_tool and options.full and n <= LARGEST_FOR_PEER:
        run = graph_tool_peer.ask(options.graph_tool, graph_tool_peer.fit, ends_of(graph))
        report("graph-tool", *run)


def between_seeds(graph, name, device):
    """Whether one seed's errors cover what other seeds find. In doubt is 0.05 to 0.95."""
    runs = [
        timed(partial(sample_sbm, graph, random_state=seed, device=device.name))
        for seed in range(SEEDS)
    ]
    ensembles = [run.result for run in runs]
    held = [
        theirs.samples.k.between(*ours.diagnostics.k_interval).mean()
        for ours, theirs in permutations(ensembles, 2)
    ]
    close = []
    for ours, theirs in combinations([each.coassignment() for each in ensembles], 2):
        in_doubt = ((ours.probability + theirs.probability) / 2).between(0.05, 0.95)
        gap = (ours.probability - theirs.probability).abs()
        close.append((gap <= 2 * np.hypot(ours.error, theirs.error))[in_doubt].mean())
    print(
        f"{name:18} {np.mean([run.cpu_seconds for run in runs]):11.1f} "
        f"{np.mean(held):13.3f} {min(held):6.3f} {np.mean(close):19.3f} {min(close):6.3f}",
        flush=True,
    )


def other_graphs():
    rows = np.arange(100_000)
    return {
        "R-MAT": datasets.rmat(14),
        "road grid": road_grid(200),
        "complete": correlations(500).edges,
        "star": table(0, rows + 1),
        "two hubs": table(rows % 2, rows // 2 + 2),
        "matching": table(2 * rows, 2 * rows + 1),
    }


def other_shapes(device):
    print("\nOther shapes, 32 samples")
    print("graph          edges  seconds  groups  chains' AMI")
    for name, edges in other_graphs().items():
        graph = read_graph(edges, device=device.name)
        ensemble, seconds, _ = timed(partial(sample_sbm, graph, n_samples=32, device=device.name))
        k, agreement = np.median(to_host(ensemble._data.k)), ensemble.diagnostics.agreement
        print(f"{name:10} {graph.n_edges:9,} {seconds:8.2f} {k:7.0f} {agreement:12.3f}", flush=True)


def main():
    parser = common_options(__doc__)
    graph_tool_peer.add_option(parser)
    options = parser.parse_args()
    device = select_device(options.device)
    print(f"{device.name.upper()}: {device.describe()}\n")
    brief = {"n_samples": 8, "warmup": 10, "thin": 1}
    sample_sbm(datasets.example("karate"), **brief, device=device.name).blocks()
    single_steps(device, options)
    whole_calls(device, options)
    print("\nPlanted groups, mean degree 16, mixing 0.25")
    print(" vertices groups  run          seconds  found    AMI")
    for size in PLANTED + PLANTED_IN_FULL * options.full:
        planted_groups(*size, device, options)
    other_shapes(device)
    if options.data:
        print(f"\nReal graphs at the defaults, between each two of {SEEDS} seeds")
        print("graph              CPU seconds k in interval  least  edges in 2 errors  least")
        for name in REAL:
            between_seeds(read_graph(options.data / f"{name}.csv", device="cpu"), name, device)


if __name__ == "__main__":
    main()
