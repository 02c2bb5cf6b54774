"""The commands of a daily job: `track`, `--previous`, `--repeat`, and those that use a result."""

import html
import json
import re
import shlex
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from gpucommunity import InputError, datasets, load
from gpucommunity.cli import main
from gpucommunity.storage import load_folder


@pytest.fixture
def run(tmp_path, monkeypatch, capsys, no_charts):
    """Run a command beside three days of a log, on the last of which two cliques merge."""
    monkeypatch.chdir(tmp_path)
    edges = datasets.ring_of_cliques(6, 6).edges.set_axis(["payer", "payee"], axis=1)
    joined = pd.DataFrame([(a, b) for a in range(6) for b in range(6, 12)], columns=edges.columns)
    for day, rows in enumerate([edges, edges[1:], pd.concat([edges, joined])], start=1):
        rows.assign(at=f"2024-05-0{day}T10:00").to_csv(f"{day}.csv", index=False)
    names = [f"<i>Ann {n}" for n in range(36)]
    accounts = pd.DataFrame(
        {"account": range(36), "name": names, "bad": [n >= 31 for n in range(36)]}
    )
    accounts.to_csv("accounts.csv", index=False)
    Path("out").mkdir()

    def run(command, status=0):
        assert main(shlex.split(command)) == status
        printed = capsys.readouterr()
        return printed.err if status else printed.out

    return run


def how_to_repeat(folder):
    page = Path(folder, "report.html").read_text()
    return html.unescape(re.search("<code>gpucommunity (.*)</code>", page)[1])


@pytest.mark.parametrize("command", ["detect", "track --time at --window 1D"])
def test_one_command_serves_every_day_and_its_report_repeats_it(
    run, command, tmp_path, monkeypatch
):
    daily = command + " {}.csv --source payer --destination payee --previous {} -o out --report"
    assert "does not exist; check the path or" in run(daily.format(1, "otu"), 2)
    for day in 1, 3:
        monkeypatch.chdir(tmp_path)
        assert ("numbers start here" in run(daily.format(day, "out"))) == (day == 1)
        before, again = load("out"), how_to_repeat("out")
        assert "--device cpu" in again
        monkeypatch.chdir(tmp_path.parent)
        for _ in range(2):
            run(again)
        for name, table in load(tmp_path / "out").tables.items():
            assert_frame_equal(table, before.tables[name])
    assert len(before.events.query("event != 'continued'")) > 0


def test_an_old_command_cannot_rewind_the_chain(run):
    daily = "detect {}.csv --source payer --destination payee --previous out -o out --report"
    run(daily.format(1))
    again = how_to_repeat("out")
    run(daily.format(2))
    assert "now holds the result of another graph" in run(again, 2)
    assert "--repeat needs a folder" in run("detect 1.csv --repeat", 2)


def test_the_page_keeps_no_secret_of_a_url(run):
    import fsspec

    with fsspec.open("memory://me:hunter2@host/1.csv", "w") as file:
        file.write(Path("1.csv").read_text())
    run("detect memory://me:hunter2@host/1.csv --source payer --destination payee -o out --report")
    assert "memory://host/1.csv" in how_to_repeat("out")
    page = Path("out/report.html").read_text()
    assert "hunter2" not in page
    assert "put them back" in page


@pytest.mark.parametrize(
    ("command", "file"), [("detect", "1.csv"), ("track --time at --window 1D", "")]
)
def test_a_saved_result_is_ranked_explained_and_exported(run, command, file):
    reading = "1.csv --source payer --destination payee"
    printed = run(f"{command} {reading} -o out --attributes accounts.csv --report")
    assert "community 5, bad: 5 of 6" in printed
    page = Path("out/report.html").read_text()
    assert all(text in page for text in ["The cores", "bad: 5 of 6", "&lt;i&gt;Ann 31 (31)"])

    assert "community 5, bad: 5 of 6" in run("profile out accounts.csv -o ranked")
    ranked, own = (load_folder(name).tables["profile"] for name in ("ranked", "out"))
    assert_frame_equal(ranked[["partition", "lift"]], own[["partition", "lift"]])
    assert "5 of its 6 links go there" in run(f"explain out 31 {file}")
    assert json.loads(run(f"explain out 31 {file} --json"))["communities"][0]["links"] == 5
    run(f"export out {file} -o ring.graphml --community 5")
    assert {*nx.read_graphml("ring.graphml")} == {*map(str, range(30, 36))}
    assert "inside the input" in run("export out ring.graphml -o ./ring.graphml", 2)
    assert "Tagged 0 of 0" in run("predict out 2.csv")


