"""The pictures, read back from their artists, and the notebook summaries."""

import io
import subprocess
import sys
from functools import partial
from itertools import combinations

import matplotlib
import networkx
import numpy as np
import pandas as pd
import pytest
from matplotlib.collections import EllipseCollection, PolyCollection
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.text import Text
from scipy.spatial.distance import pdist, squareform

from gpucommunity import Ensemble, InputError, detect, load, louvain, read_graph, report, sample_sbm
from gpucommunity.graph import datasets
from gpucommunity.noise import rewire, sample_pool

AWKWARD = ["<b>x</b>", "$a_{$", "=1+1", "$x^2$", "a\nb", "\u6771\u4eac"]
TRIANGLES = [(0, 1), (0, 2), (1, 2), (3, 4), (3, 5), (4, 5), (2, 3)]


@pytest.fixture
def ax():
    return Figure((8, 5.5), dpi=60, layout="constrained").add_subplot()


def drawn(ax):
    ax.figure.savefig(io.BytesIO(), format="raw")
    return ax


def discs(ax, layer=0):
    """Return the centres, radii and artist of one layer of discs."""
    artist = [each for each in ax.collections if isinstance(each, EllipseCollection)][layer]
    return np.asarray(artist.get_offsets()), artist.get_widths() / 2, artist


def wedges(ax):
    return [each for each in ax.collections if isinstance(each, PolyCollection)]


def area(path):
    x, y = path.vertices.T
    return abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2


def texts(ax):
    return [text.get_text() for text in ax.texts[1:]]


def assert_nothing_overlaps(ax):
    centres, radii, _ = discs(drawn(ax))
    assert (pdist(centres) >= squareform(radii[:, None] + radii, checks=False)).all()
    boxes = [Text.get_window_extent(text) for text in ax.texts]
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))


@pytest.mark.parametrize(
    "graph",
    [
        networkx.empty_graph(1),
        networkx.path_graph(2),
        networkx.empty_graph(30),
        networkx.star_graph(60),
        networkx.complete_graph(25),
        networkx.les_miserables_graph(),
        networkx.disjoint_union_all([networkx.cycle_graph(size) for size in range(3, 18)]),
        datasets.planted(600, group_size=40).edges,
    ],
)
def test_every_vertex_is_drawn_apart_in_its_communitys_colour(graph, ax):
    found = louvain(graph)
    assert found.plot(ax=ax) is ax
    fills = [to_hex(colour) for colour in wedges(ax)[0].get_facecolor()]
    assert fills == report.colours(found.vertices.partition).tolist()
    assert_nothing_overlaps(ax)


@pytest.mark.parametrize("n", [120, 600])
def test_a_vertex_lies_among_its_own_community(n, ax):
    found = louvain(datasets.planted(n, group_size=30).edges)
    distances = squareform(pdist(discs(found.plot(ax=ax))[0])) + np.diag(np.full(n, np.inf))
    partition = found.vertices.partition.to_numpy()
    assert (partition[distances.argmin(axis=1)] == partition).mean() > 0.95


def test_the_filled_share_of_a_vertex_is_its_confidence(ax):
    confidence = [1, 0.5, 0.25, 0.9, 0, 1]
    vertices = pd.DataFrame({"vertex": range(6), "partition": 0, "confidence": confidence})
    report.plot_network(vertices, (*np.array(TRIANGLES).T, np.ones(7)), ax=ax)
    filled = [area(path) for path in wedges(ax)[0].get_paths()] / (np.pi * discs(ax)[1] ** 2)
    assert filled == pytest.approx(confidence, abs=0.01)


def test_a_large_graph_becomes_its_largest_communities(ax):
    sizes, numbers = np.arange(150, 0, -1), 1000 - 3 * np.arange(150)
    partition = np.repeat(numbers, sizes)
    vertices = pd.DataFrame({"partition": partition, "confidence": np.arange(len(partition)) % 2})
    links = pd.DataFrame({"source": numbers[1:], "destination": numbers[:-1], "weight": 1.0})
    report.plot_network(vertices, links=links, ax=ax)
    (_, radii, _), (_, cores, solid) = discs(ax), discs(ax, 2)
    assert (radii / radii[0]) ** 2 == pytest.approx(sizes[:100] / 150)
    assert (cores / radii) ** 2 == pytest.approx(0.5, abs=0.01)
    assert [*map(to_hex, solid.get_facecolor())] == report.colours(numbers[:100]).tolist()
    assert len(ax.collections[0].get_segments()) == 99
    assert ax.get_title("left") == "150 communities of 11,325 vertices: the 100 largest hold 89%"
    assert_nothing_overlaps(ax)


