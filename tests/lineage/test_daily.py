"""Community numbers that last from day to day."""

import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_mutual_info_score

from gpucommunity import InputError, detect, load, read_graph
from gpucommunity.backend import select_device
from gpucommunity.cli import main
from gpucommunity.graph import datasets
from gpucommunity.lineage._carrying import event_table
from gpucommunity.lineage._numbers import NO_FLOWS, Flows, trace
from gpucommunity.partition import agreement


def cliques(*members):
    pairs = [(a, b) for group in members for a in group for b in group if a < b]
    return pd.DataFrame(pairs, columns=["source", "destination"])


def likeness(first, second):
    return adjusted_mutual_info_score(first.labels, second.labels)


def events(result):
    return sorted(result.events.drop(columns="confidence").itertuples(index=False, name=None))


def test_every_kind_of_event(device):
    before = cliques(range(12), range(20, 28), range(30, 37), range(40, 46), range(50, 55))
    after = cliques(
        range(7), range(7, 12), [*range(20, 28), *range(30, 37)], range(50, 56), range(60, 64)
    )

    today = detect(after, previous=detect(before, device=device.name), device=device.name)

    assert events(today) == [
        ("born", -1, 6, 0),
        ("continued", 0, 0, 7),
        ("continued", 1, 1, 8),
        ("continued", 4, 4, 5),
        ("ended", 3, -1, 0),
        ("merged", 2, 1, 7),
        ("split", 0, 5, 5),
    ]
    assert today.communities[["partition", "size"]].to_numpy().tolist() == [
        [1, 15], [0, 7], [4, 6], [5, 5], [6, 4],
    ]  # fmt: skip
    assert "62% of 32 old vertices kept their number" in repr(today)


@pytest.mark.parametrize(("remember", "number", "event"), [(3, 1, "returned"), (1, 2, "born")])
def test_a_silent_community_returns_within_the_memory(tmp_path, remember, number, event):
    big, small = range(9), range(10, 15)
    for day in [big, small], [big], [big], [big, small]:
        first = {} if any(tmp_path.iterdir()) else {"remember": remember}
        detect(cliques(*day), previous=tmp_path, **first).save(tmp_path)

    assert load(tmp_path).communities.partition.tolist() == [0, number]
    assert load(tmp_path).events.event.tolist() == ["continued", event]


def test_communities_that_mingled_get_their_numbers_back(device):
    classes, result = [range(10), range(10, 19), range(19, 27)], None
    for hour in classes, [range(0, 27, 2), range(1, 27, 2)], [range(27)], classes:
        result = detect(cliques(*hour), previous=result, device=device.name)

    assert result.vertices.partition.tolist() == [0] * 10 + [1] * 9 + [2] * 8


@pytest.mark.parametrize("seed", range(10))
def test_events_account_for_every_community_once(device, seed):
    rng = np.random.default_rng(seed)
    old = rng.integers(-1, 12, 40).astype(np.int32)
    labels = np.unique(rng.integers(12, size=40), return_inverse=True)[1].astype(np.int32)
    sizes, new_sizes = np.bincount([*old[old >= 0], 12], minlength=20), np.bincount(labels)
    flows = Flows.count(device.asarray(old), device.asarray(labels), sizes, new_sizes, device)

    lineage = trace(flows, NO_FLOWS, new_sizes, sizes, 20)

    table = event_table(lineage.events, lineage.numbers, 1.0)
    fates = table[table.event.isin(["continued", "merged", "ended"])]
    origins = table[table.event.isin(["continued", "split", "born"])]
    assert sorted(fates.previous) == [*np.flatnonzero(sizes)]
    assert sorted(origins.partition) == sorted(set(lineage.numbers))
    assert ((table.previous == table.partition) == (table.event == "continued")).all()
    new = origins.partition[origins.event != "continued"]
    assert sorted(new) == [*range(20, lineage.next_number)]
    pairs = pd.Series(zip(old[old >= 0], labels[old >= 0], strict=True))
    shared = pd.Series(flows.shared, [flows.previous, flows.label])
    assert shared.to_dict() == pairs.value_counts().to_dict()


def test_every_table_uses_the_lasting_numbers(device):
    graph = datasets.example("lesmis")
    first = detect(graph, device=device.name)
    first.vertices["partition"] = 100 - first.vertices.partition
    plain = detect(graph, device=device.name)

    again = detect(graph, previous=first, device=device.name)

    named = {"partition", "runner_up", "confused_with", "source", "destination"}
    for name in ["vertices", "communities", "blocks", "cores", "links", "memberships"]:
        expected = getattr(plain, name).copy()
        for column in named & set(expected):
            expected[column] = expected[column].where(expected[column] < 0, 100 - expected[column])
        pd.testing.assert_frame_equal(getattr(again, name), expected)


