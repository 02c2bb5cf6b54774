"""`gpucommunity noise`, as a user calls it."""

import json
from pathlib import Path

import pandas as pd
import pytest
from known import BRIDGE, TRIANGLES, edge_table

from gpucommunity.cli import main
from gpucommunity.graph import datasets
from gpucommunity.noise import rewire, sample_pool, validate
from gpucommunity.storage import load_folder

KARATE = ["noise", "--example", "karate", "--samples", "100", "--device", "cpu"]


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Run a command line in an empty folder; return its status, stdout and stderr."""
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: (main(arguments), *capsys.readouterr())


def test_it_saves_the_librarys_answers(run):
    options = ["--p-b", "0.7", "--seed", "4", "--consensus", "fraction", "--monitor", "2"]
    status, out, err = run(*KARATE, *options, "--loss", "0,9,9;1,0,9;1,1,0", "-o", "out", "--json")
    pool = sample_pool(datasets.example("karate"), n_samples=100, p_b=0.7, random_state=4)
    consensus, saved = pool.consensus("fraction", random_state=4), load_folder("out", "noise")
    roles = pool.roles(loss=[[0, 9, 9], [1, 0, 9], [1, 1, 0]])
    assert (status, err, json.loads(out)) == (0, "", saved.summary)
    assert saved.summary["entropy"]["nats"] == pool.entropy().nats
    assert saved.summary["leaders"][0]["vertex"] == roles.vertex[roles.boss.idxmax()]
    vertices = saved.tables["vertices"]
    assert saved.summary["least_certain"][0]["confidence"] == vertices.confidence.min()
    assert vertices.partition.tolist() == consensus.labels.tolist()
    assert vertices.role.tolist() == roles.role.tolist() != pool.roles().role.tolist()
    pd.testing.assert_frame_equal(saved.tables["monitor"], pool.monitor(2, consensus=consensus))


def test_it_rewires_and_validates_only_when_asked(run):
    _, plain, _ = run(*KARATE)
    _, full, _ = run(*KARATE, "--rewire", "--validate", "--lfr-graphs", "2", "-o", "out")
    for heading in ("Entropy", "Consensus", "Least certain", "Likely leaders", "Whom to monitor"):
        assert heading in plain
    for phrase in ("edges lost", "LFR"):
        assert phrase in full
        assert phrase not in plain
    graph, tables = datasets.example("karate"), load_folder("out", "noise").tables
    pd.testing.assert_frame_equal(tables["rounds"], rewire(graph, n_samples=100).rounds)
    expected = validate(graph, n_samples=100, n_graphs=2, rewiring="modularity")
    assert tables["validation"].nmi.tolist() == expected.methods.nmi.tolist()


def test_an_observation_keeps_the_variants_that_fit(run):
    before = json.loads(run(*KARATE, "--json", "-o", "before")[1])
    first = load_folder("before", "noise").tables["vertices"].set_index("vertex").partition
    watched = before["monitor"][0]["vertex"]
    observed = ["--observed", f"{watched}={first[watched]}"]
    after = json.loads(run(*KARATE, *observed, "--json", "-o", "after")[1])
    assert 0 < after["entropy"]["n_samples"] < 100
    assert watched not in [pick["vertex"] for pick in after["monitor"]]
    vertices = load_folder("after", "noise").tables["vertices"]
    assert vertices.prior_partition.tolist() == first.tolist()


def test_it_reads_arcs_groups_and_roles_and_prints_ids_as_text(run, device):
    names = dict(enumerate(["NA", "007", "\x1b[2J", "d", "e", "f"]))
    table = edge_table([*TRIANGLES, BRIDGE]).replace({"source": names, "destination": names})
    table.to_csv("calls.csv", index=False)
    pd.DataFrame({"vertex": names.values(), "group": [*"aaabbb"]}).to_csv("groups.csv", index=False)
    pd.DataFrame({"vertex": ["007"], "role": ["boss"]}).to_parquet("roles.parquet")
    options = ["--generator", "block", "--groups", "groups.csv", "--roles", "roles.parquet"]
    options += ["--directed", "--samples", "8", "--device", device.name]
    status, out, err = run("noise", "calls.csv", *options)
    assert (status, err) == (0, "")
    assert "\x1b" not in out
    assert "\\x1b[2J" in out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--p-b", "2"], "p_b is 2"),
        (["--monitor", "0"], "--monitor"),
        (["--loss", "0,1;1,0"], "loss"),
        (["--observed", "3"], "ID=PARTITION"),
        (["--observed", "nobody=0"], "nobody"),
        (["--search", "exhaustive"], "add --rewire"),
        (["--groups", "absent.csv"], "cannot read 'absent.csv'"),
        (["--generator", "block", "--roles", "wrong.csv"], "'vertex' and 'role'"),
    ],
)
def test_bad_input_is_one_line_and_writes_nothing(run, arguments, cause):
    Path("wrong.csv").write_text("who,what\n1,boss\n")
    status, out, err = run(*KARATE, *arguments, "-o", "out")
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err
    assert not Path("out").exists()
