"""What a saved folder holds, and what saving and loading refuse."""

import csv
import fcntl
import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from gpucommunity import InputError, load
from gpucommunity.backend import PANDAS
from gpucommunity.storage import check_destination, load_folder, save_folder


def save(path, run=0, names=("vertices",), **options):
    tables = {name: pd.DataFrame({"run": [run] * 3}) for name in names}
    save_folder(path, "louvain", tables, {"run": run}, **options)


def contents(folder):
    return {str(p.relative_to(folder)): p.is_file() and p.read_bytes() for p in folder.rglob("*")}


def edit_summary(folder, **changes):
    file = folder / "summary.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | changes))


@pytest.mark.parametrize(
    "ids",
    [
        pd.Series(["007", "7", "NA", "null", "é", "a,b", "=1"]),
        pd.Series([2**53, 2**53 + 1, -(2**63)]),
        pd.Series([0, 2**64 - 1], dtype="uint64"),
        pd.Series([], dtype="int32"),
    ],
)
def test_ids_come_back_unchanged(ids, device, tmp_path):
    table = device.frames.table({"vertex": ids})
    save_folder(tmp_path / "a/b", "detect", {"vertices": table}, {}, csv=True)
    saved = load_folder(tmp_path / "a/b", "detect")
    pd.testing.assert_frame_equal(saved.tables["vertices"], PANDAS.table({"vertex": ids}))
    assert pd.read_parquet(tmp_path / "a/b/vertices.parquet").vertex.tolist() == ids.tolist()


def test_summary_is_strict_json(tmp_path):
    summary = {"k": {np.int32(2): np.float32(0.5)}, "rhat": np.array([1, np.nan]), "top": np.inf}
    save_folder(tmp_path, "blocks", {}, summary)
    assert load_folder(tmp_path).summary == {"k": {"2": 0.5}, "rhat": [1, None], "top": None}


@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_csv_copies_hold_no_formula(dtype, tmp_path):
    risky, safe = ["=A1", "+1", "-x", "@a", "\tb", " =c", "\uff1dd"], ["007", 'a,"b"\n=c']
    table = pd.DataFrame({"=id": pd.Series(risky + safe, dtype=dtype), "n": -1})
    save_folder(tmp_path, "louvain", {"vertices": table}, {}, csv=True)
    with (tmp_path / "vertices.csv").open(newline="", encoding="utf-8") as file:
        header, *rows = csv.reader(file)
    assert header == ["'=id", "n"]
    assert rows == [[text, "-1"] for text in [f"'{text}" for text in risky] + safe]


@pytest.mark.parametrize("users_files", [False, True])
def test_a_save_replaces_our_files_and_no_others(users_files, tmp_path):
    out = tmp_path / "out"
    save(out, 1, ["vertices", "stale"], csv=True)
    out.chmod(0o750)
    if users_files:
        (out / "plots").mkdir()
        for name in ["edges.parquet", "stale.csv", "plots/vertices.parquet"]:
            (out / name).write_text("mine")
    theirs = {name: text for name, text in contents(out).items() if text in (False, b"mine")}
    save(out, 2)
    assert contents(out).keys() == {"vertices.parquet", "summary.json", *theirs}
    assert theirs.items() <= contents(out).items()
    assert load_folder(out).summary == {"run": 2}
    assert out.stat().st_mode & 0o777 == 0o750
    assert list(tmp_path.iterdir()) == [out]


def test_links_and_the_current_folder_stay_usable(tmp_path, monkeypatch):
    (link := tmp_path / "link").symlink_to("real")
    for run in (1, 2):
        save(link, run)
    assert link.is_symlink()
    assert load_folder(tmp_path / "real").summary == {"run": 2}
    monkeypatch.chdir(link)
    save(".", 3)
    assert pd.read_parquet("vertices.parquet").run[0] == 3


def foreign_file(out):
    out.mkdir()
    (out / "thesis.txt").write_text("mine")


def foreign_summary(out):
    out.mkdir()
    (out / "summary.json").write_text('{"format_version": 1}')


def users_csv(out):
    save(out)
    (out / "vertices.csv").write_text("mine")


def edited_csv(out):
    save(out, csv=True)
    (out / "vertices.csv").write_text("mine")


def newer(out):
    save(out)
    edit_summary(out, format_version=4)


@pytest.mark.parametrize(
    "prepare",
    [foreign_file, foreign_summary, users_csv, edited_csv, newer, Path.touch, "loop"],
)
def test_a_destination_that_would_lose_something_is_refused(prepare, tmp_path):
    out = tmp_path / "out"
    out.symlink_to(out) if prepare == "loop" else prepare(out)
    before = contents(tmp_path)
    with pytest.raises(InputError, match="out'"):
        check_destination(out, ["vertices"], csv=True)
    with pytest.raises(InputError, match="out'"):
        save(out, csv=True)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("path", ["", "a\0b", "x" * 300, "file/out", "dangling/../file", None])
