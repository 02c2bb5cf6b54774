"""Subhajit Sahu's GVE-Louvain and GVE-Leiden as peers: one program, which times both itself."""

import os
import re
import subprocess
import tempfile
from pathlib import Path

import scipy.io
import scipy.sparse

from gpucommunity.backend import select_device

_REPORT = re.compile(r"\{([\d.]+)ms,.* ([-\d.]+) modularity,.*\} (louvain|leiden)")


def add_option(parser):
    parser.add_argument(
        "--gve",
        metavar="PROGRAM",
        default=os.environ.get("GVE_PROGRAM"),
        help="the program of puzzlef/leiden-communities-openmp; by default $GVE_PROGRAM",
    )


def ask(program, graph):
    """Return the seconds and the modularity of "louvain" and of "leiden", without the reading."""
    source, destination, weight = graph.edges_on(select_device("cpu"))
    shape = graph.n_vertices, graph.n_vertices
    lower = scipy.sparse.coo_array((weight, (destination, source)), shape)
    with tempfile.TemporaryDirectory() as folder:
        scipy.io.mmwrite(path := Path(folder, "graph.mtx"), lower, symmetry="symmetric")
        is_symmetric = is_weighted = "1"
        printed = subprocess.check_output([program, path, is_symmetric, is_weighted], text=True)
    return {name: (float(ms) / 1000, float(q)) for ms, q, name in _REPORT.findall(printed)}
