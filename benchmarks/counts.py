"""Count what each call would ask of an H100, on the emulated GPU. No count is a time.

launches       of our kernels
array_calls    CuPy's own launches, sorts, scans, reductions, fills and copies on the card
syncs          waits for the card
allocations    new arrays
bytes_to_host  copied in those waits
our_modules    that a cold call must compile: one for each file and width of block
cupy_modules   the same of CuPy's, which take about 0.075 s each, one after another
slow_modules   those of CuPy's that are CUB reductions, and take 1 to 3 s

--kernels runs our kernels' PTX too, which is far slower, and gives for each:

blocks         in its largest grid
instructions   of PTX, in all its lanes and launches
longest_lanes  each launch's longest lane, summed. A lane that waits at a barrier is charged
               the instructions of the lane that it waits for
share          of the card's 16,896 cores that have work, if each ran an instruction a step and
               a launch lasted at least as long as its longest lane

Each call gets a graph that has been read, and is not yet on the GPU. It is a planted one, of one
level, unless --graph names a file.
"""

import argparse
import json
from collections import defaultdict
from contextlib import contextmanager
from functools import partial
from itertools import chain
from unittest.mock import patch

from emulated import emulate_h100

import gpucommunity as gc
from gpucommunity.backend._sources import kernel_files


def blocks(graph, device, progress):
    """Only the analysis is counted: the CPU draws its samples."""
    labels = gc.sample_pool(graph, n_samples=20, device="cpu", progress=progress).labels
    return gc.Ensemble.from_labels(labels, graph=graph, device=device).blocks()


CALLS = {
    "louvain": partial(gc.louvain, engine="native"),
    "leiden": partial(gc.leiden, engine="native"),
    "sample_pool": partial(gc.sample_pool, n_samples=100),
    "sample_sbm": partial(gc.sample_sbm, n_samples=20, chains=4, warmup=10, thin=1),
    "blocks": blocks,
    "detect": gc.detect,
}
VERTICES = {"1e4": 1250, "1e6": 130_000}  # for about that many edges
CORES = 132 * 128
ARRAY_EVENTS = "copy", "fill", "histogram", "reduction", "scan", "sort"


@contextmanager
def recording(gpu):
    """Yield the driver's meter, the file and lanes of each launch of ours, and the allocations."""
    from gpu_emulator.meter import metered

    ours, sizes, run, pool = [], [], type(gpu)._run, gpu.xp.get_default_memory_pool()

    def spy(device, kernel, *rest):
        ours.append((kernel_files()[kernel], device._lanes))
        run(device, kernel, *rest)

    with (
        patch.object(type(gpu), "_run", spy),
        gpu.xp.cuda.using_allocator(lambda size: sizes.append(size) or pool.malloc(size)),
        metered() as meter,
    ):
        yield meter, ours, sizes


def count(call, graph, gpu):
    with recording(gpu) as (meter, ours, sizes):
        call(graph, device="gpu", progress=False)
    by_kernel, cupys = defaultdict(list), []
    for launch in meter.launches:
        (by_kernel[launch.kernel] if launch.kernel in kernel_files() else cupys).append(launch)
    totals = {
        "launches": len(ours),
        "array_calls": len(cupys) + sum(meter.events[event] for event in ARRAY_EVENTS),
        "syncs": meter.events["wait"],
        "allocations": sum(size > 0 for size in sizes),
        "bytes_to_host": meter.amounts["copy to host"],
        "our_modules": len(set(ours)),
        "cupy_modules": len({each.module for each in cupys}),
        "slow_modules": len({each.module for each in cupys if each.kernel.startswith("cub_")}),
    }
    if not by_kernel:
        return totals
    all_ours = [*chain.from_iterable(by_kernel.values())]
    groups = by_kernel | {"all of ours": all_ours, "CuPy's": cupys}
    rows = [(name, row_of(launches)) for name, launches in groups.items()]
    return totals | {"kernels": dict(sorted(rows, key=lambda row: -row[1]["longest_lanes"]))}


def row_of(launches):
    instructions = sum(launch.instructions for launch in launches)
    steps = sum(max(launch.longest_lane, launch.instructions / CORES) for launch in launches)
    return {
        "launches": len(launches),
        "blocks": max(launch.blocks for launch in launches),
        "instructions": instructions,
        "longest_lanes": sum(launch.longest_lane for launch in launches),
        "share": instructions / CORES / steps,
    }


def show(rows, with_head=True):
    if with_head:
        print(f"{'':26}", *(f"{kind:>15}" for kind in next(iter(rows.values()))))
    for name, row in rows.items():
        cells = (f"{n:15.1%}" if kind == "share" else f"{n:15,}" for kind, n in row.items())
        print(f"{name:26}", *cells, flush=True)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("calls", nargs="*", metavar="CALL", help=f"of {', '.join(CALLS)} (default: all)")
    add("--edges", nargs="+", choices=VERTICES, default=["1e4"], help="of the planted graph")
    add("--graph", metavar="FILE", help="count on this graph instead")
    add("--kernels", action="store_true", help="count each kernel's instructions")
    add("--set", type=json.loads, default={}, metavar="JSON", help='options, as {"chains": 2}')
    add("--json", action="store_true", help='print one object, with keys such as "detect 1e4"')
    options = parser.parse_args()
    if unknown := set(options.calls) - CALLS.keys():
        parser.error(f"unknown call {unknown.pop()}")
    gpu, counts = emulate_h100(quick=not options.kernels), {}
    for size in ["file"] if options.graph else options.edges:
        edges = options.graph or gc.datasets.planted(VERTICES[size]).edges
        for name in options.calls or CALLS:
            graph, case = gc.read_graph(edges, device="cpu"), f"{name} {size}"
            counts[case] = count(partial(CALLS[name], **options.set), graph, gpu)
            if not options.json:
                kernels = counts[case].pop("kernels", None)
                show({case: counts[case]}, with_head=kernels or len(counts) == 1)
                if kernels:
                    show(kernels)
    if options.json:
        print(json.dumps(counts, indent=2))


if __name__ == "__main__":
    main()