def test_vertices_in_doubt_stay_put():
    edges, _ = datasets.planted(2000, degree=6, mixing=0.45)
    first = detect(edges, device="cpu")

    def moved(table, **options):
        again = detect(table, random_state=1, device="cpu", **options).vertices
        both = first.vertices.merge(again, on="vertex")
        return 1 - pd.crosstab(both.partition_x, both.partition_y).max(axis=1).sum() / len(both)

    assert moved(edges) > 0.05
    assert moved(edges, previous=first) == 0
    assert moved(edges.sample(frac=0.995, random_state=0), previous=first) < 0.005


def test_options_carry_over_until_they_are_given_again():
    edges = datasets.example("lesmis").edges
    given = {"resolution": 2.0, "weighting": "raw", "max_size": 9, "remember": 5}
    first = detect(edges, **given)

    second, third = detect(edges, previous=first), detect(edges, previous=first, weighting="none")

    assert second.summary["options"] == given | {"method": "consensus", "n_communities": None}
    assert third.summary["options"] == second.summary["options"] | {"weighting": "none"}
    assert second.vertices.partition.equals(first.vertices.partition)


def test_a_number_that_gives_way_to_a_returning_one_is_a_sure_event():
    big, small, other, result = range(10), range(10, 16), range(20, 35), None
    for hour in [big, small], [range(16)], [small]:
        result = detect(cliques(other, *hour), previous=result)

    sure = result.events.set_index("event").confidence.to_dict()
    assert sure == {"continued": 1, "merged": 1, "returned": 1}


def test_a_month_reports_a_split_and_a_merge_and_does_not_decay():
    rng, n, cpu = np.random.default_rng(0), 600, select_device("cpu")
    group, days, result, changes, accuracy = np.arange(n) // 50, [], None, [], []
    for day in range(-2, 30):
        if day == 10:
            group[:25] = 12
        if day == 20:
            group[group == 5] = 4
        wanderers = rng.integers(50, n, 3)
        group[wanderers] = group[rng.integers(50, n, 3)]
        source = rng.integers(n, size=3 * n)
        order, sizes = np.argsort(group, kind="stable"), np.bincount(group)
        mate = order[(sizes.cumsum() - sizes)[group[source]] + rng.integers(sizes[group[source]])]
        other = np.where(rng.random(3 * n) < 0.3, rng.integers(n, size=3 * n), mate)
        days.append(pd.DataFrame({"source": source, "destination": other}))
        if day < 0:
            continue
        result = detect(pd.concat(days[-3:]), previous=result, device="cpu")
        changes += [(e, day // 10) for e in result.events.event if e != "continued"]
        pair = (x.astype(np.int32)[None] for x in (result.vertices.partition.to_numpy(), group))
        accuracy.append(float(agreement(*pair, cpu).ami[0]))

    assert changes == [("split", 1), ("merged", 2)]
    assert np.mean(accuracy[-5:]) > max(np.mean(accuracy[:5]) - 0.01, 0.95)


def test_an_unrelated_previous_result_gives_way():
    edges, _ = datasets.planted(600, group_size=30, mixing=0.5, random_state=1)
    unrelated = detect(datasets.planted(600).edges, device="cpu")

    result = detect(edges, previous=unrelated, device="cpu")

    assert likeness(result, detect(edges, device="cpu")) > 0.97


def test_columns_carry_over_and_ids_match_by_their_text():
    rows = cliques(range(8), range(10, 15)).set_axis(["Caller", "Callee"], axis=1)
    rows = rows.assign(Calls=[None, *[2] * 37], weight=-1)
    names = {"source": "Caller", "destination": "Callee", "weight": "Calls"}
    first = detect(read_graph(rows, **names, missing="drop"))

    second = detect(rows.astype({"Caller": str, "Callee": str}), previous=first)
    renamed = detect(cliques(range(8), range(10, 15)), previous=second)

    assert (second.input.columns, second.input.missing_weight_rows) == (names, 1)
    for result in second, renamed:
        assert events(result) == [("continued", 0, 0, 8), ("continued", 1, 1, 5)]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Host,Guest\nann,bo\nbo,cy\n", {"source": "Guest", "destination": "Host"}),
        ("9 1 2\n8 2 3\n", {"source": 2, "destination": 3, "weight": False}),
    ],
)
def test_a_file_is_read_as_it_was_before(tmp_path, text, names):
    (file := tmp_path / "edges.txt").write_text(text)
    first = detect(read_graph(file, **names))

    assert detect(file, previous=first).summary["fingerprint"] == first.summary["fingerprint"]


def test_a_renamed_weight_is_not_dropped_in_silence():
    rows = cliques(range(5)).assign(Calls=2)
    first, renamed = detect(read_graph(rows, weight="Calls")), rows.rename(columns={"Calls": "N"})

    with pytest.raises(InputError, match=r"'Calls'.*'N'.*--weight"):
        detect(renamed, previous=first)
    assert set(read_graph(renamed, weight="N", like=first.input).edges.weight) == {2}
    assert set(read_graph(renamed, weight=False, like=first.input).edges.weight) == {1}


