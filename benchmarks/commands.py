"""Time each whole command, from a CSV file of text IDs to a folder, in a new process.

The peer is a script of pandas and NetworKit's PLM, which does the job of `louvain`. The score is
the AMI with the planted groups.
"""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import pandas as pd
from sklearn.metrics import adjusted_mutual_info_score
from timing import beside_target, common_options, timed

from gpucommunity import datasets
from gpucommunity.backend import select_device

ROWS_A_VERTEX = 12
MOST_VERTICES_SCORED = 20_000
PEER = """
import networkit, numpy, os, pandas
rows = pandas.read_csv("edges.csv")
codes, ids = pandas.factorize(pandas.concat([rows.source, rows.destination]))
ends = tuple(codes.astype(numpy.uint64).reshape(2, -1))
graph = networkit.GraphFromCoo((rows.weight.to_numpy(float), ends), len(ids), weighted=True)
found = networkit.community.PLM(graph).run().getPartition()
os.makedirs("peer", exist_ok=True)
table = pandas.DataFrame({"vertex": ids, "partition": found.getVector()})
table.to_parquet("peer/vertices.parquet")
"""
COMMANDS = {
    "peer": None,
    "louvain": "louvain edges.csv",
    "leiden": "leiden edges.csv",
    "detect": "detect edges.csv",
    "predict": "predict detect new.csv",
    "blocks": "blocks edges.csv --n-samples 100",
    "noise": "noise edges.csv --n-samples 100",
}


def python(*words, **where):
    return partial(subprocess.check_output, [sys.executable, *words], **where)


def score(folder, truth):
    """Return the AMI over the first groups, since its cost is quadratic in their number."""
    found = pd.read_parquet(folder / "vertices.parquet").merge(truth, on="vertex")
    found = found[found.group != -1].nsmallest(MOST_VERTICES_SCORED, "group")
    labels = found.get("partition", found.get("block"))
    return adjusted_mutual_info_score(found.group[labels >= 0], labels[labels >= 0])


def run_commands(n_rows, names, folder, device):
    edges, truth = datasets.messages(n_rows // ROWS_A_VERTEX)
    edges = edges.drop(columns="day")
    is_new = edges.source.isin(truth.vertex[::50]) | edges.destination.isin(truth.vertex[::50])
    edges[is_new].to_csv(folder / "new.csv", index=False)
    edges[~is_new].to_csv(folder / "edges.csv", index=False)
    for name in names:
        if name == "peer":
            words = ["-c", PEER]
        else:
            words = ["-m", "gpucommunity", *COMMANDS[name].split(), "-o", name, "--device", device]
        seconds = timed(python(*words, cwd=folder), repeats=3 if n_rows < 10**5 else 1).seconds
        ami = score(folder / name, truth)
        print(f"{(~is_new).sum():11,} {name:10}{seconds:9.2f}{ami:7.3f}", flush=True)


def first_calls(folder, device):
    """Time a new process up to its first answer, with CuPy's kernel cache empty and then full."""
    for command in ("louvain", "detect", "blocks", "noise"):
        words = ["-m", "gpucommunity", command, "--example", "lesmis", "--device", device]
        run = python(*words, env=os.environ | {"CUPY_CACHE_DIR": str(folder / command)})
        if select_device(device).name == "gpu":
            beside_target(f"{command} --example lesmis, not cached", timed(run).seconds, 10)
        beside_target(f"{command} --example lesmis", timed(run, repeats=3).seconds, 2)
    for words in ("info", "--help"):
        print(f"{words}: {timed(python('-m', 'gpucommunity', words), repeats=3).seconds:.2f} s")


def main():
    options = common_options(__doc__).parse_args()
    print(f"{'rows':>11} {'command':10}{'seconds':>9}{'AMI':>7}")
    with tempfile.TemporaryDirectory() as folder:
        run_commands(10**4, COMMANDS, Path(folder), options.device)
        run_commands(2 * 10**5, COMMANDS, Path(folder), options.device)
        largest = COMMANDS if options.full else ["peer", "louvain", "leiden"]
        run_commands(10**7, largest, Path(folder), options.device)
    with tempfile.TemporaryDirectory() as folder:
        first_calls(Path(folder), options.device)


if __name__ == "__main__":
    main()
