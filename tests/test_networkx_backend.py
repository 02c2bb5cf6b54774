"""The networkx backend, under networkx's own tests."""

import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path
from random import Random

import networkx as nx
import pytest

from gpucommunity import _networkx as backend

ONE_SEEDS_ANSWER = {"karate_club_partition", "undirected_selfloops", "none_weight_param"}


@pytest.mark.skipif(not hasattr(nx.community, "leiden_communities"), reason="needs networkx 3.5")
def test_the_tests_of_networkx(tmp_path):
    """Only those that docs/networkx.md lists may differ."""
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
    # The entry points are today's, whenever the package was installed.
    (info := tmp_path / "gpucommunity-0.dist-info").mkdir()
    (info / "METADATA").write_text("Name: gpucommunity\n")
    (info / "entry_points.txt").write_text(
        "".join(
            f"[{k}]\ngpucommunity = {v['gpucommunity']}\n"
            for k, v in project["entry-points"].items()
        )
    )
    modules = [f"networkx.algorithms.community.tests.test_{m}" for m in ("louvain", "leiden")]
    path = os.pathsep.join(filter(None, [str(tmp_path), os.environ.get("PYTHONPATH")]))
    done = subprocess.run(
        [
            sys.executable,
            "-m",
            "pytest",
            "-v",
            "--tb=line",
            "--assert=plain",
            "-p",
            "no:cacheprovider",
            "--pyargs",
            *modules,
        ],
        env=os.environ
        | {
            "PYTHONPATH": path,
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
            "NETWORKX_TEST_BACKEND": "gpucommunity",
            "NETWORKX_FALLBACK_TO_NX": "1",
        },
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    outcomes = re.findall(r"(?m)::test_(\w+) ([A-Z]+)", done.stdout)
    assert {name for name, o in outcomes if o != "PASSED"} <= ONE_SEEDS_ANSWER, done.stdout
    assert sum(outcome == "PASSED" for _, outcome in outcomes) >= 16, done.stdout + done.stderr


@pytest.mark.parametrize("find", [backend.louvain_communities, backend.leiden_communities])
def test_any_nodes_and_any_weight(find):
    nodes = [1, "1", (2, 3), frozenset(), 2.5, "b"]
    graph = nx.cycle_graph(nodes, nx.MultiGraph)
    graph.add_edges_from(zip(nodes[::2], nodes[1::2], strict=True), calls=9)
    assert {*map(frozenset, find(graph, "calls"))} == {
        frozenset(nodes[n : n + 2]) for n in (0, 2, 4)
    }
    assert find(nx.Graph()) == []
    assert sorted(map(sorted, find(nx.empty_graph(2)))) == [[0], [1]]


def test_the_threshold_ends_the_levels():
    graph = nx.path_graph(200)
    levels = [*backend.louvain_partitions(graph, seed=Random(0))]
    scores = [nx.community.modularity(graph, level) for level in levels]
    gain = scores[1] - scores[0]
    assert len(levels) > 2
    assert backend.louvain_communities(graph, threshold=1.01 * gain, seed=Random(0)) == levels[1]


def test_what_is_left_to_networkx():
    assert "directed" in backend.can_run("louvain_communities", (nx.DiGraph(),), {})
    with pytest.raises(NotImplementedError, match="negative"):
        backend.louvain_partitions(nx.Graph([(0, 1, {"weight": -1})]))
