"""Every analysis of a graph whose two sides use the same IDs."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import gpucommunity as gc

ROWS = pd.DataFrame({"buyer": [0, 0, 1, 1, 2, 2, 3, 3, 1], "shop": [0, 1, 0, 1, 2, 3, 2, 3, 2]})
KEYS = [(side, vertex) for side in ROWS for vertex in range(4)]
LABELS = np.array([[0, 0, 1, 1, 0, 0, 1, 1]] * 30 + [[0, 0, 1, 1, 0, 0, 0, 1]] * 10)


@pytest.fixture
def graph():
    return gc.read_graph(ROWS, source="buyer", destination="shop", bipartite=True)


@pytest.fixture
def ensemble(graph, device):
    table = pd.DataFrame(LABELS, columns=pd.MultiIndex.from_tuples(KEYS)).iloc[:, ::-1]
    return gc.Ensemble.from_labels(table, graph=graph, device=device.name)


def test_tables_of_vertices_name_the_side(ensemble):
    assert list(zip(ensemble.vertex_sides, ensemble.vertex_ids, strict=True)) == KEYS
    tables = ensemble.best(), ensemble.predictability(), ensemble.confidence()
    for table in *tables, ensemble.consensus().vertices, ensemble.blocks().vertices:
        assert list(zip(table.side, table.vertex, strict=True)) == KEYS
    assert ensemble.monitor(1)[["side", "vertex"]].to_numpy().tolist() == [["shop", 2]]
    assert ensemble.blocks().assemble(39).misfits.side.isin(list(ROWS)).all()
    assert {"kept_side", "absorbed_side"} < set(ensemble.blocks().merges)


def test_pairs_say_which_side_they_mean(ensemble):
    edges = ensemble.coassignment()
    same = [[(("shop", 2), ("shop", 3))], pd.DataFrame({"shop": [2], "buyer": [2]})]

    assert edges.set_index(["source", "destination"]).probability[1, 2] == 0.25
    assert_frame_equal(ensemble.coassignment(edges), edges)
    assert [ensemble.coassignment(pairs).probability[0] for pairs in same] == [0.75, 0.75]
    assert ensemble.condition(together=[(("shop", 2), ("buyer", 0))]).n_samples == 10
    with pytest.raises(gc.InputError, match="on both sides"):
        ensemble.coassignment([(0, 1)])


def test_a_saved_ensemble_keeps_its_sides_and_says_so(ensemble, tmp_path):
    ensemble.save(tmp_path)
    loaded = gc.load(tmp_path, device=ensemble.computed_on)

    assert_frame_equal(loaded.coassignment(), ensemble.coassignment())
    assert "two sides: 4 of 'buyer' and 4 of 'shop'" in repr(loaded)


@pytest.mark.parametrize("roles", [None, {("shop", 2): "boss"}])
def test_no_link_of_a_variant_moves_to_within_a_side(graph, roles):
    pool = gc.sample_pool(graph, n_samples=20, generator="block", roles=roles)

    for variant in pool.variants(range(20)):
        source, destination, _ = variant.edge_list
        assert (source < 4).all()
        assert (destination >= 4).all()
    assert "side" in pool.roles(within=pool.consensus())
