"""`Clusterer`: `read_points` and `detect` as a scikit-learn estimator."""

from numbers import Integral
from typing import Any, Literal, Self

import numpy as np

from .backend import DeviceName, Search, to_host
from .detection import detect
from .errors import UnavailableError
from .graph.points import N_NEIGHBORS, Metric, read_points
from .tables import is_a

try:
    from sklearn.base import BaseEstimator, ClusterMixin
    from sklearn.utils.validation import check_is_fitted, check_random_state, validate_data
except ImportError:  # `from gpucommunity import *` and `help` must work without the extra

    class ClusterMixin:  # type: ignore[no-redef]
        pass

    class BaseEstimator:  # type: ignore[no-redef]
        def __new__(cls, *_: Any, **__: Any) -> Self:
            raise UnavailableError(
                "Clusterer needs scikit-learn 1.6 or later; install gpucommunity's extra points"
            )


class Clusterer(ClusterMixin, BaseEstimator):
    """Cluster points by the communities of their neighbour graph.

    Parameters
    ----------
    n_neighbors, metric, search
        As for `read_points`.
    n_clusters
        Answer with exactly this many. By default, the data decides.
    resolution, max_size, device
        As for `detect`.
    random_state
        One number gives one answer. With None or a `RandomState`, each fit draws its own.

    Attributes
    ----------
    labels_
        Each row's cluster, numbered from 0 by falling size.
    probabilities_
        Each row's confidence, from 0 to 1.
    result_
        The `Result` of `detect`, with its verdict and levels. Its vertices are the rows' numbers.
    graph_
        The neighbour graph.

    Examples
    --------
    >>> from sklearn.datasets import make_blobs
    >>> points, _ = make_blobs([40, 30], centers=[[0] * 9, [5] * 9], random_state=0)
    >>> model = Clusterer().fit(points)
    >>> np.bincount(model.labels_).tolist(), model.predict([[4] * 9]).tolist()
    ([40, 30], [1])
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        n_neighbors: int = N_NEIGHBORS,
        metric: Metric = "euclidean",
        search: Search = "auto",
        resolution: float | Literal["auto"] = "auto",
        max_size: int | None = None,
        random_state: int | np.random.RandomState | None = 0,
        device: DeviceName = "auto",
    ) -> None:
        self.n_clusters = n_clusters
        self.n_neighbors = n_neighbors
        self.metric = metric
        self.search = search
        self.resolution = resolution
        self.max_size = max_size
        self.random_state = random_state
        self.device = device

    def fit(self, X: Any, y: Any = None) -> Self:
        """Cluster the rows of an array, frame or sparse matrix, on either device. `y` is unused."""
        seed = self.random_state
        self.graph_ = read_points(
            self._validated(X, reset=True),
            n_neighbors=self.n_neighbors,
            metric=self.metric,
            search=self.search,
            device=self.device,
        )
        self.result_ = detect(
            self.graph_,
            n_communities=self.n_clusters,
            resolution=self.resolution,
            max_size=self.max_size,
            random_state=(
                int(seed)
                if isinstance(seed, Integral)
                else check_random_state(seed).randint(2**31 - 1)
            ),
            device=self.device,
        )
        self.labels_ = to_host(self.result_.labels)
        self.probabilities_ = self.result_.vertices["confidence"].to_numpy(copy=True)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Return the likeliest cluster of each new point, from its nearest fitted points."""
        check_is_fitted(self)
        links = self.graph_.link(self._validated(X, reset=False), device=self.device)
        placed = self.result_.predict(links, min_confidence=0, device=self.device)
        return placed["partition"].to_numpy(copy=True)

    def _validated(self, X: Any, reset: bool) -> Any:
        """Apply scikit-learn's checks, which cannot look at what is on a GPU."""
        if is_a(X, "cudf", "DataFrame"):
            X = X.to_cupy(dtype=np.float64, na_value=np.nan)
        is_on_gpu = type(X).__module__.startswith("cupy")
        return validate_data(self, X, reset=reset, accept_sparse="csr", skip_check_array=is_on_gpu)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.pairwise = self.metric == "precomputed"
        return tags
