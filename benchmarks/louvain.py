"""Time Louvain and Leiden beside GVE, NetworKit's PLM, igraph and, if installed, cuGraph.

Every tool has its own form of the graph built beforehand, and all but igraph use every core.
A time is the mean of up to nine calls, and Q their modularity; x2 is two iterations of Leiden.
`--data` adds its graphs of 10,000 edges or more. growth.py times a first call. For one thread, set
GPUCOMMUNITY_THREADS=1 and build GVE for one.
"""

from functools import partial
from itertools import count
from operator import attrgetter

import gve_peer
import networkit
import numpy as np
from graphs import as_igraph, as_networkit, correlations, lfr, road_grid
from timing import beside_target, common_options, peak_bytes, timed

from gpucommunity import datasets, leiden, louvain, read_graph
from gpucommunity.backend import select_device

MOST_EDGES_FOR_IGRAPH, FEWEST_EDGES_OF_A_FILE = 1_000_000, 10_000
EDGE_LIST_BYTES = 16


def ours(method, graph, device, **options):
    run, seeds = partial(method, graph, device=device.name, progress=False, **options), count()
    run()  # warm: the kernels are compiled and the graph is on the device
    return lambda: run(random_state=next(seeds)), attrgetter("modularity")


def louvains(graph, device, all_peers):
    """Yield each tool's name, a run of it, and how to read the modularity off its result."""
    for engine in engines(device):
        yield engine, *ours(louvain, graph, device, engine=engine)
    if not all_peers:
        return
    theirs = as_networkit(graph)
    yield (
        "PLM",
        lambda: networkit.community.PLM(theirs).run().getPartition(),
        lambda found: networkit.community.Modularity().getQuality(found, theirs),
    )
    if graph.n_edges <= MOST_EDGES_FOR_IGRAPH:
        run = partial(as_igraph(graph).community_multilevel, weights="weight")
        yield "igraph", run, attrgetter("modularity")


def leidens(graph, device, all_peers):
    for engine in engines(device):
        yield f"{engine} x1", *ours(leiden, graph, device, engine=engine, n_iterations=1)
    yield "native x2", *ours(leiden, graph, device, engine="native")
    if all_peers and graph.n_edges <= MOST_EDGES_FOR_IGRAPH:
        run = partial(as_igraph(graph).community_leiden, "modularity", weights="weight")
        yield "igraph x2", run, attrgetter("quality")


def engines(device):
    return ["native"] if device.why_no_cugraph() else ["native", "cugraph"]


def measured(graph, run, modularity):
    runs = (timed(run) for _ in range(min(max(4_000_000 // graph.n_edges, 1), 9)))
    return np.mean([(done.seconds, modularity(done.result)) for done in runs], axis=0)


def print_rows(name, graph, device, gve, all_peers):
    """Print a row for each method, and return the seconds of our Louvain."""
    by_gve = gve_peer.ask(gve, graph) if gve else {}
    first = {}
    for method, tools in {"louvain": louvains, "leiden": leidens}.items():
        row = {tool: measured(graph, *calls) for tool, *calls in tools(graph, device, all_peers)}
        row |= {"GVE": by_gve[method]} if gve else {}
        first[method], _ = next(iter(row.values()))
        cells = (
            f"{tool} {1000 * seconds:.1f} ms ({seconds / first[method]:.2f}x) Q {modularity:.4f}"
            for tool, (seconds, modularity) in row.items()
        )
        print(f"{name:18.18}{graph.n_edges:11,} {method:8}" + " | ".join(cells), flush=True)
    return first["louvain"]


def bytes_an_edge(edges, device):
    """Return the peak of a first call, with the edge list that it starts from."""
    graph = read_graph(edges, device=device.name)
    graph.edges_on(device)
    run = partial(louvain, graph, engine="native", device=device.name, progress=False)
    return EDGE_LIST_BYTES + peak_bytes(run, device) / graph.n_edges


def main():
    gve_peer.add_option(parser := common_options(__doc__))
    parser.add_argument("--gve-only", action="store_true", help="leave out PLM and igraph")
    options = parser.parse_args()
    device = select_device(options.device)
    read = partial(read_graph, device=device.name)
    compare = partial(print_rows, device=device, gve=options.gve, all_peers=not options.gve_only)
    networkit.setNumberOfThreads(select_device("cpu").threads)
    print(f"{device.name.upper()}: {device.describe()}\n\n{'graph':18}{'edges':>11}")

    compare("lesmis", datasets.example("lesmis"))
    for path in sorted(options.data.glob("*.csv")) if options.data else []:
        if ".truth" not in path.name and (graph := read(path)).n_edges >= FEWEST_EDGES_OF_A_FILE:
            compare(path.stem, graph)
    for n_vertices in (10**4, 10**5, 10**6):
        compare("planted", read(edges := datasets.planted(n_vertices).edges))
    for scale in (17, 20):
        compare("R-MAT", read(datasets.rmat(scale)))
    compare("R-MAT, equal", read(read(datasets.rmat(18)).edges.assign(weight=1)))
    compare("LFR", read(lfr(50_000, 0.4, (20, 1000), seed=0).edges))
    compare("road grid", read(road_grid(1000)))
    compare("dense, weighted", read(correlations(1400).edges))
    beside_target("planted, 10^6 vertices", bytes_an_edge(edges, device), 60, "bytes an edge")
    if options.full:
        seconds = compare("planted", read(edges := datasets.planted(10**7).edges))
        with_hubs = compare("R-MAT", read(datasets.rmat(23, degree=20)))
        beside_target("planted, 10^7 vertices", seconds, 0.15)
        beside_target("planted, 10^7 vertices", bytes_an_edge(edges, device), 60, "bytes an edge")
        beside_target("R-MAT of that size", with_hubs / seconds, 2, "times as long")


if __name__ == "__main__":
    main()
