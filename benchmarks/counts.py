"""Count what each call would ask of an H100. It needs no GPU, and the counts repeat exactly.

launches       of our kernels
array_calls    CuPy operations that do work on the device, so not views or `empty`
syncs          waits for the device: copies to the host, and operations that read back a size
allocations    new arrays
bytes_to_host  copied in those waits
cupy_kernels   distinct array kernels, which CuPy compiles in about 0.075 s each on a cold start
slow_kernels   those among them that are CUB reductions, and take about 1.2 s

Each call gets a graph that has been read, and is not yet on the GPU. It is a planted one, of one
level, unless `--graph` names a file.
"""

import argparse
import json
from functools import partial

from simulated import simulate_h100

import gpucommunity as gc

CALLS = {
    "louvain": partial(gc.louvain, engine="native"),
    "leiden": partial(gc.leiden, engine="native"),
    "sample_pool": partial(gc.sample_pool, n_samples=100),
    "sample_sbm": partial(gc.sample_sbm, n_samples=20, chains=4, warmup=10, thin=1),
    "detect": gc.detect,
}
VERTICES = {"1e4": 1250, "1e6": 130_000}  # for about that many edges
METERED = "array_calls", "syncs", "allocations", "bytes_to_host"


def count(case, file, meter):
    name, size = case.split()
    edges = file or gc.datasets.planted(VERTICES[size]).edges
    graph = gc.read_graph(edges, device="cpu")
    meter.reset()
    CALLS[name](graph, device="gpu", progress=False)
    return {
        "launches": meter.launches.total(),
        **{kind: meter.counts[kind] for kind in METERED},
        "cupy_kernels": len(meter.cupy_kernels),
        "slow_kernels": len(meter.slow_kernels),
    }


def main():
    cases = [f"{name} {size}" for name in CALLS for size in VERTICES]
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--only", nargs="+", choices=cases, default=cases, metavar="'CALL EDGES'")
    parser.add_argument("--json", action="store_true", help="print one object, keyed as --only")
    parser.add_argument("--graph", metavar="FILE", help="count each call on this graph")
    options = parser.parse_args()
    if options.graph:
        options.only = [*dict.fromkeys(f"{case.split()[0]} file" for case in options.only)]
    meter, counts = simulate_h100()._meter, {}
    for case in options.only:
        counts[case] = row = count(case, options.graph, meter)
        if not options.json:
            if len(counts) == 1:
                print(f"{'':16}", *(f"{kind:>13}" for kind in row))
            print(f"{case:16}", *(f"{number:13,}" for number in row.values()), flush=True)
    if options.json:
        print(json.dumps(counts, indent=2))


if __name__ == "__main__":
    main()
