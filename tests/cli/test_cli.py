"""The commands, as a user calls them."""

import inspect
import json
import os
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import networkx
import pandas as pd
import pytest

import gpucommunity
from gpucommunity import modularity
from gpucommunity.cli import _info, main
from gpucommunity.graph import datasets
from gpucommunity.sbm import sample_sbm
from gpucommunity.storage import load_folder

LOUVAIN = ["louvain", "--example", "karate"]


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Run a command line in an empty folder; return its status, stdout and stderr."""
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: (main(arguments), *capsys.readouterr())


def failing_with(error):
    def fail(*_, **__):
        raise error

    return fail


@pytest.mark.heavy
def test_detect_saves_the_librarys_answer(run, device):
    options = f"--resolution 1.5 --weighting log --seed 2 --device {device.name} --format csv"
    status, out, _ = run("detect", "--example", "lesmis", *options.split(), "-o", "out")
    expected = gpucommunity.detect(
        datasets.example("lesmis"),
        resolution=1.5,
        weighting="log",
        random_state=2,
        device=device.name,
    )
    saved = gpucommunity.load("out")
    assert status == 0
    assert out.startswith(repr(expected))
    assert saved.summary == expected.summary
    pd.testing.assert_frame_equal(saved.vertices, expected.vertices)
    assert len(pd.read_csv("out/communities.csv")) == len(expected.communities)


@pytest.mark.parametrize(
    ("graph", "strict", "expected", "opening"),
    [
        (networkx.ring_of_cliques(6, 6), ["--strict"], 0, "Clear"),
        (networkx.random_regular_graph(6, 100, seed=0), ["--strict"], 3, "No community structure"),
        (networkx.random_regular_graph(6, 100, seed=0), [], 0, "No community structure"),
    ],
)
def test_strict_fails_without_structure_and_still_saves(graph, strict, expected, opening, run):
    networkx.write_edgelist(graph, "edges.txt", data=False)
    status, out, _ = run("detect", "edges.txt", "-o", "out", *strict)
    assert status == expected
    assert out.startswith(opening)
    assert len(gpucommunity.load("out").vertices) == len(graph)


def test_louvain_saves_the_librarys_answer(run, device):
    options = ["--seed", "3", "--resolution", "2", "--engine", "native", "--device", device.name]
    status, out, err = run(*LOUVAIN, *options, "-o", "out", "--format", "csv", "--json")
    expected = gpucommunity.louvain(
        datasets.example("karate"), random_state=3, resolution=2, device="cpu"
    )
    saved = load_folder("out", "louvain")
    assert (status, err) == (0, "")
    assert json.loads(out) == saved.summary
    assert (saved.summary["modularity"], saved.summary["random_state"]) == (expected.modularity, 3)
    pd.testing.assert_frame_equal(saved.tables["vertices"], expected.vertices)
    assert (
        pd.read_csv("out/vertices.csv").partition.tolist() == expected.vertices.partition.tolist()
    )


@pytest.mark.heavy
def test_blocks_saves_the_librarys_answer(run, device):
    options = "--n-samples 60 --chains 3 --warmup 7 --thin 2 --weights counts --n-blocks 4 --seed 5"
    run("blocks", "--example", "karate", *options.split(), "--device", device.name, "-o", "out")
    ensemble = sample_sbm(
        datasets.example("karate"),
        n_samples=60,
        chains=3,
        warmup=7,
        thin=2,
        weights="counts",
        random_state=5,
        device=device.name,
    )
    saved = load_folder("out", "blocks")
    expected = ensemble.blocks(n_blocks=4, random_state=5)
    pd.testing.assert_frame_equal(saved.tables["vertices"], expected.vertices)
    pd.testing.assert_frame_equal(saved.tables["samples"], ensemble.samples)
    assert saved.summary["diagnostics"]["r_hat"] == ensemble.diagnostics.r_hat


def test_blocks_gives_its_advice_as_options(run):
    status, out, _ = run("blocks", "--example", "karate", "--n-samples", "4", "--thin", "1")
    assert status == 0
    assert "Raise --n-samples" in out
    assert "--weights counts" in out


def test_every_keyword_of_read_graph_is_an_option(run):
    _, *keywords = inspect.signature(gpucommunity.read_graph).parameters
    assert {f"--{name.replace('_', '-')}" for name in keywords if name != "like"} <= {
        *run("louvain", "-h")[1].split()
    }


def test_reading_options_apply_and_the_summary_says_what_was_done(run):
    Path("chat.txt").write_text(
        "1\t2\t3\t4\nTo\tFrom\tN\t[b]\x1b[2J\n!é\n1\t2\t1,5\tx\n2\t1\t1\tx\n2\t\t1\tx\n", "cp1252"
    )
    Path("ids.txt").write_text("9\n\n1\n")
    layout = r"--separator \t --decimal , --header --skip-lines 1 --comment ! --encoding cp1252"
    columns = "--source From --destination To --weight N --missing drop --vertices ids.txt"
    status, out, _ = run("louvain", "chat.txt", *layout.split(), *columns.split(), "-o", "out")
    assert status == 0
    assert load_folder("out").tables["vertices"].to_numpy().tolist() == [[9, 1], [1, 0], [2, 0]]
    for note in ["3 vertices and 1 edge from 3 rows", "summed", "ID dropped", r"[b]\x1b[2J"]:
        assert note in out


def test_listed_vertices_are_read_as_the_edges_are(run):
    Path("edges.csv").write_text('"source","target"\n"ann","bo, jr"\n')
    Path("ids.csv").write_text('"ann"\r\n"bo, jr"\r\n cy \r\n')

    assert run("louvain", "edges.csv", "--vertices", "ids.csv", "-o", "out")[0] == 0
    assert load_folder("out").tables["vertices"].vertex.tolist() == ["ann", "bo, jr", "cy"]
    assert "of 2 fields" in run("louvain", "edges.csv", "--vertices", "edges.csv")[2]


def test_two_sides_are_asked_for_and_saved(run):
    Path("seen.csv").write_text("user,film,n (all)\n1,1,5\n1,2,1\n2,3,1\n3,1,1\n")
    Path("more.csv").write_text("vertex,side\n9,film\n")
    command = ["louvain", "seen.csv", "--source", "user", "--destination", "film"]

    assert "pass --bipartite to keep them apart, or --no-bipartite" in run(*command)[2]
    status, out, _ = run(*command, "--bipartite", "--vertices", "more.csv", "-o", "out")

    assert status == 0
    for note in "unweighted", "two sides: 3 of 'user' and 4 of 'film'", "not used: 'n (all)'":
        assert note in out
    assert load_folder("out").tables["vertices"].side.tolist() == ["user"] * 3 + ["film"] * 4


def test_the_advice_for_a_spare_column_can_be_typed(run):
    Path("edges.csv").write_text("source,target,n (all)\n1,2,3\n")

    assert "pass --weight 'n (all)' to use them, or --unweighted" in run("louvain", "edges.csv")[2]


def test_names_that_start_with_a_tilde(run, monkeypatch):
    monkeypatch.setenv("HOME", str(Path.cwd()))
    Path("~edges.csv").write_text("source,target\n1,2\n")

    assert run("detect", "~edges.csv", "-o", "~old")[0] == 0
    assert run("predict", "~old", "~edges.csv")[0] == 0
    assert "result of 'detect'" in run("predict", "~/~old", "~edges.csv", "-o", "~old")[2]


def test_an_error_names_options_and_no_keywords(run):
    Path("edges.csv").write_text("source,target\n1,2\n3,\n")
    assert run("louvain", "edges.csv")[2].endswith("drop those rows with --missing drop\n")


def test_an_input_kept_in_the_output_folder_survives(run):
    run(*LOUVAIN, "-o", "out")
    Path("out/vertices.csv").write_text(edges := "source,target\n007,NA\n")
    assert run("louvain", "out/vertices.csv", "-o", "out", "--format", "csv")[0] == 2
    assert run("louvain", "out/vertices.csv", "-o", "out")[0] == 0
    assert Path("out/vertices.csv").read_text() == edges
    assert load_folder("out").tables["vertices"].vertex.tolist() == ["007", "NA"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["louvain"], "FILE or --example"),
        (["louvain", ""], "FILE or --example"),
        ([*LOUVAIN, "edges.csv"], "FILE or --example"),
        (["louvain", "--example", "[red]\x1b[2J\n"], "[red]\\x1b[2J\\n"),
        (["louvain", "--\x1b[2J\n"], "\\x1b[2J"),
        (["luvain"], "luvain"),
        ([*LOUVAIN, "--source", "a"], "no reading option"),
        ([*LOUVAIN, "--weight", "w", "--unweighted"], "contradict"),
        ([*LOUVAIN, "--resolution", "nan"], "resolution is nan"),
        ([*LOUVAIN, "--resolution", "high"], "--resolution"),
        (["detect", "--example", "karate", "--resolution", "high"], "auto or a number"),
        (["detect", "--example", "karate", "--method", "sbm", "--resolution", "1"], "'sbm' takes"),
        ([*LOUVAIN, "--device", "tpu"], "--device"),
        ([*LOUVAIN, "--device", "cpu", "--engine", "cugraph"], "only on a GPU"),
        ([*LOUVAIN, "--format", "csv"], "-o DIR"),
        (["louvain", "edges.csv", "--vertices", "absent.txt"], "absent.txt"),
        (["louvain", "absent.csv"], "absent.csv"),
        (["louvain", "absent.csv", "-o", __file__], "Not a directory"),
    ],
)
def test_bad_input_is_one_line_and_exit_2(arguments, cause, run):
    status, out, err = run(*arguments)
    assert (status, out) == (2, "")
    assert cause in err
    assert err.removesuffix("\n").isprintable()


@pytest.mark.parametrize(
    ("error", "expected", "message"),
    [(KeyboardInterrupt, 130, ""), (MemoryError, 2, "out of memory")],
)
def test_work_that_is_cut_short_writes_nothing(error, expected, message, run, monkeypatch):
    monkeypatch.setattr(modularity, "louvain", failing_with(error))
    status, out, err = run(*LOUVAIN, "-o", "out")
    assert (status, out) == (expected, "")
    assert message in err
    assert not list(Path().iterdir())


def test_a_closed_pipe_is_quiet_and_loses_no_result(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "gpucommunity", *LOUVAIN, "-o", tmp_path]
    buffered = os.environ | {"PYTHONUNBUFFERED": ""}
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, env=buffered)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")
    assert len(load_folder(tmp_path).tables["vertices"]) == 34


def test_no_arguments_list_the_commands(run):
    status, out, _ = run()
    assert status == 0
    assert "louvain" in out
    assert "..." not in out.partition("Commands:")[2]


def in_a_new_process(preamble, *arguments):
    program = f"import sys\n{preamble}\nfrom gpucommunity.cli import main\nsys.exit(main())"
    done = subprocess.run(
        [sys.executable, "-c", program, *arguments], capture_output=True, text=True
    )
    return done.returncode, done.stdout, done.stderr


@pytest.mark.parametrize(
    ("option", "expected"),
    [
        ("--help", "Tag the new vertices"),
        ("--version", f"gpucommunity {version('gpucommunity')}\n"),
    ],
)
def test_help_and_version_need_no_array_library(option, expected):
    status, out, err = in_a_new_process("sys.modules['numpy'] = None", option)
    assert (status, err) == (0, "")
    assert expected in out


INTERRUPTED_IMPORT = """
import signal

