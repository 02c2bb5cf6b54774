"""What the results of louvain, leiden, detect, consensus and blocks have in common."""

import copy
import os
import pickle
import subprocess
import sys

import networkx as nx
import pandas as pd
import pytest
from matplotlib.figure import Figure

import gpucommunity as gc
from gpucommunity.backend import PANDAS, select_device, to_host
from gpucommunity.cli import main

GRAPH = nx.relabel_nodes(nx.ring_of_cliques(4, 5), "v{:02}".format)
CLIQUES = [{f"v{5 * clique + i:02}" for i in range(5)} for clique in range(4)]
EDGES = nx.to_pandas_edgelist(GRAPH)


def pool(edges, device):
    return gc.sample_pool(edges, n_samples=12, device=device)


CALLS = {
    "louvain": lambda edges, device: gc.louvain(edges, device=device),
    "leiden": lambda edges, device: gc.leiden(edges, device=device),
    "detect": lambda edges, device: gc.detect(edges, device=device),
    "consensus": lambda edges, device: pool(edges, device).consensus(),
    "blocks": lambda edges, device: pool(edges, device).blocks(),
}
OTHERS = {
    "graph": lambda edges, device: gc.read_graph(edges, device=device),
    "pool": pool,
    "sbm": lambda edges, device: gc.sample_sbm(edges, n_samples=8, warmup=2, thin=1, device=device),
    "entropy": lambda edges, device: pool(edges, device).entropy(),
    "assembly": lambda edges, device: pool(edges, device).blocks().assemble(0),
    "rewiring": lambda edges, device: gc.rewire(edges, n_samples=8, max_rounds=1, device=device),
}


def holds_the_cliques(result):
    assert isinstance(result, gc.Partition)
    assert result.as_sets() == CLIQUES
    assert result.n_communities == 4
    assert PANDAS.adopt(result.vertices).vertex.tolist() == sorted(GRAPH)
    assert to_host(result.labels).tolist() == [vertex // 5 for vertex in range(20)]
    assert result.modularity == pytest.approx(nx.community.modularity(GRAPH, CLIQUES))


@pytest.mark.parametrize("call", CALLS)
def test_every_result_has_the_same_shape_also_once_saved(call, device, tmp_path):
    result = CALLS[call](device.frames.adopt(EDGES), device.name)
    holds_the_cliques(result)
    result.save(tmp_path)
    loaded = gc.load(tmp_path)
    holds_the_cliques(loaded)
    assert loaded.plot(ax=Figure().add_subplot()).has_data()
    assert (type(loaded), repr(loaded)) == (type(result), repr(result))
    assert loaded.tables.keys() == result.tables.keys()
    for name, table in result.tables.items():
        pd.testing.assert_frame_equal(loaded.tables[name], PANDAS.adopt(table), check_dtype=False)


_WITHOUT_A_GPU = """
import pickle, sys
sys.modules.update(dict.fromkeys(["cupy", "cudf", "pylibcugraph"]))
found = pickle.load(sys.stdin.buffer)
results = [found[name] for name in ("louvain", "detect", "consensus")]
results += [found["blocks"].cut(4), found["detect"].ensemble.consensus(), found["pool"].blocks()]
pickle.dump([[r.as_sets() for r in results], [*map(repr, found.values())]], sys.stdout.buffer)
"""


@pytest.mark.integration
def test_everything_pickles_and_comes_back_without_a_gpu(device):
    edges = device.frames.adopt(EDGES)
    found = {name: call(edges, device.name) for name, call in (CALLS | OTHERS).items()}
    copies = copy.deepcopy(found)
    assert [*map(repr, copies.values())] == [*map(repr, found.values())]
    assert type(copies["louvain"].vertices) is type(edges)
    assert copies["pool"]._data.device is select_device(device.name)
    copies["detect"].vertices["partition"] = 0
    holds_the_cliques(found["detect"])
    assert copies["louvain"].plot(ax=Figure().add_subplot()).has_data()

    command = [sys.executable, "-c", _WITHOUT_A_GPU]
    answer = subprocess.run(command, input=pickle.dumps(found), stdout=subprocess.PIPE, check=True)
    assert pickle.loads(answer.stdout) == [[CLIQUES] * 6, [*map(repr, found.values())]]


def test_louvain_keeps_its_levels_in_a_folder(tmp_path):
    found = gc.louvain(nx.ring_of_cliques(30, 5))
    found.save(tmp_path)
    assert [level.partition.nunique() for level in found.levels] == [30, found.n_communities]
    for saved, level in zip(gc.load(tmp_path).levels, found.levels, strict=True):
        pd.testing.assert_frame_equal(saved, level)


@pytest.mark.parametrize("command", ["louvain", "leiden", "detect", "blocks", "noise"])
def test_load_opens_the_folder_of_every_command(command, tmp_path):
    EDGES.to_csv(tmp_path / "edges.csv", index=False)
    assert main([command, os.fspath(tmp_path / "edges.csv"), "-o", os.fspath(tmp_path / "o")]) == 0
    holds_the_cliques(gc.load(tmp_path / "o"))


def test_a_prediction_loads_without_its_untagged_vertices(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    gc.detect(EDGES).save("day")
    (tmp_path / "new.csv").write_text("source,target\na,v06\na,v07\nb,c\n")
    assert main(["predict", "day", "new.csv", "-o", "tags"]) == 0
    tags = gc.load("tags")
    assert (tags.as_sets(), tags.n_communities, tags.modularity) == ([{"a"}], 1, None)


def test_saved_blocks_say_what_they_lack(tmp_path):
    gc.Ensemble.from_labels([[0, 0, 1]]).blocks().save(tmp_path)
    assert gc.load(tmp_path).modularity is None
    with pytest.raises(gc.InputError, match="save their ensemble"):
        gc.load(tmp_path).cut(1)