def test_a_pie_changes_colour_only_where_its_vertex_moves(ax):
    # The second sample numbers its communities the other way round.
    labels = [[0, 0, 0, 1, 1, 1]] * 3 + [[1, 1, 0, 0, 0, 0]]
    Ensemble.from_labels(labels, graph=TRIANGLES).plot("pies", samples=[0, 3], ax=ax)
    first, second = (slices.get_facecolor() for slices in wedges(ax))
    assert (first != second).any(axis=1).tolist() == [False, False, True, False, False, False]


def test_a_community_that_spans_two_of_the_consensus_keeps_one_colour(ax):
    labels = [[0, 0, 0, 1, 1, 1]] * 5 + [[1, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 1]]
    Ensemble.from_labels(labels, graph=TRIANGLES).plot("pies", samples=[5, 6], ax=ax)
    first, second = (slices.get_facecolor() for slices in wedges(ax))
    assert (first != second).any(axis=1).tolist() == [True, False, False, False, False, True]


def test_the_heat_map_is_the_coassignment_ordered_by_block(ax, device):
    labels = [[0, 1, 0, 1, 2, 2]] * 30 + [[0, 1, 0, 1, 1, 1]] * 10
    Ensemble.from_labels(labels, device=device.name).plot("coassignment", ax=ax)
    order = [int(name.get_text()) for name in ax.get_yticklabels()]
    ordered = np.array(labels)[:, order]
    assert np.count_nonzero(np.diff(ordered[0])) == 2
    expected = (ordered[:, :, None] == ordered[:, None]).mean(axis=0)
    np.testing.assert_allclose(ax.images[0].get_array(), expected)


