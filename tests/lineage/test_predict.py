"""Tagging new vertices."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from gpucommunity import InputError, detect, load, read_graph
from gpucommunity.cli import main
from gpucommunity.graph import datasets


@pytest.fixture(scope="module")
def ring():
    return detect(nx.ring_of_cliques(8, 6), device="cpu")


@pytest.fixture(scope="module")
def log():
    edges, truth = datasets.messages(2000)
    return detect(edges[edges.day == 1], device="cpu"), edges[edges.day > 1], truth


def tags(table):
    return dict(zip(table.vertex, table.partition, strict=True))


def test_tags_spread_through_newcomers_and_ties_abstain(ring, device):
    rows = [(100, 7), (100, 8), (101, 100), (102, 1), (102, 20), (103, 104), (105, 105), (1, 20)]

    found = ring.predict(rows, device=device.name)

    assert tags(found) == {100: 1, 101: 1, 102: -1, 103: -1, 104: -1, 105: -1}
    assert found.confidence[0] > found.confidence[1] > 0.5 > found.confidence[2] > 0


def test_confidence_is_the_posterior_up_to_that_of_the_neighbours(log, device):
    result, rows, _ = log
    model, communities = result.summary["model"], result.communities
    old = result.vertices.set_index("vertex")
    rows = rows[rows.source.isin(old.index) & ~rows.destination.isin(old.index)]

    found = result.predict(rows, min_confidence=0, device=device.name).set_index("vertex")

    assert len(found) > 30
    for vertex, links in rows.groupby("destination"):
        odds, outsider = communities["size"].to_numpy() / len(old), 0.1
        weights = links.groupby("source").weight.sum()
        urn, correlation = np.zeros(len(odds)), model["link_correlation"]
        for neighbour, weight in weights.items():
            mark = np.exp(model["weight_evidence"][np.searchsorted(model["weight_bounds"], weight)])
            inside = communities.partition == old.partition[neighbour]
            rate = np.where(inside, communities.rate * mark, model["rate_between"])
            home, trust = old.partition[neighbour], old.confidence[neighbour]
            echo = (
                urn[home] * len(old) / communities["size"][home] * correlation / (1 - correlation)
            )
            odds, outsider = odds * (1 + trust * (rate - 1 + echo)), outsider * (1 + trust * echo)
            urn[home] += 1
        best = odds[communities.partition.isin(old.partition[weights.index])].max()
        mates = old.loc[weights.index].query(f"partition == {found.partition[vertex]}")
        posterior, most = best / (odds.sum() + outsider), 0.99 * mates.confidence.mean()
        assert found.confidence[vertex] == pytest.approx(min(posterior, most))
        assert odds[found.partition[vertex]] == pytest.approx(best)


def test_a_loaded_result_tags_most_members_rightly_and_little_noise(log, tmp_path):
    result, rows, truth = log
    result.save(tmp_path)

    found = load(tmp_path).predict(rows.sample(frac=1, random_state=0))

    pd.testing.assert_frame_equal(found, result.predict(rows))
    home = result.vertices.merge(truth).groupby("partition").group.agg(lambda g: g.mode()[0])
    found = found.merge(truth)
    members = found[(found.kind != "noise") & (found.partition >= 0)]
    assert len(members) > 0.8 * (found.kind != "noise").sum()
    assert (members.partition.map(home) == members.group).mean() > 0.95


def test_a_newcomer_on_the_border_of_two_clouds_is_in_doubt():
    result = detect(nx.random_geometric_graph(400, 0.11, seed=0), n_communities=4, device="cpu")
    members = [result.vertices.query(f"partition == {number}").vertex for number in (0, 1)]

    found = result.predict([(900, mate) for mate in [*members[0][:7], *members[1][:4]]])

    assert found.partition[0] == 0
    assert found.confidence[0] < 0.99


def test_a_graph_in_an_order_of_its_own_gets_the_same_tags(ring):
    assert tags(ring.predict(nx.Graph([(101, 20), (100, 7), (100, 8)]))) == {100: 1, 101: 3}


def test_integers_and_text_match_by_their_text(ring):
    by_text = detect(nx.relabel_nodes(nx.ring_of_cliques(8, 6), str))

    assert tags(ring.predict([("new", "7"), ("007", "8")])) == {"new": 1, "007": 1}
    assert tags(by_text.predict([(100, 1)])) == {100: 0}


def test_columns_carry_over_with_or_without_the_weight():
    rows = datasets.ring_of_cliques(8, 6).edges.set_axis(["a", "b"], axis=1).assign(n=1, note="")
    result = detect(read_graph(rows, source="a", destination="b", weight="n"))
    new = pd.DataFrame({"note": "", "b": [100, 101], "a": 1, "n": [1, 0]})

    assert tags(result.predict(new)) == {100: 0, 101: -1}
    assert tags(result.predict(new.drop(columns="n"))) == {100: 0, 101: 0}


@pytest.mark.parametrize(
    "rows", [[], [(1, 2)], pd.DataFrame(), pd.DataFrame(columns=["source", "target"]), nx.Graph()]
)
def test_no_newcomers_give_an_empty_table(ring, rows):
    found = ring.predict(rows)

    assert (list(found), len(found)) == (["vertex", "partition", "confidence"], 0)


def test_a_result_without_links_tags_nobody():
    assert tags(detect([(0, 0), (1, 1), (2, 2)]).predict([(5, 0)])) == {5: -1}


def test_a_link_to_the_other_side_is_no_reason_to_join_it():
    sides = detect(nx.complete_bipartite_graph(10, 12), method="sbm", device="cpu")

    assert tags(sides.predict([(100, 0), (100, 1)])) == {100: -1}


@pytest.mark.parametrize("value", [-0.1, 2, "high", float("nan")])
def test_a_bad_threshold_is_refused(ring, value):
    with pytest.raises(InputError, match="min_confidence"):
        ring.predict([(100, 1)], min_confidence=value)


@pytest.mark.parametrize(
    ("text", "expected"), [("source,target\n100,7\n", {100: 1}), ("source,target\n", {}), ("", {})]
)
def test_the_command(ring, tmp_path, monkeypatch, capsys, text, expected):
    monkeypatch.chdir(tmp_path)
    ring.save("old")
    (tmp_path / "new.csv").write_text(text)

    assert main(["predict", "old", "new.csv", "-o", "tags"]) == 0
    assert main(["predict", "old", "new.csv", "-o", "old"]) == 2

    assert tags(pd.read_parquet("tags/vertices.parquet")) == expected
    assert f"Tagged {len(expected)} of" in capsys.readouterr().out
    assert len(load("old").vertices) == 48


def test_reordering_the_table_between_calls_changes_no_tag():
    result = detect(nx.ring_of_cliques(8, 6))
    before = tags(result.predict([(100, 7), (100, 8)]))

    result.vertices.iloc[:] = result.vertices.iloc[::-1].reset_index(drop=True)

    assert before == tags(result.predict([(100, 7), (100, 8)])) == {100: 1}


def test_a_graph_without_weights_counts_as_a_table_without_them(log):
    result = log[0]
    pair = "new", result.vertices.vertex[result.vertices.confidence.idxmax()]

    light, table, graph = (
        result.predict(edges).confidence[0] for edges in ([(*pair, 1)], [pair], nx.Graph([pair]))
    )

    assert light < table == graph