class Finder:
    def find_spec(name, *_):
        if name == {!r}:
            try:
                signal.raise_signal(signal.SIGINT)
            except KeyboardInterrupt:
                {}

signal.signal(signal.SIGINT, signal.default_int_handler)
sys.meta_path.insert(0, Finder)
"""


@pytest.mark.parametrize(
    ("library", "reaction"),
    [("typer", "raise"), ("numpy", "raise ImportError"), ("networkx", "raise")],
)
def test_ctrl_c_during_an_import_is_quiet(library, reaction):
    assert in_a_new_process(INTERRUPTED_IMPORT.format(library, reaction), *LOUVAIN) == (130, "", "")


def test_info_checks_each_device(run, device):
    status, out, _ = run("info", "--json")
    found = {(c["device"], c["engine"]): c["status"] for c in json.loads(out)["checks"]}
    assert (status, found[device.name, "native"]) == (0, "ok")
    assert "failed" not in found.values()


@pytest.mark.parametrize(
    ("louvain", "verdict"),
    [
        (failing_with(gpucommunity.UnavailableError("no compiler")), "absent (no compiler"),
        (failing_with(RuntimeError("bad driver")), "failed (RuntimeError: bad driver"),
        (lambda graph, **_: gpucommunity.louvain(graph, resolution=0), "failed (two linked"),
    ],
)
def test_info_exits_0_with_no_working_engine(louvain, verdict, run, monkeypatch):
    monkeypatch.setattr(_info, "louvain", louvain)
    status, out, _ = run("info")
    assert status == 0
    assert verdict in out
    assert " ok " not in out