def test_a_large_ensembles_heat_map_says_that_it_is_a_part(ax):
    Ensemble.from_labels([np.arange(5000) // 100] * 20).plot("coassignment", ax=ax)
    np.testing.assert_array_equal(ax.images[0].get_array(), np.kron(np.eye(20), np.ones((15, 15))))
    assert ax.texts[0].get_text().startswith("300 of 5,000 vertices")


def test_the_histogram_of_pairs_splits_them_by_block(ax):
    blocks = pd.DataFrame({"block": [0, 0, 1]})
    report.plot_pairs(np.array([[1, 1, 0], [1, 1, 0.5], [0, 0.5, 1]]), blocks, ax=ax)
    between, within = (np.flatnonzero(bars.datavalues).tolist() for bars in ax.containers)
    assert (between, within) == ([0, 10], [19])
    assert [text.get_text() for text in ax.get_legend().texts] == ["In two blocks", "In one block"]


def test_the_bars_of_confidence_break_at_the_threshold(ax):
    confidence = np.array([0, 0.89, 0.9, 0.9, 1], np.float32)
    counts = report.plot_confidence(pd.DataFrame({"confidence": confidence}), ax=ax).containers[0]
    assert counts.datavalues.tolist() == [1, *[0] * 16, 1, 2, 1]


def test_the_peak_of_a_long_curve_is_marked_exactly(ax):
    n_blocks = np.arange(1, 100_001)
    curve = pd.DataFrame({"n_blocks": n_blocks, "information": -abs(n_blocks - 54_321)})
    line, peak, _ = report.plot_information(curve, ax=ax).lines
    assert (peak.get_xydata().tolist(), line.get_ydata().max()) == ([[54_321, 0]], 0)


def test_stability_places_communities_and_cores(ax):
    columns = ["partition", "size", "separation", "cohesion"]
    communities = pd.DataFrame([[0, 9, 0.8, 0.6], [1, 4, 0.3, 0.9]], columns=columns)
    report.plot_stability(communities, pd.DataFrame([[1, 3, 0.1, 1]], columns=columns), ax=ax)
    places = [marks.get_offsets().tolist() for marks in ax.collections[:2]]
    assert (places, texts(ax)) == ([[[0.8, 0.6], [0.3, 0.9]], [[0.1, 1]]], ["0", "1"])


def test_flows_show_the_move_among_many_that_stay(ax):
    rows = [(number, number, 50) for number in range(500)] + [(400, 777, 30)]
    report.plot_flows(pd.DataFrame(rows, columns=["previous", "partition", "shared"]), ax=ax)
    assert {"400 (80)", "400 (50)", "777 (30)"} <= set(texts(ax))
    assert len(ax.collections) == 2


def _history():
    """Community 7 joins 3 in window 1, and after a long silence is back."""
    windows = pd.DataFrame({"window": range(50), "rows": [9, 9, *[0] * 47, 9], "verdict": "clear"})
    sizes = [(0, 3, 30), (0, 7, 10), (1, 3, 40), (49, 7, 10)]
    flows = pd.DataFrame({"window": 1, "previous": [3, 7], "partition": 3, "shared": [30, 10]})
    events = [(1, "merged", 7, 3), (2, "ended", 3, -1), (49, "returned", 7, 7)]
    return (
        windows,
        pd.DataFrame(sizes, columns=["window", "partition", "size"]),
        flows,
        pd.DataFrame(events, columns=["window", "event", "previous", "partition"]),
    )


def test_ribbons_fill_the_bars_that_they_join(ax):
    drawn(report.plot_streams(*_history()[:3], ax=ax))
    assert [bar.get_height() for bar in ax.patches] == [30, 10, 40, 10]
    assert [label.get_text() for label in ax.get_xticklabels()] == ["0", "1", "49"]
    corners = np.concatenate([ribbon.get_paths()[0].vertices for ribbon in wedges(ax)])
    ends, merged = corners[corners[:, 0] == corners[:, 0].max(), 1], ax.patches[2].get_bbox()
    assert (ends.min(), ends.max()) == pytest.approx((merged.y0, merged.y1))


def test_a_timeline_marks_events_and_gives_a_silence_one_column(ax):
    windows, communities, _, events = _history()
    drawn(report.plot_timeline(windows, communities, events, ax=ax))
    marks = {line.get_label(): line.get_xydata().tolist() for line in ax.lines}
    assert marks == {"merged": [[0.5, 1]], "ended": [[1.5, 0]], "returned": [[2.5, 1]]}


def test_each_level_lies_under_the_communities_that_hold_it(ax):
    levels = pd.DataFrame({"level_0": [0, 1, 1, 2, 2, 2], "level_1": [5, 8, 8, 5, 5, 5]})
    drawn(report.plot_levels(levels, 1, ax=ax))
    fine, coarse = ([(b.get_x(), b.get_width()) for b in bars] for bars in ax.containers[1::2])
    assert (fine, coarse, texts(ax)) == ([(0, 3), (3, 1), (4, 2)], [(0, 4), (4, 2)], ["5", "8"])


def test_a_loaded_result_draws_without_its_graph(tmp_path):
    result = detect(networkx.ring_of_cliques(4, 5))
    result.save(tmp_path)
    for each, n_lines in (result, 44), (load(tmp_path), 4):
        ax = each.plot(ax=Figure().add_subplot())
        assert (len(ax.collections[0].get_segments()), len(wedges(ax)[0].get_paths())) == (
            n_lines,
            20,
        )
    with pytest.raises(InputError, match="no flows; pass previous="):
        result.plot("flows")


def test_a_large_ensemble_draws_its_best_sample_or_the_partition_given():
    edges, truth = datasets.planted(2100, group_size=700)
    labels = [np.arange(2100) % 2, truth.group]
    ensemble, halves = Ensemble.from_labels(labels, graph=edges), truth.assign(partition=labels[0])
    for options, k in ({}, 3), ({"partition": halves}, 2):
        assert len(discs(ensemble.plot(ax=Figure().add_subplot(), **options))[1]) == k


def test_rewiring_shows_each_rounds_entropy_and_predictability(ax):
    graph, options = datasets.example("karate"), {"n_samples": 100, "device": "cpu"}
    found = rewire(graph, max_rounds=2, **options)
    entropy, shares = found.plot(ax=ax).figure.axes
    assert entropy.lines[0].get_ydata().tolist() == found.rounds.entropy.tolist()
    first = sample_pool(graph, **options).predictability().predictability_uncorrelated.mean()
    assert shares.lines[0].get_ydata()[0] == pytest.approx(first)


@pytest.fixture(scope="module")
def posterior():
    return sample_sbm(datasets.example("karate"), n_samples=43, chains=4, device="cpu")


def test_traces_are_the_chains(posterior, ax):
    lines = posterior.plot("traces", of="k", ax=ax).lines
    for line, (_, chain) in zip(lines, posterior.samples.groupby("chain"), strict=True):
        assert line.get_ydata()[: len(chain)].tolist() == chain.k.tolist()


def test_the_bars_of_monitoring_are_its_gains(posterior, ax):
    picks = posterior.monitor(3)
    left, *cuts = posterior.plot("monitor", n=3, ax=ax).containers
    assert left.datavalues == pytest.approx(picks.entropy)
    assert np.concatenate([cut.datavalues for cut in cuts]) == pytest.approx(picks.gain)


@pytest.mark.parametrize("library", ["pandas", pytest.param("cudf", marks=pytest.mark.rapids)])
def test_every_kind_draws_on_each_device(device, library):
    rows = pd.DataFrame(TRIANGLES, columns=["source", "destination"])
    if library == "cudf":
        rows = pytest.importorskip("cudf").from_pandas(rows)
    graph = read_graph(rows, device=device.name)
    labels = [[0, 0, 0, 1, 1, 1]] * 30 + [[0, 0, 1, 1, 1, 1]] * 10
    ensemble = Ensemble.from_labels(labels, graph=graph, device=device.name)
    for result, kinds in (
        (ensemble, "network confidence pies pairs k monitor"),
        (ensemble.blocks(), "communities information coassignment"),
        (ensemble.consensus(), "network"),
        (louvain(graph, device=device.name), "network"),
    ):
        assert "<table>" in result._repr_html_()
        for kind in kinds.split():
            assert result.plot(kind, ax=Figure().add_subplot()).has_data(), kind


def visible_text(ax):
    """Return the box of each piece of text that is drawn, with the text."""
    drawn(ax)
    found = [*ax.texts, *(each for each in ax.get_children() if type(each) is Text)]
    for axis in (ax.xaxis, ax.yaxis) if ax.axison else ():
        low, high = sorted(axis.get_view_interval())
        ticks = [tick for tick in axis.get_major_ticks() if low <= tick.get_loc() <= high]
        found += [axis.label, *(tick.label1 for tick in ticks)]
    found += ax.get_legend().get_texts() if ax.get_legend() else []
    found = [text for text in dict.fromkeys(found) if text.get_visible() and text.get_text()]
    return [(Text.get_window_extent(text), text) for text in found]


@pytest.fixture(scope="module")
def pictures(posterior):
    result, (windows, communities, flows, events) = detect(datasets.example("lesmis")), _history()
    kinds = ["network", "communities", "confidence", "stability", "levels"]
    return {
        **{kind: partial(result.plot, kind) for kind in kinds},
        **{kind: partial(posterior.plot, kind) for kind in ("coassignment", "pairs", "traces")},
        "monitor": partial(report.plot_monitor, posterior.monitor(3)),
        "flows": partial(report.plot_flows, flows),
        "streams": partial(report.plot_streams, windows, communities, flows),
        "timeline": partial(report.plot_timeline, windows, communities, events),
    }


@pytest.mark.parametrize(("font_size", "inches"), [(10, (3, 4)), (18, (5, 6))])
def test_text_follows_the_font_size_and_fits_a_narrow_figure(pictures, font_size, inches):
    for kind, picture in pictures.items():
        with matplotlib.rc_context({"font.size": font_size}):
            figure = Figure(inches, dpi=72, layout="constrained")
            shown = visible_text(picture(ax=figure.add_subplot()))
        assert min(text.get_size() for _, text in shown) >= 0.55 * font_size, kind
        assert max(text.get_size() for _, text in shown) >= font_size, kind
        for box, text in shown:
            assert all(figure.bbox.padded(1).contains(*at) for at in box.corners()), (kind, text)
        for (one, first), (other, second) in combinations(shown, 2):
            assert not one.padded(-0.5).overlaps(other), (kind, first, second)


def test_a_picture_makes_room_for_the_next_one_in_its_figure(pictures):
    with matplotlib.rc_context({"font.size": 16}):
        figure = Figure((8, 9), dpi=72, layout="constrained")
        kinds = "network", "levels", "monitor", "pairs"
        axes = [
            pictures[kind](ax=ax)
            for kind, ax in zip(kinds, figure.subplots(2, 2).flat, strict=True)
        ]
        boxes = [box for ax in axes for box, _ in visible_text(ax)]
    assert all(figure.bbox.padded(1).contains(*at) for box in boxes for at in box.corners())
    assert not any(one.padded(-0.5).overlaps(other) for one, other in combinations(boxes, 2))


@pytest.mark.parametrize("form", [dict, lambda pos: pd.DataFrame(pos).T, None])
def test_two_answers_are_drawn_at_the_same_places(form, posterior):
    pos = networkx.circular_layout(networkx.karate_club_graph())
    found = louvain(datasets.example("karate"))
    expected = np.array([pos[vertex] for vertex in found.vertices.vertex])
    for plot in found.plot, posterior.plot, partial(posterior.plot, "pies"):
        ax = plot(ax=Figure().add_subplot(), pos=form(pos) if form else expected)
        centres = [path.vertices[0] for path in wedges(ax)[0].get_paths()]
        np.testing.assert_allclose(centres, expected, atol=1e-6)


def test_given_places_show_every_vertex_of_a_large_graph_or_its_communities_middles(ax):
    vertices = pd.DataFrame({"vertex": range(3000), "partition": np.arange(3000) // 1500})
    pos = np.c_[vertices.vertex, vertices.vertex % 50 * 30]
    report.plot_network(vertices, pos=pos, labels={70: "Ann"}, ax=ax)
    assert (ax.collections[0].get_offsets().tolist(), texts(ax)) == (pos.tolist(), ["Ann", *"01"])
    ax = report.plot_communities(vertices, pos=pos, labels={1: "East"}, ax=Figure().add_subplot())
    assert (discs(ax)[0].tolist(), texts(ax)[0]) == ([[749.5, 735], [2249.5, 735]], "East")
    with pytest.raises(InputError, match="drawn only if you pass pos="):
        report.plot_network(vertices, labels=[70])


@pytest.mark.parametrize(
    ("labels", "expected"),
    [(False, []), (True, [*"012345"]), ([4, 9], ["4"]), ({0: "$a_{$", 5: "Bo"}, ["$a_{$", "Bo"])],
)
def test_labels_choose_what_is_named(labels, expected, ax):
    assert sorted(texts(drawn(louvain(TRIANGLES).plot(labels=labels, ax=ax)))) == expected


def test_a_title_is_literal_and_an_empty_one_removes_the_heading(posterior, ax):
    assert drawn(posterior.plot("k", title="$5 or $_{", ax=ax)).get_title("left") == "$5 or $_{"
    bare = posterior.plot("k", title="", ax=Figure().add_subplot())
    assert (bare.get_title("left"), bare.texts[0].get_text()) == ("", "")


def test_ids_stay_text_in_pictures_and_notebooks(ax):
    found = louvain([(AWKWARD[one], AWKWARD[other]) for one, other in TRIANGLES])
    assert set(texts(drawn(found.plot(ax=ax)))) == {*AWKWARD[:4], r"a\nb", r"\u6771\u4eac"}
    assert not any(text.get_parse_math() for text in ax.texts[1:])
    assert "&lt;b&gt;x&lt;/b&gt;" in found._repr_html_()


def test_ids_stay_text_on_an_axis():
    labels = pd.DataFrame([[0, 0, 0, 1, 1, 1], [0, 1, 0, 1, 1, 1]] * 10, columns=AWKWARD)
    for kind in "coassignment", "monitor":
        ax = drawn(Ensemble.from_labels(labels).plot(kind, ax=Figure().add_subplot()))
        assert "$a_{$" in [name.get_text() for name in ax.get_yticklabels()]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kind": "hairball"}, "kind is 'hairball'; choose one of 'network', "),
        ({"kind": "k", "ax": [1, 2]}, "ax is a list; pass one matplotlib Axes"),
        ({"kind": "pies", "samples": [0, 43]}, "rows from 0 to 42"),
        ({"kind": "pies", "samples": 3}, "samples is 3"),
        ({"kind": "traces", "of": "luck"}, "no column 'luck'"),
        ({"kind": "k", "labels": True}, "do not apply to 'k'"),
        ({"pos": {0: (0, 0)}}, "no place for the vertex '1'"),
        ({"pos": np.zeros((34, 3))}, r"shape \(34, 3\), not \(34, 2\)"),
        ({"pos": np.full((34, 2), np.nan)}, "a gap"),
        ({"pos": "spring"}, "more than pairs of numbers"),
        ({"labels": "name", "ax": Figure().add_subplot()}, "labels is 'name'"),
        ({"labels": ["Bo"], "ax": Figure().add_subplot()}, "'Bo' is no vertex"),
    ],
)
def test_bad_options_are_named(posterior, options, message):
    with pytest.raises(InputError, match=message):
        posterior.plot(**options)


def test_a_picture_leaves_matplotlibs_settings_alone(posterior, ax):
    before = matplotlib.rcParams.copy()
    drawn(posterior.plot(ax=ax))
    assert dict.items(matplotlib.rcParams) == dict.items(before)


def test_matplotlib_and_jinja_load_on_first_use_and_pyplot_gets_the_figure():
    script = """
import sys, gpucommunity.cli
found = gpucommunity.louvain([(0, 1)], device="cpu")
assert not {"matplotlib", "jinja2"} & set(sys.modules)
assert found.plot().figure is sys.modules["matplotlib.pyplot"].gcf()
"""
    subprocess.run([sys.executable, "-c", script], check=True)
