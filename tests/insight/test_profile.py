"""`Result.profile`, against SciPy, enumeration and shuffling."""

from decimal import Decimal
from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from scipy.stats import fisher_exact

from gpucommunity import InputError, datasets, detect, insight, load, read_graph
from gpucommunity.backend import PANDAS, select_device
from gpucommunity.insight._chance import log_chance_of_sum


@cache
def cliques():
    """Community and core c are the vertices 10c to 10c + 9."""
    return detect(datasets.ring_of_cliques(8, 10).edges, device="cpu")


def attributes():
    rng, vertex = np.random.default_rng(0), np.arange(80)
    return pd.DataFrame(
        {
            "vertex": vertex,
            "name": [f"n{v}" for v in vertex],
            "bad": np.isin(vertex, [*range(30, 37), 5, 71]),
            "land": np.where(vertex // 10 == 6, "fr", rng.choice(["de", "it", None], 80)),
            "spend": np.where(vertex % 9, rng.lognormal(size=80) * (vertex // 10 != 1), np.nan),
        }
    )


def test_counts_means_and_exact_tests(device):
    table = attributes()
    found = cliques().profile(device.frames.adopt(table[::-1]), device=device.name)

    top = found.query("p_value < 0.05")[["partition", "attribute", "value"]]
    assert top.to_numpy().tolist() == [[6, "land", "fr"], [1, "spend", "low"], [3, "bad", "True"]]
    assert found.p_value.is_monotonic_increasing
    for row in found.to_dict("records"):
        known = table.dropna(subset=row["attribute"])
        inside, values = known.vertex // 10 == row["partition"], known[row["attribute"]]
        if row["attribute"] != "spend":
            values = values.astype(str) == row["value"]
            n_tests = 16 * 3 * {"bad": 1, "land": 3}[row["attribute"]]
            exact = fisher_exact(pd.crosstab(inside, values), "greater").pvalue
            assert row["p_value"] == pytest.approx(min(1, exact * n_tests))
        own = row["mean" if row["attribute"] == "spend" else "share"]
        assert (row["size"], own, row["rest"], row["lift"]) == pytest.approx(
            (inside.sum(), values[inside].mean(), values[~inside].mean(), own / values.mean())
        )


@pytest.mark.parametrize("scores", [range(12), [0] * 10 + [7, 9], [0, 1, 1, 1, 2, 2, 3, 9, 9, 9]])
@pytest.mark.parametrize("size", [1, 3, 5, 9])
def test_the_bound_for_numbers_is_never_below_the_true_chance(scores, size):
    sums = np.array([*map(sum, combinations(scores, size))])
    bound = np.exp(log_chance_of_sum(sums, np.full(len(sums), size), np.bincount(scores)))
    exact = np.where(
        sums > sums.mean(),
        *((f(sums, sums[:, None])).mean(1) for f in (np.greater_equal, np.less_equal)),
    )
    assert (exact <= bound + 1e-12).all()
    assert bound.min() < 0.5


def test_shuffled_attributes_seldom_give_a_finding():
    rng, n, runs = np.random.default_rng(1), 600, 40
    labels = np.minimum(rng.zipf(1.3, n), 90)
    vertices = pd.DataFrame({"vertex": range(n), "partition": labels, "core": -1})
    cores, n_alarms = pd.DataFrame({"core": [], "partition": []}), 0
    for _ in range(runs):
        table = vertices[["vertex"]].assign(
            rare=rng.random(n) < 0.01,
            many=rng.zipf(1.2, n).astype(str),
            skewed=rng.pareto(0.5, n) * (rng.random(n) < 0.02),
        )
        found = insight.profile(vertices, cores, table, "partition", (), select_device("cpu"))
        n_alarms += found.p_value.min() < 0.05
    assert n_alarms <= 0.05 * runs


def test_every_way_to_list_bad_accounts_gives_one_ranking(tmp_path):
    table = attributes()[["vertex", "bad"]].rename(columns={"bad": "listed"})
    expected, bad = cliques().profile(table), table[table.listed]
    table.to_csv(tmp_path / "flags.csv", index=False)
    cliques().save(tmp_path / "result")
    for given in (
        [*bad.vertex, 1000],
        pd.concat([bad, bad]),
        bad.set_index("vertex").listed,
        table.astype({"vertex": str, "listed": int}),
        table.assign(listed=table.listed.map({True: "Yes", False: "no"})),
        table.assign(listed=table.listed.map({True: True, False: None})),
        table.to_dict("list"),
        tmp_path / "flags.csv",
    ):
        assert_frame_equal(load(tmp_path / "result").profile(given), expected)


def test_a_ring_inside_a_community_shows_among_the_cores():
    vertex = np.arange(1000)
    vertices = pd.DataFrame(
        {"vertex": vertex, "partition": vertex // 500, "core": (vertex < 6) - 1}
    )
    cores, cpu = pd.DataFrame({"core": [0], "partition": [0]}), select_device("cpu")
    by = {
        by: insight.profile(vertices, cores, [0, 1, 2, 700], by, (), cpu)
        for by in ("partition", "core")
    }
    assert by["partition"].p_value.min() > 0.5
    assert by["core"][["core", "partition", "share"]].to_numpy().tolist() == [[0, 0, 0.5]]
    assert by["core"].p_value[0] < 1e-5


def test_codes_are_categories_on_request():
    table = pd.DataFrame({"vertex": range(80), "branch": np.arange(80) // 10})
    for amounts in table, table.assign(branch=table.branch.map(Decimal)):
        assert set(cliques().profile(amounts).value) == {"high", "low"}
    found = cliques().profile(table, categories=["branch"])
    assert (found.value == found.partition.astype(str)).all()


def test_each_side_is_compared_with_itself():
    rows = [(u, 3 * (u // 6) + f) for u in range(24) for f in range(3)]
    result = detect(read_graph(pd.DataFrame(rows, columns=["user", "film"]), bipartite=True))
    found = result.profile(pd.DataFrame({"vertex": range(6), "side": "user"}))
    assert found.iloc[0][["side", "size", "share", "lift"]].tolist() == ["user", 6, 1, 4]
    assert set(found.side) == {"user"}
    with pytest.raises(InputError, match="on both sides"):
        result.profile([0])


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (pd.Series([5, 3, 4]), "may only number the rows"),
        ({"vertex": ["x"], "a": [1]}, r"IDs begin \('x'\) where the result's begin \('0'"),
        ({"vertex": [1, 1], "a": [1, 2]}, "'1' has several rows"),
    ],
)
def test_bad_tables_are_refused(table, message):
    with pytest.raises(InputError, match=message):
        cliques().profile(table)


def test_names_alone_give_an_empty_table():
    found = cliques().profile(attributes()[["vertex", "name"]], by="core")
    assert (len(found), [*found][:3]) == (0, ["core", "partition", "attribute"])


@pytest.mark.rapids
def test_a_result_on_the_gpu_gives_tables_there(tmp_path):
    frames = select_device("gpu").frames
    result = detect(graph := read_graph(frames.adopt(datasets.ring_of_cliques(3, 4).edges)))
    found = result.profile(attributes(), by="core"), result.explain(0, graph).neighbours
    assert all(isinstance(table, frames.module.DataFrame) for table in found)
    assert PANDAS.adopt(found[1]).vertex.tolist() == [1, 2, 3, 9]
    assert "3 of its 4 links" in repr(result.explain(0, graph))
    result.export(tmp_path / "a.graphml", graph, communities=[0])
    assert read_graph(tmp_path / "a.graphml", device="cpu").n_edges == 6


@pytest.mark.parametrize(
    "marked",
    [
        range(30, 37),
        frozenset(range(30, 37)),
        pd.Index(range(30, 37)),
        pd.Series(range(30, 37), name="vertex"),
        dict.fromkeys(range(30, 37), True),
        {"vertex": range(30, 37), "kind": "fraud"},
    ],
    ids=lambda marked: type(marked).__name__,
)
def test_marked_vertices_come_in_any_collection(marked):
    top = cliques().profile(marked).iloc[0]
    assert (top["partition"], top["count"], top["size"], top["lift"]) == (3, 7, 10, 8)


def test_codes_with_a_gap_keep_their_spelling():
    table = pd.DataFrame({"vertex": range(80), "branch": [None, *np.arange(1, 80) // 40]})
    assert {*cliques().profile(table + 2, categories=["branch"]).value} == {"2", "3"}


def test_a_column_that_cannot_be_used_stops_no_other(caplog):
    table = attributes().set_index("vertex").rename_axis(None).rename(index=str)
    expected = cliques().profile(table[["land"]]).iloc[0, :5]

    found = cliques().profile(table[["land"]].assign(tags=[[1]] * 80, ratio=np.inf))

    assert (
        found.iloc[0, :5].tolist()
        == expected.tolist()
        == [6, "land", "fr", 1, pytest.approx(expected["lift"])]
    )
    assert "'tags' is not tested" in caplog.text


def test_the_ids_can_be_named():
    table = attributes().rename(columns={"vertex": "title"}).assign(id=lambda t: t.name)
    result, cpu = cliques(), select_device("cpu")

    found = insight.profile(result.vertices, result.cores, table, "partition", (), cpu, "title")

    assert_frame_equal(found, result.profile(attributes()))
    with pytest.raises(InputError, match="--vertex"):
        result.profile(table)


def test_na_is_no_finding(tmp_path):
    flags = pd.DataFrame({"id": range(80), "flagged": ["yes"] * 7 + ["NA"] * 73})
    flags.to_csv(tmp_path / "a.csv", index=False)

    found = cliques().profile(tmp_path / "a.csv").query("p_value < 0.05")

    assert found[["partition", "value", "count"]].to_numpy().tolist() == [[0, "True", 7]]


@pytest.mark.parametrize("hold", [np.array, list])
@pytest.mark.parametrize("values", [("ok", "bad"), (0, 1), (False, True)])
def test_a_bare_array_of_values_follows_the_vertices(hold, values):
    order = np.random.default_rng(0).permutation(80)
    result = detect(read_graph(datasets.ring_of_cliques(8, 10).edges, vertices=order), device="cpu")

    top = result.profile(hold([values[int(v // 10 == 3)] for v in order])).iloc[0]

    assert (top["partition"], top["count"]) == (result.labels[order == 30][0], 10)


def test_a_column_of_a_filtered_table_is_not_joined_on_its_row_numbers():
    table = attributes().sample(frac=1, random_state=0, ignore_index=True)[5:].query("vertex > 1")

    with pytest.raises(InputError, match="only number the rows"):
        cliques().profile(table["bad"])
    by_vertex = pd.Series(dict(zip(table.vertex, table.bad, strict=True)))
    assert cliques().profile(by_vertex).partition[0] == 3


def test_ids_that_hardly_match_are_pointed_out(caplog):
    cliques().profile(attributes().assign(vertex=np.arange(70, 150)))

    assert "Only 10 of 80 rows" in caplog.text


def test_counts_for_each_vertex_are_not_taken_for_ids():
    with pytest.raises(InputError, match="may be IDs, or a value for each vertex"):
        cliques().profile(np.arange(80) + 3)

    found = cliques().profile(pd.Categorical(np.arange(80) // 10))

    assert found.value.tolist() == [*map(str, found.partition)]
    assert found.share.tolist() == [1] * 8