def test_an_unusable_path_is_refused_before_the_work(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("file").touch()
    with pytest.raises(InputError, match="folder"):
        check_destination(path)


def test_checking_writes_nothing_and_protects_the_input(tmp_path):
    check_destination(tmp_path / "a/b")
    assert not contents(tmp_path)
    save(tmp_path, names=["edges"])
    check_destination(tmp_path, inputs=[tmp_path / "other.parquet"])
    with pytest.raises(InputError, match="replace the input"):
        check_destination(tmp_path, inputs=[tmp_path / "edges.parquet"])


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda out: (out / "vertices.parquet").unlink(), "vertices.parquet is missing"),
        (lambda out: os.truncate(out / "vertices.parquet", 50), "vertices.parquet has changed"),
        (lambda out: os.truncate(out / "summary.json", 50), "not valid JSON"),
        (lambda out: (out / "summary.json").unlink(), "has no summary.json"),
        (lambda out: edit_summary(out, format_version=4), "version 4.*upgrade"),
        (lambda out: edit_summary(out, files={"../a.parquet": ""}), "damaged"),
        (lambda out: save_folder(out, "noise", {}, {}), "result of 'noise'"),
        (lambda out: out.rename(out.with_name("gone")), "No such file"),
    ],
)
def test_a_damaged_or_newer_folder_is_refused_by_name(damage, message, tmp_path):
    save(out := tmp_path / "out")
    damage(out)
    with pytest.raises(InputError, match=f"out'.*{message}"):
        load_folder(out, "louvain")


@pytest.mark.parametrize("value", [None, 1, 0.5, "x", [], {}, "absent"])
def test_any_edit_of_the_summary_is_damage(value, tmp_path):
    save(tmp_path)
    file = tmp_path / "summary.json"
    whole = json.loads(file.read_text())
    for key in [*whole, "added"]:
        edited = {name: v for name, v in (whole | {key: value}).items() if v != "absent"}
        file.write_text(json.dumps(edited, sort_keys=True))
        if edited == whole:
            assert load_folder(tmp_path).version == 3
        else:
            with pytest.raises(InputError, match="damaged"):
                load_folder(tmp_path)


def test_a_reader_of_the_first_format_turns_its_failures_into_damage():
    saved = load_folder(Path(__file__).parents[1] / "saved/format-1")
    assert saved.version == 1
    for use in (lambda s: s["absent"]), (lambda s: s["verdict"] + 1):
        with pytest.raises(InputError, match="format-1' is damaged"), saved.trusting():
            use(saved.summary)


@pytest.mark.parametrize(
    "change",
    [{"model": None}, {"model": {"rate_between": 1}}, {"next_partition": "2"}, {"input": {}}],
)
def test_the_first_formats_late_values_are_checked_on_loading(change, tmp_path):
    out = shutil.copytree(Path(__file__).parents[1] / "saved/format-1", tmp_path / "out")
    edit_summary(out, **change)
    with pytest.raises(InputError, match="damaged"):
        load_folder(out)


@pytest.mark.parametrize("kind", ["detect", "track"])
def test_another_kind_of_result_does_not_end_a_chain(kind, tmp_path):
    for _ in range(2):
        save_folder(tmp_path, kind, {}, {})
    for end_it in save, lambda path: check_destination(path, kind="louvain"):
        with pytest.raises(InputError, match=f"result of '{kind}'"):
            end_it(tmp_path)
    assert load_folder(tmp_path).kind == kind


@pytest.mark.parametrize(
    ("read", "inside", "outside"),
    [
        ("log", "log/a/out", "log-out"),
        ("log/day=*", "log/day=2/out", "log/out"),
        ("log/**/*.parquet", "log/a/out", "out"),
        ("*/*.parquet", "out", "a/out"),
    ],
)
def test_an_output_inside_the_input_is_refused(read, inside, outside, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    check_destination(outside, ["vertices"], inputs=[read])
    with pytest.raises(InputError, match="inside the input"):
        check_destination(inside, ["vertices"], inputs=[read])


def test_the_locks_of_a_job_hold_nothing_up(tmp_path):
    save(out := tmp_path / "out")
    held = [os.open(folder, os.O_RDONLY) for folder in (tmp_path, out)]
    for descriptor in held:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
    with ThreadPoolExecutor(1) as thread:
        job = thread.submit(lambda: (check_destination(out), save(out, 1), load_folder(out)))
        try:
            assert job.result(timeout=30)[-1].summary == {"run": 1}
        finally:
            for descriptor in held:
                os.close(descriptor)


def test_rival_saves_and_loads_never_mix(tmp_path):
    def save_and_load(run):
        save(tmp_path / "out", run, ["a", "b"])
        saved = load_folder(tmp_path / "out")
        return {saved.summary["run"], *saved.tables["a"].run, *saved.tables["b"].run}

    with ThreadPoolExecutor(4) as threads:
        assert all(len(runs) == 1 for runs in threads.map(save_and_load, range(16)))


def test_a_folder_of_the_first_format_still_loads():
    """Never regenerate this folder: it stands for those that users have kept."""
    result = load(Path(__file__).parents[1] / "saved/format-1")
    communities = result.vertices.groupby("partition").vertex.agg(sorted)
    assert sorted(communities) == [["007", "7", "NA"], ["a", "b", "é"]]
    assert "2 communities of 6 vertices" in repr(result)
