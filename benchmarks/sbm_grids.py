"""Count the grids that the block model's defaults launch on an H100. It needs no GPU.

A stint is the part of a sweep that one launch takes. Graphs have mean degree 16.
"""

from emulated import emulate_h100

from gpucommunity import datasets, read_graph
from gpucommunity.backend import WARP_LANES
from gpucommunity.sbm._grid import plan_grid, stints_a_sweep
from gpucommunity.sbm._model import build_model
from gpucommunity.sbm._schedule import plan_chains


def main():
    device = emulate_h100()
    multiprocessors = device.xp.cuda.Device().attributes["MultiProcessorCount"]
    print(" vertices  chains  samples each  blocks  lanes  warps an SM  stints  whole-grid blocks")
    for n in 10**2, 10**4, 10**6:
        graph = read_graph(datasets.planted(n, group_size=n // 10).edges, device="cpu")
        model = build_model(graph, "ignore", device)
        chains, n_draws, *_ = plan_chains(model, 1000, None, None)
        _, lanes, blocks = plan_grid(model, chains)
        warps = blocks * lanes / WARP_LANES / multiprocessors
        print(
            f"{n:9,} {chains:7,} {n_draws:13} {blocks:7,} {lanes:6} {warps:12.1f} "
            f"{stints_a_sweep(model):7} {device.blocks(chains * n):18,}"
        )


if __name__ == "__main__":
    main()
