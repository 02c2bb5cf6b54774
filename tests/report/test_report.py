"""`--report`: what the page says, how it is saved, and how it looks in a browser."""

import html
import json
import os
import re
import shutil
import subprocess

import pandas as pd
import pytest

from gpucommunity import load, report
from gpucommunity.cli import main

IDS = ["<b>x</b>", "$a_{$", "=1+1", "a&amp;b", "{{ 7 }}", "w" * 300, "\x1b[31m", "\u6771\u4eac"]
COMMANDS = {
    "detect": [],
    "track": ["--time", "at", "--window", "1D"],
    "blocks": ["--n-samples", "40"],
    "noise": ["--samples", "40", "--rewire"],
}
FILE = "it's <i>my $HOME\t.csv"
BROWSER = next(filter(None, map(shutil.which, ["chromium", "google-chrome"])), None)

MEASURE = """<script>onload = () => document.body.textContent = JSON.stringify(
  [...document.querySelectorAll("iframe")].map(({contentDocument: page}) => ({
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    pictures: [...page.images].map(image => image.naturalWidth && image.clientWidth),
    strays: page.querySelectorAll("b, i, script, link, a").length,
    text: page.body.innerText,
  })))</script>"""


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
    assert f"<h1>{load(folder).describe()[0]}</h1>" in page
    assert "><b>x</b>, $a_{$, =1+1, a&amp;b<" in page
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


def test_the_tables_rank_members_and_doubts():
    vertices = pd.DataFrame(
        {"vertex": [*"abcde"], "partition": [7, 3, 7, 7, 3], "confidence": [1, 0.5, 0.25, 1, 1]}
    ).assign(runner_up=-1)
    groups = report.largest_groups(vertices, vertices.index.to_numpy() % 3).table
    assert groups.to_numpy().tolist() == [[7, 3, "c, a, d", 0.75], [3, 2, "b, e", 0.75]]
    assert report.least_certain(vertices).table.vertex.tolist() == ["c", "b"]


@pytest.mark.heavy
@pytest.mark.rapids
@pytest.mark.parametrize("name", COMMANDS)
def test_a_report_of_tables_on_the_gpu(runs, name, tmp_path):
    arguments = [*runs[name][0], "--device", "gpu", "-o", str(tmp_path)]
    assert main(arguments) == 0
    assert "&lt;b&gt;x&lt;/b&gt;" in read(tmp_path)


@pytest.mark.skipif(BROWSER is None, reason="Chromium is not installed")
def test_the_pages_fit_a_desktop_and_a_phone_and_ids_stay_text(runs, tmp_path):
    views = [(folder, width) for _, folder in runs.values() for width in (1280, 360)]
    frames = [
        f'<iframe width="{width}" srcdoc="{html.escape(read(folder))}"></iframe>'
        for folder, width in views
    ]
    harness = tmp_path / "harness.html"
    harness.write_text(f'<meta charset="utf-8">{MEASURE}{"".join(frames)}', "utf-8")
    flags = [
        *("--headless", "--disable-gpu", "--no-first-run", "--disable-background-networking"),
        *("--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND"),
        f"--user-data-dir={tmp_path / 'profile'}",
        *["--no-sandbox"] * (os.geteuid() == 0),
    ]
    dom = subprocess.check_output([BROWSER, *flags, "--dump-dom", harness.as_uri()], timeout=120)
    measured = json.loads(html.unescape(re.search("<body>(.*)</body>", dom.decode(), re.S)[1]))
    for (_, width), page in zip(views, measured, strict=True):
        assert (page["overflow"], page["strays"]) == (0, 0)
        assert len(page["pictures"]) >= 2
        assert all(300 <= shown <= width for shown in page["pictures"])
        assert all(name in page["text"] for name in [*IDS[:5], r"\x1b[31m", IDS[7]])


def test_a_ring_comes_before_the_cores_that_are_communities_already_listed():
    vertices = pd.DataFrame({"vertex": range(20), "core": [0] * 12 + [1] * 5 + [2] * 3})
    cores = pd.DataFrame({"core": [0, 1, 2], "size": [12, 5, 3], "cohesion": [1, 0.5, 1]})
    members = report.Members(vertices, vertices.vertex.to_numpy(), pd.Series([None] * 19 + ["Bo"]))
    communities = pd.DataFrame({"partition": [4], "size": [20]})
    table = report.tightest_cores(
        members, cores.assign(partition=4, separation=0), communities
    ).table
    assert table.core.tolist() == [2, 1, 0]
    assert table["leading members"].iloc[0] == "Bo (19), 18, 17"
