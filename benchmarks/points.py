"""Time the way from points to labels with confidence, beside scanpy's if that is installed."""

from functools import partial
from importlib.util import find_spec

import numpy as np
from sklearn.metrics import adjusted_mutual_info_score
from timing import common_options, timed

from gpucommunity import detect, read_points


def cells(n_points, n_columns=50, n_groups=30):
    """Overlapping groups of uneven sizes, whose columns vary less and less, as components do."""
    rng = np.random.default_rng(0)
    group = rng.choice(n_groups, n_points, p=rng.dirichlet(np.full(n_groups, 2.0)))
    points = rng.normal(size=(n_groups, n_columns))[group] + rng.normal(size=(n_points, n_columns))
    return (points * np.arange(1, n_columns + 1) ** -0.3).astype(np.float32), group


def by_scanpy(points):
    import anndata
    import scanpy

    adata = anndata.AnnData(points)
    scanpy.pp.neighbors(adata, use_rep="X")
    scanpy.tl.leiden(adata, flavor="igraph", n_iterations=2)
    return adata.obs["leiden"].cat.codes


def show(name, done, labels=None, truth=None):
    score = "" if labels is None else f", AMI {adjusted_mutual_info_score(truth, labels):.3f}"
    print(f"  {name}: {done.seconds:.2f} s ({done.cpu_seconds:.2f} s of CPU){score}", flush=True)


if __name__ == "__main__":
    parser = common_options(__doc__)
    parser.add_argument("--points", type=int, nargs="+", default=[10**4, 10**5])
    arguments = parser.parse_args()
    for n_points in arguments.points + [10**6] * arguments.full:
        points, truth = cells(n_points)
        print(f"{n_points:,} points of {points.shape[1]} columns")
        read = timed(partial(read_points, points, device=arguments.device))
        show("read_points", read)
        found = timed(partial(detect, read.result, device=arguments.device))
        show("detect", found, found.result.labels, truth)
        if find_spec("scanpy"):  # the first size also pays for its compiling
            theirs = timed(partial(by_scanpy, points))
            show("scanpy's neighbors and leiden", theirs, theirs.result, truth)
