"""Louvain, Leiden and scores of a sharded graph."""

import gc as garbage
import itertools
import time

import dask
import networkx
import numpy as np
import pandas as pd
import pytest
from clusters import sharded, threaded_cluster
from pandas.testing import assert_frame_equal

import gpucommunity as gc
from gpucommunity.graph.datasets import planted, ring_of_cliques
from gpucommunity.graph.sharded import Tasks, _tasks
from gpucommunity.modularity.sharded import ShardedRun, _levels

CPU = {"device": "cpu"}


@pytest.fixture(scope="module")
def client():
    with threaded_cluster(2) as client:
        yield client


def weighted():
    """With loops, repeated rows, and a hub whose row is a third of all the arcs."""
    edges = planted(400, group_size=20, degree=6).edges
    hub = pd.DataFrame({"source": 200, "destination": np.arange(2000)})
    edges = pd.concat([edges, hub], ignore_index=True)
    return edges.assign(weight=np.random.default_rng(0).lognormal(size=len(edges)))


def as_networkx(table):
    return networkx.from_pandas_edgelist(gc.read_graph(table).edges, "source", "destination", True)


def communities(found):
    return [*found.vertices.groupby("partition").vertex.agg(set)]


@pytest.fixture(scope="module")
def graph(client):
    return sharded(client, weighted())


@pytest.fixture(scope="module")
def found(graph):
    return gc.louvain(graph, **CPU)


def test_the_answer_is_connected_exactly_scored_and_as_good_as_one_devices(graph, found):
    peer = as_networkx(weighted())

    assert all(networkx.is_connected(peer.subgraph(each)) for each in communities(found))
    exact = networkx.community.modularity(peer, communities(found))
    assert found.modularity == pytest.approx(exact, abs=1e-12)
    assert found.modularity > gc.louvain(weighted()).modularity - 0.005
    at_two = networkx.community.modularity(peer, communities(found), resolution=2)
    assert gc.score(graph, found, resolution=2, **CPU) == pytest.approx(at_two, abs=1e-12)


def test_workers_partitions_shards_and_spilling_change_nothing(found, monkeypatch):
    monkeypatch.setattr(_tasks, "_ARCS_A_SHARD", 1500)
    spill_all = {"target": 1e-9, "spill": False, "pause": False}
    settings = {f"distributed.worker.memory.{name}": value for name, value in spill_all.items()}
    with dask.config.set(settings), threaded_cluster(1, memory_limit="1GB") as alone:
        other = sharded(alone, weighted().sample(frac=1, random_state=0), n_partitions=1)
        assert len(alone.cluster.workers[0].data.slow) >= len(other._shards) > 2
        again = gc.louvain(other, **CPU)
    assert_frame_equal(again.vertices, found.vertices)
    assert again.summary == found.summary


def test_a_graph_without_structure_is_contracted_until_it_fits(client, monkeypatch):
    edges, sizes, cluster = planted(300, degree=8, mixing=1).edges, [], _levels.cluster

    def finish(batch, *arguments, **options):
        sizes.append(batch.n_arcs)
        return cluster(batch, *arguments, **options)

    monkeypatch.setattr(_levels, "_MOST_ARCS_ON_ONE_DEVICE", 400)
    monkeypatch.setattr(_levels, "cluster", finish)
    found = gc.louvain(sharded(client, edges), **CPU)

    assert max(sizes) <= 400
    assert found.modularity > gc.louvain(edges).modularity - 0.015


def test_leiden_finds_cliques_in_the_potts_model(client):
    edges = ring_of_cliques(30, 5).edges
    options = {"objective": "cpm", "resolution": 0.5, "n_iterations": 1, **CPU}
    found, expected = gc.leiden(sharded(client, edges), **options), gc.leiden(edges, **options)

    assert_frame_equal(found.vertices, expected.vertices)
    assert found.summary.pop("input") == expected.summary.pop("input")
    assert found.summary == pytest.approx(expected.summary)


def test_communities_are_split_into_their_connected_pieces(graph):
    labels = np.random.default_rng(0).integers(4, size=graph.n_vertices, dtype=np.int32)
    peer = as_networkx(weighted())
    peer.remove_edges_from([(a, b) for a, b in peer.edges if labels[a] != labels[b]])

    with ShardedRun.open(graph, 1, "Testing", "cpu") as run:
        pieces = run.labels(run._connected(run.tasks.send(labels)))

    found = {frozenset(np.flatnonzero(pieces == piece)) for piece in range(pieces.max() + 1)}
    assert found == {*map(frozenset, networkx.connected_components(peer))}


def test_vertices_without_links_stay_alone(client):
    loops = pd.DataFrame({"source": [*"abc"], "destination": [*"abd"], "weight": [1, 1, 0]})
    found = gc.louvain(sharded(client, loops), start={"a": 0, "b": 0}, **CPU)
    assert (found.n_communities, found.modularity) == (4, 0.5)


def test_the_answer_survives_a_worker_that_leaves_with_its_shard(found, monkeypatch):
    gather, calls = Tasks.gather, itertools.count()
    give_up_soon = {"distributed.comm.timeouts.connect": "2s"}  # on fetching from one that left
    with dask.config.set(give_up_soon), threaded_cluster(4) as client:
        workers = sorted(client.cluster.workers.values(), key=lambda worker: worker.address)

        def lose_a_worker(tasks, futures):
            if next(calls) in (3, 6, 9):  # in reading, among the sweeps, and near contraction
                client.sync(workers.pop(0).close)
            return gather(tasks, futures)

        monkeypatch.setattr(Tasks, "gather", lose_a_worker)
        again = gc.louvain(sharded(client, weighted()), **CPU)
        assert len(workers) == 1
    assert_frame_equal(again.vertices, found.vertices)


def test_an_interruption_leaves_only_the_graph(client, graph, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    def held():
        return {key for keys in client.has_what().values() for key in keys}

    garbage.collect()
    monkeypatch.setattr(ShardedRun, "_numbered", interrupt)
    with pytest.raises(KeyboardInterrupt) as traceback_that_a_notebook_keeps:  # noqa: F841
        gc.louvain(graph, **CPU)

    deadline, shards = time.monotonic() + 30, {shard.key for shard in graph._shards}
    while held() != shards and time.monotonic() < deadline:
        time.sleep(0.02)
    assert held() == shards


def test_other_calls_name_the_way_on(graph, found):
    for call in gc.detect, gc.sample_pool, gc.sample_sbm, gc.read_graph:
        with pytest.raises(gc.InputError, match=r"graph\.subgraph"):
            call(graph)
    with pytest.raises(gc.InputError, match="no community -1"):
        graph.subgraph(found, [-1])

    part, members = graph.subgraph(found, [1, 2]), [*set.union(*communities(found)[1:3])]
    edges = gc.read_graph(weighted()).edges
    among = edges[edges.source.isin(members) & edges.destination.isin(members)]
    assert_frame_equal(part.edges, among.reset_index(drop=True))
