"""graph-tool as a peer. pip cannot install it, so another interpreter runs this file."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np


def add_option(parser):
    parser.add_argument(
        "--graph-tool",
        metavar="PYTHON",
        default=os.environ.get("GRAPH_TOOL_PYTHON"),
        help="an interpreter that has graph-tool; by default $GRAPH_TOOL_PYTHON",
    )


def ask(python, task, array):
    """Return what one of the tasks below gives for the array, and the seconds that it took."""
    with tempfile.TemporaryDirectory() as folder:
        np.save(path := Path(folder, "input.npy"), array)
        command = [python, "-W", "ignore", __file__, task.__name__, path]
        return json.loads(subprocess.check_output(command))


def fit(gt, edges):
    graph = gt.Graph(edges, directed=False)
    started = time.perf_counter()
    labels = gt.minimize_blockmodel_dl(graph).get_blocks().a.tolist()
    return labels, time.perf_counter() - started


def sweep(gt, edges):
    state = gt.minimize_blockmodel_dl(gt.Graph(edges, directed=False))
    steps, scores, seconds = 0, [], 0
    for _ in range(500):
        started = time.perf_counter()
        steps += state.mcmc_sweep(niter=100)[1]
        seconds += time.perf_counter() - started
        scores.append(state.entropy())
    return (steps, scores), seconds


def centre(gt, labels):
    started = time.perf_counter()
    return gt.partition_overlap_center(labels)[0].tolist(), time.perf_counter() - started


if __name__ == "__main__":
    import graph_tool.all

    graph_tool.seed_rng(1)
    print(json.dumps(globals()[sys.argv[1]](graph_tool.all, np.load(sys.argv[2]))))
