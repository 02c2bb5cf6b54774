"""Ensembles to a folder and back, and the fingerprint of an input."""

import json
import shutil
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from gpucommunity import Ensemble, InputError, detect, load, read_graph, sample_pool, sample_sbm
from gpucommunity.graph import datasets, fingerprint
from gpucommunity.storage import save_folder

SAVED = Path(__file__).parents[1] / "saved"


def reloaded(ensemble, folder):
    ensemble.save(folder)
    loaded = load(folder, device=ensemble._data.device.name)
    assert (type(loaded), repr(loaded)) == (type(ensemble), repr(ensemble))
    np.testing.assert_array_equal(loaded.labels, ensemble.labels)
    assert_frame_equal(loaded.samples, ensemble.samples)
    return loaded


def test_labels_without_a_graph(device, tmp_path):
    labels = pd.DataFrame([[0, 0, 1], [0, 1, 1]], columns=["c", "a", "b"])

    loaded = reloaded(Ensemble.from_labels(labels, device=device.name), tmp_path)

    assert (loaded.graph, loaded.vertex_ids.tolist()) == (None, ["c", "a", "b"])


def test_the_block_model_keeps_its_graph_and_diagnostics(device, tmp_path):
    graph, options = datasets.example("karate"), {"chains": 2, "warmup": 3, "thin": 1}
    ensemble = sample_sbm(graph, n_samples=19, random_state=5, device=device.name, **options)

    loaded = reloaded(ensemble, tmp_path)

    assert_frame_equal(loaded.graph.edges, graph.edges)
    assert (loaded.graph.report, loaded.options["random_state"]) == (graph.report, 5)
    for table in "acceptance", "k_posterior":
        assert_frame_equal(*(getattr(one.diagnostics, table) for one in (loaded, ensemble)))
    assert_frame_equal(loaded.confidence(), ensemble.confidence())
    assert_frame_equal(loaded.blocks().vertices, ensemble.blocks().vertices)


@pytest.mark.parametrize(("generator", "directed"), [("inplace", False), ("block", True)])
def test_a_pool_draws_the_same_variants_again(device, tmp_path, generator, directed):
    graph = read_graph(datasets.example("karate").edges, directed=directed)
    options = {"p_b": 0.6, "resolution": 1.5, "random_state": 3, "device": device.name}
    if generator == "block":
        options |= {"groups": {v: v % 2 for v in range(34)}, "roles": {5: "boss"}}
    pool = sample_pool(graph, n_samples=6, generator=generator, **options)

    loaded = reloaded(pool, tmp_path)

    assert (loaded.settings, loaded.graph.directed) == (pool.settings, directed)
    assert_frame_equal(loaded.variant(4).edges, pool.variant(4).edges)
    assert_frame_equal(loaded.roles(), pool.roles())


@pytest.mark.parametrize(
    "ids",
    [
        np.array([-3, 0, 2**62]),
        np.array([1, 2, 2**64 - 1], np.uint64),
        np.array([1, 2, 3], np.int8),
        ["007", "7", "NA"],
        ["=1", "a\nb", "é\0"],
    ],
    ids=["int64", "uint64", "int8", "like numbers", "odd text"],
)
def test_ids_come_back_as_they_were(ids, tmp_path):
    graph = read_graph(pd.DataFrame({"source": ids[:2], "destination": ids[1:]}))
    detect(graph).save(tmp_path / "result")

    ensemble = reloaded(Ensemble.from_labels([[0, 0, 1]], graph=graph), tmp_path / "ensemble")

    for loaded in load(tmp_path / "result").vertices.vertex, ensemble.best().vertex:
        pd.testing.assert_series_equal(loaded, graph.index.ids, check_names=False)


def test_other_nodes_come_back_as_text(tmp_path):
    graph = nx.path_graph([(0, 1), 2.5, "a", 7])

    loaded = reloaded(Ensemble.from_labels([[0, 0, 1, 1]], graph=graph), tmp_path)

    assert loaded.vertex_ids.tolist() == ["(0, 1)", "2.5", "a", "7"]


