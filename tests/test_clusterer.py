"""`Clusterer`, as scikit-learn and its users call it."""

import runpy
import sys

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits, make_blobs
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_mutual_info_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from gpucommunity import Clusterer, UnavailableError, _clusterer, detect, read_points

POINTS, GROUP = make_blobs([40, 30, 20], n_features=8, random_state=0)


def test_the_checks_of_scikit_learn():
    check_estimator(Clusterer(), on_skip=None)


def test_it_is_detect_on_read_points():
    model = Clusterer(5, n_neighbors=6, metric="cosine", random_state=3).fit(POINTS)
    graph = read_points(POINTS, n_neighbors=6, metric="cosine")
    result = detect(graph, n_communities=5, random_state=3)
    np.testing.assert_array_equal(model.labels_, result.labels)
    np.testing.assert_array_equal(model.probabilities_, result.vertices.confidence)


def test_a_pipeline_clusters_digits_and_places_new_ones():
    points, digits = load_digits(return_X_y=True)
    pipeline = make_pipeline(PCA(30, random_state=0), Clusterer(n_clusters=10))
    labels = pipeline.fit_predict(points[::2])
    assert adjusted_mutual_info_score(digits[::2], labels) > 0.8
    assert adjusted_mutual_info_score(digits[1::2], pipeline.predict(points[1::2])) > 0.8
    model = pipeline[-1].fit(points[:300])
    np.testing.assert_array_equal(model.predict(points[:300]), model.labels_)


def test_given_distances():
    old, new = POINTS[:70], POINTS[70:]
    model = Clusterer(metric="precomputed").fit(cdist(old, old))
    labels = np.append(model.labels_, model.predict(cdist(new, old)))
    assert adjusted_mutual_info_score(GROUP, labels) == 1


@pytest.mark.gpu
def test_points_on_a_gpu():
    import cupy

    model = Clusterer().fit(cupy.asarray(POINTS[:70]))
    labels = np.append(model.labels_, model.predict(cupy.asarray(POINTS[70:])))
    assert adjusted_mutual_info_score(GROUP, labels) == 1


def test_only_its_use_needs_scikit_learn(monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn.base", None)
    monkeypatch.delitem(sys.modules, _clusterer.__name__)
    with pytest.raises(UnavailableError, match="needs scikit-learn"):
        runpy.run_module(_clusterer.__name__)["Clusterer"]()
