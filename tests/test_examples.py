"""The examples of the README and the manual run as they stand, a page at a time."""

import re
import runpy
import shlex
from functools import cache
from pathlib import Path

import pandas as pd
import pytest
from markdown_it import MarkdownIt
from matplotlib import pyplot

from gpucommunity import datasets
from gpucommunity.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# A command that names a Dask scheduler needs the reader's own cluster.
COMMAND = re.compile(r"(?m)^(?:\$ )?(?:\S*/)?(gpucommunity (?!.*--scheduler)[a-z].+|mkdir .+)")


@cache
def examples(page):
    """Return the page's Python as one script, and the arguments of each of its commands."""
    script, commands = "", []
    for block in MarkdownIt().parse(page.read_text(encoding="utf-8")):
        if block.info == "python":
            # Blank lines keep a traceback's line numbers those of the page.
            script += "\n" * (block.map[0] + 1 - script.count("\n")) + block.content
        elif block.type in ("fence", "code_block"):
            commands += COMMAND.findall(block.content.replace("\\\n", ""))
    return script, [shlex.split(command, comments=True) for command in commands]


@pytest.fixture
def folder(tmp_path):
    """A folder with the files that the examples name."""
    log, truth = datasets.messages(300)
    chat = log.set_axis(["Inviter", "Invitee", "MsgCount", "day"], axis="columns")
    for day, name in enumerate(["day1.csv", "day2.csv", "last_hour.csv"], start=1):
        chat[chat.day == day].drop(columns="day").to_csv(tmp_path / name, index=False)
    times = pd.Timestamp("2024-05-05") + pd.to_timedelta(chat.pop("day"), "D")
    chat.assign(sent=times).to_csv(tmp_path / "log.csv", index=False)
    accounts = truth[["vertex"]].assign(name=truth.vertex.str.title(), bad=truth.kind == "ring")
    accounts.assign(branch=truth.group % 3).to_csv(tmp_path / "accounts.csv", index=False)
    edges = datasets.example("karate").edges
    edges.to_csv(tmp_path / "edges.csv", index=False)
    edges.to_parquet(tmp_path / "edges.parquet")
    edges.rename(columns={"weight": "calls"}).to_csv(tmp_path / "calls.csv", index=False)
    return tmp_path


def as_parameter(page):
    starts_servers = "LocalCluster" in examples(page)[0]
    return pytest.param(page, id=page.name, marks=[pytest.mark.integration] * starts_servers)


@pytest.mark.parametrize("page", [as_parameter(page) for page in PAGES if any(examples(page))])
def test_the_examples_run(page, folder, monkeypatch):
    script, commands = examples(page)
    (folder / "page.py").write_text(script, encoding="utf-8")
    monkeypatch.chdir(folder)
    pyplot.switch_backend("agg")

    found = runpy.run_path(str(folder / "page.py"), run_name="__main__")
    pyplot.close("all")

    for program, *arguments in commands:
        if program == "mkdir":
            Path(arguments[-1]).mkdir(exist_ok=True)
        else:
            assert main(arguments) == 0, shlex.join(arguments)
    if page.name == "tutorial.md":
        assert set(found["suspects"]) == set(found["ring"])
        assert found["story"].event.tolist() == ["ended", "returned"]
        assert found["why"].summary["vertex"] == commands[-1][-1]


def test_the_readme_shows_what_its_example_prints(capsys):
    blocks = MarkdownIt().parse(PAGES[0].read_text(encoding="utf-8"))
    script, shown = (
        next(b.content for b in blocks if b.info == kind) for kind in ("python", "text")
    )

    exec(script, {})

    printed = capsys.readouterr().out.splitlines()
    assert [line for line in shown.splitlines() if line not in printed] == ["..."]


def test_examples_are_found_in_every_kind_of_block(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "gpucommunity is prose\n\n```python\na = 1\n```\n\n    gpucommunity info\n\n"
        "```console\n$ gpucommunity detect \\\n  'a b.csv'  # why\noutput\n```\n"
        "```sh\ngpucommunity detect a.csv --scheduler ADDRESS\n```\n"
    )

    script, commands = examples(page)

    assert script == "\n\n\na = 1\n"
    assert commands == [["gpucommunity", "info"], ["gpucommunity", "detect", "a b.csv"]]
