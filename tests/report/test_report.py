"""`--report`: what each command's page says without its script, and how it is saved."""

import base64
import gzip
import html
import json
import re
import shutil
import subprocess

import networkx
import pandas as pd
import pytest

from gpucommunity import datasets, load, report
from gpucommunity.cli import main

IDS = ["<b>x</b>", "$a_{$", "=1+1", "a&amp;b", "{{ 7 }}", "w" * 300, "\x1b[31m", "\u6771\u4eac"]
COMMANDS = {
    "detect": [],
    "track": ["--time", "at", "--window", "1D"],
    "blocks": ["--n-samples", "40"],
    "noise": ["--samples", "40", "--rewire"],
}
FILE = "it's <i>my $HOME\t.csv"


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """Each command's arguments and folder, on two cliques of awkward IDs."""
    folder = tmp_path_factory.mktemp("reports")
    pairs = [(a, b) for a in range(8) for b in range(a) if a // 4 == b // 4 or (a, b) == (4, 0)]
    rows = [(IDS[a], IDS[b], "", "2024-01-31") for a, b in pairs]
    columns = ["source", "target", "<i>", "at"]
    pd.DataFrame(rows, columns=columns).to_csv(folder / FILE, index=False)
    found = {}
    for name, options in COMMANDS.items():
        output = ["-o", str(folder / name), "--format", "csv", "--report"]
        arguments = [name, str(folder / FILE), *options, *output, "--device", "cpu"]
        assert main(arguments) == 0
        found[name] = arguments, folder / name
    return found


def read(folder):
    return (folder / "report.html").read_text("utf-8")


def test_the_page_says_what_was_found_and_done(runs):
    folder = runs["detect"][1]
    page = html.unescape(read(folder))
    assert f">{load(folder).describe()[0]}</h1>" in page
    assert all(f"{name}, " in page or f", {name}" in page for name in IDS[:5])
    assert "columns not used: '<i>'" in page


@pytest.mark.parametrize("name", COMMANDS)
def test_ids_are_unchanged_in_parquet_and_inert_in_csv(runs, name):
    folder = runs[name][1]
    assert set(pd.read_parquet(folder / "vertices.parquet").vertex) == set(IDS)
    assert "'=1+1" in set(pd.read_csv(folder / "vertices.csv").vertex)


@pytest.mark.parametrize("name", COMMANDS)
def test_a_shell_reads_the_command_back_word_for_word(runs, name):
    arguments, folder = runs[name]
    command = html.unescape(re.search("<code>(.*)</code>", read(folder))[1])
    words = subprocess.check_output(["bash", "-c", f"printf '%s\\0' {command}"], text=True)
    assert sorted(words.split("\0")[:-1]) == sorted(["gpucommunity", *arguments])


def test_the_page_goes_with_its_result_and_an_edited_one_is_kept(runs, tmp_path, capsys):
    edited, stale = (shutil.copytree(runs["detect"][1], tmp_path / name) for name in "ab")
    again = ["detect", "--example", "karate", "--resolution", "1", "-o"]
    assert main([*again, str(stale)]) == 0
    assert not (stale / "report.html").exists()
    (edited / "report.html").write_text("mine")
    assert main([*again, str(edited), "--report"]) == 2
    assert "'report.html'" in capsys.readouterr().err
    assert (read(edited), len(load(edited).vertices)) == ("mine", len(IDS))


def test_a_report_needs_a_folder(capsys):
    assert main(["detect", "--example", "karate", "--report"]) == 2
    assert "--report has nowhere to write; add -o DIR" in capsys.readouterr().err


@pytest.mark.rapids
@pytest.mark.parametrize(
    "name",
    [
        "detect",
        "track",
        *(pytest.param(name, marks=pytest.mark.heavy) for name in ("blocks", "noise")),
    ],
)
def test_a_report_of_tables_on_the_gpu(runs, name, tmp_path):
    arguments = [*runs[name][0], "--device", "gpu", "-o", str(tmp_path)]
    assert main(arguments) == 0
    assert "&lt;b&gt;x&lt;/b&gt;" in read(tmp_path)


def packed(folder):
    """Return the data that the page's script is given."""
    text = re.search('<script id="data".*?>(.*?)<', read(folder))[1]
    return json.loads(gzip.decompress(base64.b64decode(text)))


@pytest.mark.parametrize("command", ["detect", "blocks --n-samples 20", "noise --samples 20"])
def test_the_links_join_the_right_vertices_in_the_callers_order(command, tmp_path, no_charts):
    assert main([*command.split(), "--example", "florentine", "-o", str(tmp_path), "--report"]) == 0
    ids, edges = packed(tmp_path)["vertices"]["vertex"], packed(tmp_path)["edges"]
    ends = zip(edges["source"], edges["destination"], strict=True)
    expected = {*map(frozenset, networkx.florentine_families_graph().edges)}
    assert {frozenset([ids[a], ids[b]]) for a, b in ends} == expected


def test_every_level_is_on_the_page(tmp_path, no_charts):
    datasets.ring_of_cliques(30, 5).edges.to_csv(file := tmp_path / "ring.csv", index=False)
    assert main(["detect", str(file), "-o", str(tmp_path / "out"), "--report"]) == 0
    data, result = packed(tmp_path / "out"), load(tmp_path / "out")
    members = pd.DataFrame(data["members"]).pivot(index="row", columns="step", values="partition")
    assert (
        members.to_numpy().tolist() == result.hierarchy.drop(columns="vertex").to_numpy().tolist()
    )


@pytest.mark.parametrize("command", ["detect", "track --time at --window 1"])
def test_an_id_on_two_sides_is_two_vertices_with_their_own_attributes(command, tmp_path, no_charts):
    rows = [(a, b, at) for a in range(6) for b in range(6) for at in (1, 2) if a // 3 == b // 3]
    pd.DataFrame(rows, columns=["user", "film", "at"]).to_csv(tmp_path / "log.csv", index=False)
    (tmp_path / "users.csv").write_text("vertex,side,age\n0,user,30\n1,user,41\n")
    reading = ["--source", "user", "--destination", "film", "--bipartite"]
    reading += [str(tmp_path / "log.csv"), "--attributes", str(tmp_path / "users.csv")]
    assert main([*command.split(), *reading, "-o", str(tmp_path / "out"), "--report"]) == 0
    data = packed(tmp_path / "out")
    table = pd.DataFrame(data["vertices"]).assign(age=data["attributes"][0]["values"])
    assert (len(table), table.dropna().to_numpy().tolist()) == (
        12,
        [[0, "user", 30], [1, "user", 41]],
    )


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (pd.Series([0.1, None], dtype="float32"), [0.1, None]),
        (pd.Series([2**60 + 1, None], dtype="Int64"), [str(2**60 + 1), None]),
        (pd.Series([1.5, float("inf")]), ["1.5", "inf"]),
        (pd.Series([True, None]), [True, None]),
        (pd.Series(["a", None], dtype="category"), ["a", None]),
        (pd.Series([b"\xff", (1, 2)]), ["b'\\xff'", "(1, 2)"]),
        (pd.Series(pd.to_datetime(["2024-05-01", None])), ["2024-05-01", None]),
    ],
)
def test_an_attribute_reaches_the_script_unrounded(values, expected):
    assert json.dumps(report._data._values(values)) == json.dumps(expected)


@pytest.mark.parametrize("command", ["detect", "track --time at --window 1"])
def test_no_value_that_links_records_is_on_the_page(command, tmp_path, no_charts, capsys):
    rows = pd.RangeIndex(48)
    accounts = pd.DataFrame({"account": rows, "name": "secret" + (rows // 6).astype(str), "at": 1})
    accounts.assign(ip="secret hub").to_csv(file := tmp_path / "accounts.csv", index=False)
    reading = [str(file), "--entity", "account", "--via", "name,ip", "--max-shared", "10"]
    output = ["--attributes", str(file), "-o", str(tmp_path / "out"), "--report"]
    assert main([*command.split(), *reading, *output]) == 0
    assert "secret hub" in capsys.readouterr().out
    assert "secret" not in read(tmp_path / "out") + str(packed(tmp_path / "out"))
