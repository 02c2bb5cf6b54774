"""Points in few dimensions, whose graph any patch would fit."""

import numpy as np
import pytest
from sklearn.datasets import make_blobs, make_circles, make_moons
from sklearn.metrics import adjusted_rand_score

from gpucommunity import detect, read_points
from gpucommunity.backend import to_host

SHAPES = {
    "moons": make_moons(400, noise=0.06, random_state=1),
    "circles": make_circles(400, noise=0.04, factor=0.5, random_state=1),
    "blobs": make_blobs(400, random_state=8),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_a_shape_is_one_cluster_and_its_patches_are_finer_levels(shape):
    points, truth = SHAPES[shape]
    result = detect(read_points(points))
    assert adjusted_rand_score(truth, to_host(result.labels)) > 0.98
    assert result.summary["verdict"] == "clear"
    assert result.summary["communities_by_level"][0] > 10


def test_one_cloud_is_cut_into_few_parts_that_are_called_weak(device):
    result = detect(read_points(np.random.default_rng(0).normal(size=(600, 2))), device=device.name)
    assert len(result.communities) < 10
    assert result.summary["verdict"] == "weak"


def test_a_level_that_was_asked_for_is_kept():
    graph = read_points(SHAPES["blobs"][0])
    fine = detect(graph, level=1)
    assert len(detect(graph, previous=fine).communities) == len(fine.communities) > 3
