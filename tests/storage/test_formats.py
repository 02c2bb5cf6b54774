"""The layout of today's format, and the folders that earlier releases wrote."""

import json
import shutil
from itertools import combinations
from pathlib import Path

import pandas as pd
import pytest

from gpucommunity import InputError, detect, load
from gpucommunity.storage import as_state, load_folder, save_folder

SAVED = Path(__file__).parents[1] / "saved"
ANSWERS = "levels second-day two-sided louvain leiden consensus blocks mode noise predict profile"
KINDS = [*ANSWERS.split(), "track", "ensemble", "pool", "sbm"]


def files_in(folder):
    return {str(file.relative_to(folder)) for file in folder.rglob("*") if file.is_file()}


def test_inner_state_is_kept_apart(tmp_path):
    table = pd.DataFrame({"run": [1]})
    save_folder(tmp_path, "test", {"a": table} | as_state({"b": table}), {}, csv=True)

    assert files_in(tmp_path) == {"a.parquet", "a.csv", "state/b.parquet", "summary.json"}
    assert [*load_folder(tmp_path).tables] == ["a", "b"]
    (tmp_path / "state/b.parquet").write_text("mine")
    with pytest.raises(InputError, match=r"'state/b\.parquet'.*would be lost"):
        save_folder(tmp_path, "test", as_state({"b": table}), {})


def test_a_result_shows_just_its_answers(tmp_path):
    (result := load(SAVED / "format-2-levels")).save(tmp_path)

    shown = {file.stem for file in tmp_path.glob("*.parquet")}
    assert shown == result.tables.keys() - {"remembered", "neighbourhoods"}


@pytest.mark.parametrize("name", KINDS)
def test_every_kind_of_format_2_opens_and_saves_over_itself(name, tmp_path):
    old = SAVED / f"format-2-{name}"
    load(folder := shutil.copytree(old, tmp_path / "out")).save(folder)

    before, after = load(old), load(folder)

    summary = json.loads((folder / "summary.json").read_text())
    assert summary["format_version"] == 3
    assert files_in(folder) == {*summary["files"], "summary.json"}
    assert (type(after), repr(after)) == (type(before), repr(before))
    for loaded in before, after:
        if not hasattr(loaded, "tables"):
            kept = pd.read_parquet(old / "labels.parquet").partition
            assert loaded.labels.ravel().tolist() == kept.tolist()
            continue
        assert "vertices" in loaded.tables
        for table in loaded.tables.keys() & {file.stem for file in old.glob("*.parquet")}:
            kept = pd.read_parquet(old / f"{table}.parquet")
            assert loaded.tables[table][[*kept]].to_csv() == kept.to_csv()


def test_a_result_of_format_2_has_its_levels_and_hands_on_its_numbers():
    cliques = [pair for names in ("abcde", "klmno", "pqrst") for pair in combinations(names, 2)]
    table = pd.DataFrame(cliques, columns=["source", "target"])

    third = detect(table, previous=SAVED / "format-2-second-day")

    assert third.labels.tolist() == [0] * 5 + [2] * 5 + [3] * 5
    assert [load(SAVED / "format-2-levels").at(level).n_communities for level in (0, 1)] == [6, 4]


def test_a_save_of_format_2_that_was_cut_short_still_counts(tmp_path):
    out = shutil.copytree(SAVED / "format-2-louvain", tmp_path / "out")
    draft = shutil.copytree(SAVED / "format-2-leiden", out / ".gpucommunity-pending")
    (draft / "vertices.parquet").replace(out / "vertices.parquet")

    assert load_folder(out).kind == "leiden"

    save_folder(out, "test", {}, {})
    assert files_in(out) == {"summary.json"}
