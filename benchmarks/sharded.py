"""A sharded graph on a local cluster beside one process: time, memory and traffic.

The edges are planted: groups of 100, a mean degree of 20, and 30% of the rows to any vertex.
"""

import argparse
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from distributed import Client, LocalCluster

import gpucommunity
from gpucommunity.modularity.sharded import _levels

ROWS_A_FILE, GROUP_SIZE, DEGREE, MIXING = 2 * 10**6, 100, 20, 0.3


def write_edges(folder, n_rows):
    n_vertices = 2 * n_rows // DEGREE
    ids = np.random.default_rng(0).permutation(n_vertices)
    for first in range(0, n_rows, ROWS_A_FILE):
        rng = np.random.default_rng(first + 1)
        source = np.arange(first, min(first + ROWS_A_FILE, n_rows)) % n_vertices
        inside = source - source % GROUP_SIZE + rng.integers(GROUP_SIZE, size=len(source))
        anywhere = rng.integers(n_vertices, size=len(source))
        destination = np.where(rng.random(len(source)) < MIXING, anywhere, inside)
        table = pd.DataFrame({"source": ids[source], "destination": ids[destination]})
        table.to_parquet(folder / f"{first:011}.parquet")


def peak_gigabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9


def apart(function, *arguments):
    """Call in a new process, whose peak of memory is its own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def timed(name, work, cpu_seconds=time.process_time):
    wall, cpu = time.perf_counter(), cpu_seconds()
    result = work()
    wall, cpu = time.perf_counter() - wall, cpu_seconds() - cpu
    print(f"{name}: {wall:.2f} s ({cpu:.2f} s of CPU), {result!r:.70}", flush=True)
    return result


def in_one_process(folder, repeats):
    graph = timed("one process, reading", lambda: gpucommunity.read_graph(folder, device="cpu"))
    for _ in range(repeats):
        timed("one process, louvain", lambda: gpucommunity.louvain(graph, device="cpu").modularity)
    print(f"one process, peak: {peak_gigabytes():.2f} GB")


def on_cluster(client, folder, repeats):
    def cpu_seconds():
        return time.process_time() + sum(client.run(time.process_time).values())

    def sent():
        by_worker = client.run(lambda dask_worker: dask_worker.transfer_outgoing_bytes_total)
        return sum(by_worker.values())

    graph = timed(
        "sharded, reading", lambda: gpucommunity.read_graph(folder, shard=True), cpu_seconds
    )
    for _ in range(repeats):
        before = sent()
        with patch.object(_levels, "Round", wraps=_levels.Round) as rounds:
            timed("sharded, louvain", lambda: gpucommunity.louvain(graph).modularity, cpu_seconds)
    n_sweeps = rounds.call_count // _levels.ROUNDS
    print(f"sharded, louvain: {n_sweeps} sweeps, {(sent() - before) / 1e6:.0f} MB between workers")
    workers = ", ".join(f"{peak:.2f}" for peak in client.run(peak_gigabytes).values())
    print(f"sharded, peaks: caller and scheduler {peak_gigabytes():.2f} GB, workers {workers} GB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=float, default=1e7)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--memory", default="0", help="each worker's limit, such as 1.5GB")
    parser.add_argument("--repeats", type=int, default=2)
    parser.add_argument("--only", choices=["one", "sharded"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        (folder := Path(scratch, "edges")).mkdir()
        apart(write_edges, folder, int(options.rows))
        if options.only != "sharded":
            apart(in_one_process, folder, options.repeats)
        if options.only == "one":
            return
        cluster = LocalCluster(
            n_workers=options.workers,
            threads_per_worker=1,
            memory_limit=options.memory,
            local_directory=scratch,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
        )
        with cluster, Client(cluster) as client:
            on_cluster(client, folder, options.repeats)


if __name__ == "__main__":
    main()