@pytest.mark.parametrize("as_graph", [False, True])
def test_a_declined_weight_stays_declined(as_graph):
    rows = cliques(range(5)).assign(weight="heavy")
    if as_graph:
        rows = nx.from_pandas_edgelist(rows, target="destination", edge_attr="weight")

    assert (
        "weight" not in detect(rows, previous=detect(read_graph(rows, weight=False))).input.columns
    )


def test_other_nodes_are_saved_as_text_and_still_match(tmp_path):
    names = [(0, 1), (0, 2), "a", 7, 2.5, frozenset([1]), (1, "b"), b"c"]
    graph = nx.relabel_nodes(nx.barbell_graph(4, 0), dict(enumerate(names)))
    detect(graph).save(tmp_path, csv=True)

    assert sorted(load(tmp_path).vertices.vertex) == sorted(map(str, names))
    assert detect(graph, previous=tmp_path).summary["previous"]["kept_number"] == 8
    assert load(tmp_path).predict(graph).empty


def test_strangers_get_new_numbers_and_a_hint():
    result = detect(cliques(range(5)), previous=detect(cliques(range(10, 15))))

    assert events(result) == [("born", -1, 1, 0), ("ended", 0, -1, 0)]
    assert "No vertex is in the previous result" in repr(result)


def test_previous_must_be_a_result():
    with pytest.raises(InputError, match="previous is a DataFrame"):
        detect(cliques(range(5)), previous=cliques(range(5)))


def test_the_command_updates_a_folder_in_place(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name, last in ("1.csv", 15), ("2.csv", 25):
        rows = cliques(range(8), range(10, last)).assign(note="x")
        rows.to_csv(name, header=["from", "to", "note"], index=False)
    assert main(["detect", "1.csv", "--source", "from", "--destination", "to", "-o", "out"]) == 0
    capsys.readouterr()

    assert main(["detect", "2.csv", "--previous", "out", "-o", "out", "--json"]) == 0

    assert json.loads(capsys.readouterr().out)["previous"]["kept_number"] == 13
    assert load("out").communities.partition.tolist() == [1, 0]


@pytest.mark.rapids
def test_cudf_in_cudf_out():
    import cudf

    rows = cudf.from_pandas(cliques(range(8), range(10, 15)))

    result = detect(rows, previous=detect(rows))

    assert all(isinstance(table, cudf.DataFrame) for table in result.tables.values())
    assert result.events.to_pandas().event.tolist() == ["continued"] * 2
    tags = result.predict(cudf.DataFrame({"source": [99, 99], "destination": [10, 11]}))
    assert tags.to_pandas().partition.tolist() == [1]
    assert isinstance(result.predict(rows.head(0)), cudf.DataFrame)


def test_a_job_outlasts_a_day_without_its_level():
    graph = cliques(range(8), range(8, 16), range(16, 24))
    with pytest.raises(InputError, match="level is 2"):
        detect(graph, level=2)
    result = detect(graph, level=2, previous=detect(graph))
    assert (result.summary["level"], result.n_communities) == (0, 3)


def n_stranded(rows, result):
    labels = result.vertices.set_index("vertex").partition
    inside = rows[rows.source.map(labels) == rows.destination.map(labels)]
    return (labels.duplicated(keep=False) & ~labels.index.isin(inside.to_numpy().ravel())).sum()


def test_labels_follow_the_links_of_sparse_days_and_noise_is_no_news():
    rng, result = np.random.default_rng(0), None
    for day in range(3):
        rows = pd.DataFrame(rng.integers(300, size=(450, 2)), columns=["source", "destination"])
        rows = rows[rows.source != rows.destination]
        fresh, result = (detect(rows, previous=past, device="cpu") for past in (None, result))
        assert n_stranded(rows, result) <= n_stranded(rows, fresh)
        assert result.modularity > 0.95 * fresh.modularity
        if day:
            changes = result.summary["previous"]
            assert changes["kept_number"] < 0.1 * changes["shared_vertices"]
            assert result.events.confidence.max() == 0


def test_a_ring_among_old_accounts_is_born():
    edges, _ = datasets.planted(600, group_size=30, degree=6, mixing=0.1)
    ring = np.random.default_rng(0).choice(600, 16, replace=False)
    today = pd.concat([edges[["source", "destination"]], cliques(ring)])

    result = detect(today, previous=detect(edges, device="cpu"), device="cpu")

    (born,) = result.events.query("event != 'continued'").itertuples()
    members = result.vertices.vertex[result.vertices.partition == born.partition]
    assert (born.event, set(members) >= set(ring), len(members) < 20) == ("born", True, True)
    assert born.confidence > 0.8


def test_a_scale_that_was_chosen_on_thin_data_is_not_held():
    thin, full = (read_graph(cliques(*np.arange(n).reshape(-1, 6))) for n in (12, 60))
    previous = detect(thin)._as_previous()
    assert previous.choice_under(previous.options, thin) is not None
    assert previous.choice_under(previous.options, full) is None