def test_attributes_that_name_nobody_do_not_fail_the_job(run):
    Path("nobody.csv").write_text("vertex,bad\nx,1\n")
    assert "No row of the attributes" in run(
        "detect --example karate --attributes nobody.csv -o out --report"
    )
    assert "no vertex has a row" in run("profile out nobody.csv", 2)


def test_an_export_cannot_become_the_next_input(run):
    Path("days").mkdir()
    Path("1.csv").rename("days/1.csv")
    run("detect days --source payer --destination payee -o out")
    assert "inside the input" in run("export out days -o days/all.graphml", 2)
    run("export out 'days/*.csv' -o days/all.graphml")
    with pytest.raises(InputError, match="inside the input"):
        load("out").export("days/all.graphml", "days/all.graphml")


def test_what_a_profile_did_not_test_is_said(run):
    rows = "".join(f"{n},{n % 2},case {n}\n" for n in range(30, 36))
    Path("bad.csv").write_text(f"vertex,closed,note\n{rows}")
    Path("ids.csv").write_text("30\n31\n32\n33\n34\n")
    command = "detect 1.csv --source payer --destination payee --attributes"
    printed = run(f"{command} bad.csv")
    assert "no value repeats: 'note'" in printed
    assert "The other 30 vertices are left out" in printed
    facts = json.loads(run(f"{command} ids.csv --json"))["profile"]
    assert (facts["n_left_out"], facts["untested"]) == (0, [])
    assert [(row["partition"], row["count"]) for row in facts["findings"]] == [(5, 5)]
    # Before the graph is read.
    assert "'clsed'" in run("detect absent.csv --attributes bad.csv --category clsed", 2)


def test_a_job_is_repaired_and_never_fails_in_silence(run):
    first = "track {}.csv --time at --window 1D --source payer --destination payee -o {}"
    daily = first.format("{}", "out") + " --previous out"
    run(daily.format(1))
    run(daily.format(3))
    assert "rewind the history to 2024-05-02" in run(daily.format(2), 2)
    assert "would leave no row" in run(daily.format(2) + " --late drop", 2)
    assert "--previous" in run(first.format(2, "out"), 2)

    assert "Rewound: pass the rows from 2024-05-02" in run("rewind out 2024-05-02")
    assert "a rewound history" in run("explain out 31", 2)
    for day in 1, 2, 3:
        run(daily.format(day))
    run(first.format("[123]", "whole"))
    for name, table in load("whole").tables.items():
        assert_frame_equal(load("out").tables[name], table)
    assert {path.stem for path in Path("out").iterdir()} == {
        *load("out").tables,
        "state",
        "summary",
    }
    run(first.format(2, "out") + " --overwrite")


def test_a_finding_that_recurs_is_printed_once(run):
    Path("ids.csv").write_text("31\n32\n33\n34\n35\n")
    command = "track [123].csv --time at --window 1D --source payer --destination payee"
    assert run(f"{command} --attributes ids.csv").count(": community ") == 1


def test_attributes_are_sought_in_every_window(run):
    pd.read_csv("2.csv").query("payer < 30 and payee < 30").to_csv("2.csv", index=False)
    Path("ids.csv").write_text("31\n32\n33\n34\n35\n")
    command = "track [12].csv --time at --window 1D --source payer --destination payee"
    assert "2024-05-01: community 5" in run(f"{command} --attributes ids.csv -o out --report")
    Path("ids.csv").write_text("id,account\n" + "".join(f"x{n},{n}\n" for n in range(31, 36)))
    assert "5 of 5 rows" in run(f"{command} --attributes ids.csv --vertex account")
    Path("ids.csv").write_text("31\n32\n33\n34\n35\n")
    facts = json.loads(run("profile out ids.csv --json"))
    assert [row["window"] for row in facts["findings"]] == ["2024-05-01T00:00:00"]


def test_a_folder_of_detect_is_no_history_and_has_no_edges(run):
    run("detect --example karate -o out")
    assert "also give the FILE that it read" in run("explain out 0", 2)
    assert "holds a result of 'detect'" in (refusal := run("rewind out 1", 2))
    assert "another folder" not in refusal
