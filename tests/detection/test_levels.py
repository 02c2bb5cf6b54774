"""Nested levels, the choice among them, and a cap on size."""

from dataclasses import replace
from itertools import pairwise

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from known import hierarchy
from matplotlib.figure import Figure
from sklearn.metrics import adjusted_mutual_info_score

from gpucommunity import InputError, detect, load
from gpucommunity.cli import main
from gpucommunity.detection._choice import best_scale
from gpucommunity.detection._levels import Choice
from gpucommunity.detection._scales import Scale
from gpucommunity.detection._stability import Panel
from gpucommunity.graph import datasets


def assert_nested(result):
    table = result.hierarchy.drop(columns="vertex")
    assert table.nunique().tolist() == result.levels.n_communities.tolist()
    assert table.nunique().is_monotonic_decreasing
    assert table.nunique().is_unique
    for fine, coarse in pairwise(table):
        assert table.groupby(fine)[coarse].nunique().max() == 1


@pytest.fixture(scope="module")
def three_scales():
    return detect(hierarchy(), device="cpu")


def test_each_planted_scale_is_a_level(three_scales):
    table = three_scales.hierarchy

    assert three_scales.levels.n_communities.tolist() == [64, 16, 4]
    for level, size in enumerate([25, 100, 400]):
        assert adjusted_mutual_info_score(table[f"level_{level}"], table.vertex // size) > 0.95
    assert "64] > 16 > 4" in repr(three_scales) or "64 > [16] > 4" in repr(three_scales)
    assert len(three_scales.plot("levels", ax=Figure().add_subplot()).patches) == 3 + 64 + 16 + 4


def test_any_level_is_a_full_result_also_once_saved(three_scales, tmp_path):
    three_scales.at(2).save(tmp_path)
    loaded = load(tmp_path)

    assert loaded.summary["level"] == 2
    for level in range(3):
        live, saved = three_scales.at(level), loaded.at(level)
        assert live.vertices.partition.equals(three_scales.hierarchy[f"level_{level}"])
        assert live.levels.chosen.tolist() == [row == level for row in range(3)]
        assert (live.summary["verdict"], live.summary) == ("clear", saved.summary)
        for name, table in live.tables.items():
            pd.testing.assert_frame_equal(saved.tables[name], table, check_dtype=False)
    assert not three_scales.at(0).vertices.confidence.equals(three_scales.at(2).vertices.confidence)
    with pytest.raises(InputError, match="level is 3"):
        loaded.at(3)


def test_a_picked_level_is_the_same_everywhere_and_carries_over(three_scales, tmp_path):
    hierarchy().to_csv(file := tmp_path / "edges.csv", index=False)
    assert main(["detect", str(file), "--level", "2", "-o", str(tmp_path / "out")]) == 0

    later = detect(hierarchy(seed=1), previous=tmp_path / "out", device="cpu")

    assert load(tmp_path / "out").as_sets() == three_scales.at(2).as_sets()
    assert (later.n_communities, later.summary["choice"]["reason"]) == (4, "given")


@pytest.mark.parametrize("seed", range(3))
def test_levels_nest_on_a_graph_without_sharp_scales(device, seed):
    graph = nx.random_geometric_graph(150, 0.14, seed=seed)

    result = detect(graph, random_state=seed, device=device.name)

    assert 1 < len(result.levels) <= 6
    assert_nested(result)


def test_a_hub_does_not_break_a_ring_of_cliques():
    ring = datasets.ring_of_cliques(600, 5).edges
    spokes = pd.DataFrame({"source": 3000, "destination": range(3000)})

    found = detect(pd.concat([ring, spokes]), device="cpu").at(0).as_sets()

    assert [part - {3000} for part in found if part != {3000}] == [
        set(range(first, first + 5)) for first in range(0, 3000, 5)
    ]


@pytest.mark.parametrize(
    ("edges", "choice"),
    [
        (datasets.planted(600).edges, ("model", "only scale")),
        (
            datasets.planted(3000, group_size=1500, degree=10, mixing=0.5).edges,
            ("spectral", "only scale"),
        ),
        (nx.grid_2d_graph(24, 24), ("consensus", "best score")),
    ],
    ids=["planted", "faint halves", "grid"],
)
def test_the_choice_is_reported(edges, choice):
    result = detect(edges, device="cpu")

    assert (result.summary["choice"]["origin"], result.summary["choice"]["reason"]) == choice
    assert (len(result.levels) == 1) == (choice[1] == "only scale")
    assert result.summary["verdict"] != "none"


def scales(*stabilities):
    return [
        Scale(2.0**-rung, 0.8, 0.1, stability, information=3 - rung)
        for rung, stability in enumerate(stabilities)
    ]


def best(*stabilities, held=None):
    scale, reason = best_scale(scales(*stabilities), held)
    return scale.resolution, reason


def test_a_scale_persists_if_its_runs_agree_and_nest_with_its_neighbours():
    vertices, rng = np.arange(2400), np.random.default_rng(0)
    panel = Panel(vertices, np.ones(len(vertices)))
    fine, middle, coarse = (np.tile(vertices // size, (3, 1)) for size in (50, 200, 800))
    unrelated = np.tile(rng.permutation(coarse[0]), (3, 1))
    unsettled = rng.permuted(coarse, axis=1)

    def persistence(*scales):
        return panel.persistence(np.stack(scales)).tolist()

    assert persistence(fine, middle, coarse) == [1, 1, 1]
    assert persistence(fine, middle, unrelated) == pytest.approx([1, 0.75, 0.5], abs=0.01)
    assert persistence(fine, middle, unsettled) == pytest.approx([1, 0.75, 0], abs=0.01)


def test_detail_wins_only_if_it_repeats():
    assert best(1, 1, 1) == (1, "best score")
    assert best(0.3, 0.3, 0.5) == (pytest.approx(0.25, abs=0.02), "best score")


def test_a_near_tie_of_two_scales_is_not_answered_with_the_dip_between():
    assert best(0.89, 0.6, 0.98)[0] == 0.25
    assert 0.25 < best(0.89, 0.91, 0.98)[0] < 1


def test_a_giant_community_does_not_win_for_saying_little():
    detail = Scale(4, 0.8, 0.02, stability=0.8, information=5)
    between = Scale(1, 0.9, 0.05, stability=0.6, information=3.5)
    giant = Scale(0.1, 0.99, 0.65, stability=0.75, information=0.4)

    assert best_scale([detail, between, giant], None)[0].resolution > 3
    assert best_scale([detail, between, replace(giant, stability=1)], None)[0].resolution < 0.2


def test_yesterdays_scale_stays_until_another_is_far_better():
    yesterday = Choice("consensus", 0.5, "best score")

    assert best(0.9, 0.9, 0.9, held=yesterday) == (0.5, "previous")
    assert best(1, 0.5, 0.5, held=yesterday) == (1, "best score")


def test_one_lucky_score_among_rough_ones_does_not_unseat_yesterdays_scale():
    stabilities = {8: 0.81, 4: 0.75, 2: 0.75, 1: 0.75, 0.5: 0.72}
    scales = [Scale(each, 0.8, 0.02, s, information=4) for each, s in stabilities.items()]

    assert best_scale(scales, Choice("consensus", 0.5, "best score")) == (scales[-1], "previous")


@pytest.mark.parametrize("max_size", [150, 30, 10, 1])
def test_no_community_is_larger_than_the_cap(max_size):
    result = detect(hierarchy(), max_size=max_size, device="cpu")

    assert_nested(result)
    for level in result.levels.level:
        assert result.at(level).communities["size"].max() <= max_size
    # The planted groups are kept if they fit, and arbitrary parts of them are not vouched for.
    assert (result.levels.n_communities[0] == 64) == (max_size >= 25)
    assert (result.summary["verdict"] == "clear") == (max_size >= 25)
    assert np.median(result.communities["size"]) >= min(max_size, 25) / 3