def test_the_fingerprint_follows_the_graph_and_not_the_rows(device, tmp_path):
    rows = [(1, 2, 0.1), (2, 1, 0.7), (1, 2, 0.2), (2, 3, 1.0)]
    others = [[*rows, (1, 3, 1)], [*rows, (2, 3, 1)], [*rows, (4, 4, 0)], [*rows[:3], (2, 4, 1.0)]]
    detect(rows[::-1], random_state=3, device="cpu").save(tmp_path)

    prints = [fingerprint(read_graph(table), device) for table in (rows, *others)]

    summary = json.loads((tmp_path / "summary.json").read_text())
    assert (summary["fingerprint"], summary["random_state"]) == (prints[0], 3)
    assert len(set(prints)) == len(prints)


def test_other_kinds_of_folder_are_refused(tmp_path):
    save_folder(tmp_path / "tables", "other", {}, {})
    Ensemble.from_labels([[0, 1]]).save(tmp_path / "ensemble")

    with pytest.raises(InputError, match="holds the unknown kind 'other'"):
        load(tmp_path / "tables")
    with pytest.raises(InputError, match="holds a result of 'ensemble'"):
        detect([(0, 1)], previous=tmp_path / "ensemble")


# These folders stand for those that users have kept. Once released, they never change.


def test_a_kept_result_still_predicts_and_hands_on_its_numbers():
    result = load(SAVED / "format-1-second-day")
    pairs = [(a, b, "") for clique in ("abcdef", "uvwx") for a in clique for b in clique if a < b]

    tags = result.predict(pd.DataFrame({"from": ["z"], "to": ["p"], "note": [""]}))
    third = detect(pd.DataFrame(pairs, columns=["from", "to", "note"]), previous=result)

    assert result.events.event.tolist() == ["continued", "born", "ended"]
    assert tags.partition.tolist() == [2]
    assert third.communities.partition.tolist() == [0, 3]


def test_a_result_of_the_first_format_has_one_level_and_can_be_saved_again(tmp_path):
    load(SAVED / "format-1").save(tmp_path)

    for result in map(load, [SAVED / "format-1", tmp_path]):
        kept = pd.read_parquet(SAVED / "format-1/vertices.parquet")
        assert result.vertices.to_dict("list") == kept.to_dict("list")
        assert result.levels.chosen.tolist() == [True]
        assert result.hierarchy.level_0.tolist() == kept.partition.tolist()
        assert result.at(0).vertices.confidence.tolist() == kept.confidence.tolist()


def test_a_kept_pool_still_draws_its_variants():
    pool = load(SAVED / "format-1-pool")

    assert pool.variant(2).edges.weight.tolist() == [8, 7, 5, 1, 9, 4, 3]
    assert pool.roles().role.tolist() == [
        "boss",
        "manager",
        "member",
        "manager",
        "member",
        "member",
    ]


def test_kept_chains_still_have_their_diagnostics():
    ensemble = load(SAVED / "format-1-sbm")

    assert (ensemble.labels.shape, ensemble.graph.n_edges) == ((16, 6), 7)
    assert ensemble.diagnostics.r_hat == pytest.approx(1.16, abs=0.01)


@pytest.mark.parametrize(
    ("folder", "key"),
    [
        *[("format-1", key) for key in ("verdict", "model", "next_partition", "links")],
        *[("format-1-pool", key) for key in ("input", "labels")],
    ],
)
def test_a_summary_that_lost_an_entry_is_refused_by_name(tmp_path, folder, key):
    file = shutil.copytree(SAVED / folder, tmp_path / "old") / "summary.json"
    summary = json.loads(file.read_text())
    summary.pop(key, None)
    summary["files"].pop(f"{key}.parquet", None)
    file.write_text(json.dumps(summary))

    with pytest.raises(InputError, match=f"old' is damaged: summary.json lacks '{key}'"):
        load(file.parent)
