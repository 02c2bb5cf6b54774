"""Time Louvain beside NetworKit's PLM, igraph and, where it is installed, cuGraph.

Every tool has its own form of the graph built beforehand, and all but igraph use every core.
`--data` adds its graphs of 10,000 edges or more. Q is the modularity. growth.py times a first call.
"""

from functools import partial

import networkit
from graphs import as_igraph, as_networkit, correlations, road_grid
from timing import beside_target, common_options, peak_bytes, timed

from gpucommunity import datasets, louvain, read_graph
from gpucommunity.backend import select_device

MOST_EDGES_FOR_IGRAPH, FEWEST_EDGES_OF_A_FILE = 1_000_000, 10_000
EDGE_LIST_BYTES = 16


def tools(graph, device):
    """Yield each tool's name, a run of it, and how to read the modularity off its result."""
    for engine in ["native"] if device.why_no_cugraph() else ["native", "cugraph"]:
        run = partial(louvain, graph, engine=engine, device=device.name, progress=False)
        run()  # warm: the kernels are compiled and the graph is on the device
        yield engine, run, lambda found: found.modularity
    theirs = as_networkit(graph)
    yield (
        "PLM",
        lambda: networkit.community.PLM(theirs).run().getPartition(),
        lambda found: networkit.community.Modularity().getQuality(found, theirs),
    )
    if graph.n_edges <= MOST_EDGES_FOR_IGRAPH:
        run = partial(as_igraph(graph).community_multilevel, weights="weight")
        yield "igraph", run, lambda found: found.modularity


def compare(name, graph, device):
    """Print a row of the table, and return the native engine's seconds."""
    cells, ours = [], None
    for tool, run, modularity in tools(graph, device):
        found, seconds, _ = timed(run, repeats=min(max(4_000_000 // graph.n_edges, 1), 9))
        ours = ours or seconds
        cells.append(f"{tool} {seconds:.4f} s ({seconds / ours:.2f}x) Q {modularity(found):.4f}")
    print(f"{name:18.18}{graph.n_edges:11,}  " + " | ".join(cells), flush=True)
    return ours


def bytes_an_edge(edges, device):
    """Return the peak of a first call, with the edge list that it starts from."""
    graph = read_graph(edges, device=device.name)
    graph._edge_list(device)
    run = partial(louvain, graph, engine="native", device=device.name, progress=False)
    return EDGE_LIST_BYTES + peak_bytes(run, device) / graph.n_edges


def main():
    options = common_options(__doc__).parse_args()
    device = select_device(options.device)
    read = partial(read_graph, device=device.name)
    networkit.setNumberOfThreads(select_device("cpu").threads)
    print(f"{device.name.upper()}: {device.describe()}\n\n{'graph':18}{'edges':>11}")

    compare("lesmis", datasets.example("lesmis"), device)
    for path in sorted(options.data.glob("*.csv")) if options.data else []:
        if ".truth" not in path.name and (graph := read(path)).n_edges >= FEWEST_EDGES_OF_A_FILE:
            compare(path.stem, graph, device)
    for n_vertices in (10**4, 10**5, 10**6):
        compare("planted", read(edges := datasets.planted(n_vertices).edges), device)
    compare("R-MAT", read(datasets.rmat(20)), device)
    compare("road grid", read(road_grid(1000)), device)
    compare("dense, weighted", read(correlations(1400).edges), device)
    beside_target("planted, 10^6 vertices", bytes_an_edge(edges, device), 60, "bytes an edge")
    if options.full:
        seconds = compare("planted", read(edges := datasets.planted(10**7).edges), device)
        with_hubs = compare("R-MAT", read(datasets.rmat(23, degree=20)), device)
        beside_target("planted, 10^7 vertices", seconds, 0.25)
        beside_target("planted, 10^7 vertices", bytes_an_edge(edges, device), 60, "bytes an edge")
        beside_target("R-MAT of that size", with_hubs / seconds, 2, "times as long")


if __name__ == "__main__":
    main()
