"""Time `Ensemble.blocks`, beside a plain greedy merge or the groups that made the samples."""

import runpy
from functools import partial
from pathlib import Path

import numpy as np
from analyses import noisy_runs
from graphs import correlations, road_grid
from timing import beside_target, common_options, timed

from gpucommunity import Ensemble, datasets, reduced_mutual_information
from gpucommunity.backend import to_host
from gpucommunity.graph import as_graph

PlainScore = runpy.run_path(str(Path(__file__).parents[1] / "tests/plain_blocks.py"))["PlainScore"]
LARGEST_FOR_PLAIN_GREEDY = 1000
SAMPLES = 32
MADE_UP = {  # vertices, samples and the shares of strays and of lone vertices
    "groups of 100": (100_000, SAMPLES, 0.1, 0),
    "half alone": (100_000, SAMPLES, 0.1, 0.5),
    "no structure": (100_000, SAMPLES, 1, 0),
    "many samples": (10_000, 1000, 0.1, 0),
}
FULL_SIZE = 100_000, 1000, 0.1, 0


def made_up(n_vertices, n_samples, strays, alone):
    """Return labels that join groups of 100 three at a time, and those groups."""
    rng = np.random.default_rng(0)
    groups = rng.permutation(n_vertices) // 100
    n_groups = groups.max() + 1
    lone = np.flatnonzero(groups < alone * n_groups)
    labels = np.empty((n_samples, n_vertices), np.int32)
    for row in labels:
        row[:] = (rng.permutation(n_groups) // 3)[groups]
        stray = rng.random(n_vertices) < strays
        row[stray] = rng.choice(row, stray.sum())
        row[lone] = n_groups + np.arange(len(lone))
    groups[lone] = labels[0, lone]
    return labels, groups


def graphs(folder):
    """Yield each graph with its name and a number of samples."""
    yield "karate", datasets.example("karate"), SAMPLES
    yield "lesmis", datasets.example("lesmis"), SAMPLES
    yield "lesmis", datasets.example("lesmis"), 10_000
    for name in ("football", "email-Eu-core") if folder else ():
        yield name, folder / f"{name}.csv", SAMPLES
    yield "complete", correlations(500).edges, SAMPLES
    yield "messages", datasets.messages(15_000).edges.iloc[:, :2], SAMPLES
    yield "random graph", datasets.planted(15_000, mixing=1).edges, SAMPLES
    yield "R-MAT", datasets.rmat(15), SAMPLES
    yield "road grid", road_grid(300), SAMPLES


def measure(name, ensemble, groups=None):
    blocks, seconds, _ = timed(partial(ensemble.blocks, progress=False))
    labels, rival = to_host(ensemble._data.partitions), ""
    if groups is not None:
        score = partial(
            reduced_mutual_information, labels, groups, device=ensemble._data.device.name
        )
        rival = "the groups have {:.3f}, scored in {:.2f} s".format(*timed(score))
    elif ensemble.n_vertices <= LARGEST_FOR_PLAIN_GREEDY:
        plain = PlainScore(labels)
        found, plain_seconds, _ = timed(plain.greedy)
        rival = f"plain greedy has {plain.information(found):.3f}, in {plain_seconds:.2f} s"
    print(
        f"{name:14} {ensemble.n_vertices:9,} {ensemble.n_samples:7,} {seconds:8.3f} "
        f"{blocks.n_blocks:7,} {blocks.information:6.3f}  {rival}".rstrip(),
        flush=True,
    )
    return seconds


def measure_made_up(name, shape, device):
    labels, groups = made_up(*shape)
    return measure(name, Ensemble.from_labels(labels, device=device), groups)


def main():
    options = common_options(__doc__).parse_args()
    Ensemble.from_labels(made_up(500, 4, 0.3, 0)[0], device=options.device).blocks()

    print("ensemble        vertices samples  seconds  blocks   nats")
    for name, graph, n_samples in graphs(options.data):
        measure(name, noisy_runs(as_graph(graph), n_samples, options.device))
    for name, shape in MADE_UP.items():
        measure_made_up(name, shape, options.device)
    if options.full:
        seconds = measure_made_up("full size", FULL_SIZE, options.device)
        beside_target("Blocks at full size", seconds, 10)


if __name__ == "__main__":
    main()
