"""The peak bytes that a vertex, an edge and a sample take, and the largest graphs that follow.

Batches hold one item, as they do when memory is short. The graph itself is counted.
"""

import os
from functools import partial

import numpy as np
from emulated import emulate_h100
from timing import common_options, peak_bytes

from gpucommunity import detect, louvain, read_graph, sample_pool, sample_sbm
from gpucommunity.backend import select_device
from gpucommunity.graph.datasets import planted

GRAPHS = (10_000, 48), (50_000, 6)  # vertices and mean degree
FEW, MANY, DEFAULT = 4, 68, 1000
CALLS = {
    "louvain": (partial(louvain, engine="native"), False),
    "sample_pool": (sample_pool, True),
    "sample_sbm": (partial(sample_sbm, chains=FEW, warmup=2, thin=1), True),
    "detect": (detect, False),
}
CARDS_IN_GB, USABLE_SHARE, EDGES_A_VERTEX = (16, 24, 80), 0.75, 8


def emulate_gpu():
    """Return a meter for the emulated GPU, whose kernels then run at the host build's speed."""
    cuda = emulate_h100().xp.cuda

    def gpu_peak(work, _):
        pool = cuda.MemoryPool()

        def allocate(size):
            block = pool.malloc(size)
            peaks.append(pool.used_bytes())
            return block

        peaks = []
        with cuda.using_allocator(allocate):
            work()
        return max(peaks)

    return gpu_peak


def peak_of(call, edges, **options):
    graph = read_graph(edges, device="cpu")
    peak = meter(partial(call, graph, device=device, progress=False, **options), device)
    return peak + (device == "cpu") * (16 * graph.n_edges + graph.index.ids.nbytes)


parser = common_options(__doc__)
parser.add_argument("--emulate-gpu", action="store_true", help="count the GPU path's arrays")
arguments = parser.parse_args()
os.environ["GPUCOMMUNITY_THREADS"] = "1"
meter = emulate_gpu() if arguments.emulate_gpu else peak_bytes
target = select_device(arguments.device)
device, target.best_batch_bytes, type(target).concurrent_blocks = target.name, 0, 1
tables = [planted(n, degree=degree).edges for n, degree in GRAPHS]
tables = [table.assign(weight=1 + table.index % 5) for table in tables]
sizes = np.array([(graph.n_vertices, graph.n_edges) for graph in map(read_graph, tables)])

print(f"{'':12} vertex  edge  sample, a vertex | million edges on", *CARDS_IN_GB, "GB")
for name, (call, has_samples) in CALLS.items():
    options = {"n_samples": FEW} if has_samples else {}
    call(tables[0][:50], device=device, **options)  # imports
    peaks = np.array([peak_of(call, table, **options) for table in tables])
    sample = 0
    if has_samples:
        fewer, more = (peak_of(call, tables[1][:50_000], n_samples=n) for n in (MANY, 2 * MANY))
        sample = (more - fewer) / MANY / read_graph(tables[1][:50_000]).n_vertices
    vertex, edge = np.linalg.solve(sizes, peaks)
    an_edge = edge + (vertex + DEFAULT * sample) / EDGES_A_VERTEX
    largest = (f"{1000 * size * USABLE_SHARE / an_edge:5.0f}" for size in CARDS_IN_GB)
    print(f"{name:12} {vertex:6.0f} {edge:5.0f} {sample:7.1f} {'':9} |", *largest, flush=True)
