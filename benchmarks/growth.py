"""What ten times the input costs in time and memory, at fixed community size and sample count.

The graphs are planted, and each call gets one that is freshly read. Beside each time stand a plain
array operation's, which shows what the machine's caches alone make of the step, and the quality.
Memory is the device's, but for `read_graph` the host's.
"""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow
import pyarrow.csv
from timing import common_options, peak_bytes, timed

from gpucommunity import datasets, detect, louvain, read_graph, sample_pool

EDGES_A_VERTEX = 8
MOST_EDGES_FOR_DETECT = 10**6
CALLS = {
    "louvain": (partial(louvain, engine="native"), lambda found: found.modularity),
    "sample_pool": (partial(sample_pool, n_samples=8), lambda pool: pool.samples.score.mean()),
    "detect": (detect, lambda result: result.summary["modularity"]),
}


def measure(n_edges, path, options):
    """Yield each call's name, seconds, bytes and modularity."""
    edges = datasets.planted(n_edges // EDGES_A_VERTEX).edges
    pyarrow.csv.write_csv(pyarrow.table(dict(("v" + edges.astype(str)).items())), path)
    repeats = min(max(3_000_000 // n_edges, 1), 5)

    ends, values = edges.destination.to_numpy(np.int64), np.ones(n_edges // EDGES_A_VERTEX)
    yield "a gather", timed(partial(values.take, ends), repeats=5).seconds, np.nan, np.nan
    read = partial(read_graph, path, device=options.device)
    yield "read_graph", timed(read, repeats=repeats).seconds, peak_bytes(read, "cpu"), np.nan
    for name, (call, quality) in CALLS.items():
        if name == "detect" and n_edges > MOST_EDGES_FOR_DETECT and not options.full:
            continue

        def on_a_new_graph(call=call):
            return partial(call, read_graph(edges), device=options.device, progress=False)

        best = min((timed(on_a_new_graph()) for _ in range(repeats)), key=lambda run: run.seconds)
        yield name, best.seconds, peak_bytes(on_a_new_graph(), options.device), quality(best.result)


def main():
    options = common_options(__doc__).parse_args()
    with tempfile.TemporaryDirectory() as folder:
        rows = [
            (n_edges, *row)
            for n_edges in (10**4, 10**5, 10**6, 10**7)
            for row in measure(n_edges, Path(folder, "edges.csv"), options)
        ]
    table = pd.DataFrame(rows, columns=["edges", "call", "seconds", "MB", "Q"])
    table = table.assign(MB=table.MB / 1e6).set_index(["call", "edges"]).sort_index()
    steps = table[["seconds", "MB"]] / table[["seconds", "MB"]].groupby("call").shift()
    print(table.join(steps.add_prefix("x ")).to_string(float_format="{:.3g}".format, na_rep=""))


if __name__ == "__main__":
    main()
