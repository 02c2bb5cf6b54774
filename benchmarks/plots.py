"""Seconds to draw and render each picture, from 30 to a million vertices."""

import io
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib import pyplot
from timing import common_options

from gpucommunity import Ensemble, read_graph, report
from gpucommunity.graph.datasets import planted

SIZES = (30, 1_000, 15_000, 1_000_000)
SAMPLES, WINDOWS = 20, 30


def pictures(n, device):
    """Return the pictures of planted groups, whose samples each misplace some vertices."""
    rng = np.random.default_rng(0)
    edges, truth = planted(n, group_size=min(n // 3, 100), degree=8, mixing=0.2)
    graph, group = read_graph(edges, vertices=truth.vertex), truth.group.to_numpy()
    k = group.max() + 1
    moves = rng.random((SAMPLES, n)) < rng.beta(0.3, 3, n)
    ensemble = Ensemble.from_labels((group + moves) % k, graph=graph, device=device)
    vertices = ensemble.confidence(truth.rename(columns={"group": "partition"}))
    scores = dict(zip(["cohesion", "separation"], rng.beta(6, 1, (2, k)), strict=True))
    communities = pd.DataFrame({"partition": range(k), "size": np.bincount(group), **scores})
    days = pd.DataFrame({"previous": group, "partition": np.where(group % 7, group, group + 1)})
    counts = np.arange(n) + 1
    curve = pd.DataFrame({"n_blocks": counts, "information": np.log(counts) / (1 + counts / k)})
    levels = pd.DataFrame({f"level_{level}": group >> 2 * level for level in range(4)})
    windows = pd.DataFrame({"window": range(WINDOWS), "rows": 1, "verdict": "clear"})
    flows = days.value_counts().reset_index(name="shared")
    events = flows.assign(event=np.where(flows.previous == flows.partition, "continued", "merged"))
    daily = [windows[["window"]].merge(table, "cross") for table in (communities, flows, events)]
    kinds = ["network", "communities", "coassignment", "pairs", "k"]
    kinds += ["pies"] * (n <= report.MOST_VERTICES)
    return {
        **{f"ensemble: {kind}": partial(ensemble.plot, kind) for kind in kinds},
        "network": partial(report.plot_network, vertices, graph.sketch_on(ensemble._data.device)),
        "network, no edges": partial(report.plot_network, vertices),
        "confidence": partial(report.plot_confidence, vertices),
        "stability": partial(report.plot_stability, communities),
        "information": partial(report.plot_information, curve),
        "flows": partial(report.plot_flows, flows),
        "levels": partial(report.plot_levels, levels, 1),
        "history: flows": partial(report.plot_streams, windows, daily[0], daily[1]),
        "history: timeline": partial(report.plot_timeline, windows, daily[0], daily[2]),
    }


def main():
    parser = common_options(__doc__)
    parser.add_argument("--save", type=Path, help="a folder that receives the pictures")
    options = parser.parse_args()
    seconds = {}
    for n in SIZES:
        for name, picture in pictures(n, options.device).items():
            start = time.process_time()
            figure = picture().figure
            figure.savefig(png := io.BytesIO(), format="png")
            seconds.setdefault(f"{n:,}", {})[name] = time.process_time() - start
            pyplot.close(figure)
            if options.save:
                (options.save / f"{name} {n}.png").write_bytes(png.getvalue())
    print("CPU seconds, by number of vertices")
    print(pd.DataFrame(seconds).to_string(float_format="{:.2f}".format, na_rep="-"))


if __name__ == "__main__":
    main()
