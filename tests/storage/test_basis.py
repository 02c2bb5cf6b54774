"""No save undoes another job's."""

import pickle

import pandas as pd
import pytest
from known import TRIANGLES

from gpucommunity import InputError, detect, load, louvain
from gpucommunity.cli import main
from gpucommunity.storage import Basis, load_folder, save_folder


def save(folder, run, basis, kind="track", overwrite=False, **summary):
    tables = {"runs": pd.DataFrame({"run": [run]})}
    save_folder(folder, kind, tables, summary, basis=basis, overwrite=overwrite)


def run_in(folder):
    return load_folder(folder).tables["runs"].run[0]


@pytest.mark.parametrize("kind", ["track", "detect"])
def test_the_second_of_two_jobs_is_refused(kind, tmp_path):
    save(tmp_path, 0, Basis(), kind)
    start = load_folder(tmp_path).basis
    first, second = start.continued(), pickle.loads(pickle.dumps(start.continued()))
    save(tmp_path, 1, first, kind)

    for stale in second, start:
        with pytest.raises(InputError, match="has changed since it was loaded"):
            save(tmp_path, 2, stale, kind)

    assert run_in(tmp_path) == 1
    assert {file.name for file in tmp_path.iterdir()} == {"runs.parquet", "summary.json"}
    save(tmp_path, 1, second, kind)  # a retry loses nothing
    save(tmp_path, 2, start, kind, overwrite=True)
    assert run_in(tmp_path) == 2


def test_two_first_days_do_not_both_save(tmp_path):
    first, second = Basis.of(tmp_path), Basis.of(tmp_path)
    save(tmp_path, 1, first, "detect")
    with pytest.raises(InputError, match="has changed"):
        save(tmp_path, 2, second, "detect")


def test_a_chain_in_memory_goes_on_saving(tmp_path):
    basis = Basis()
    for run in range(0, 6, 2):
        earlier, basis = basis, basis.continued()
        save(tmp_path, run, earlier)
        save(tmp_path, run + 1, basis)
    assert run_in(tmp_path) == 5


@pytest.mark.parametrize(("kind", "summary"), [("track", {}), ("detect", {"previous": {"a": 1}})])
def test_a_fresh_run_does_not_replace_a_history_unasked(kind, summary, tmp_path):
    save(tmp_path, 0, Basis(), kind, **summary)

    with pytest.raises(InputError, match=r"does not continue.*--previous.*--overwrite"):
        save(tmp_path, 1, Basis(), kind)

    save(tmp_path, 1, Basis(), kind, overwrite=True)
    assert run_in(tmp_path) == 1


def test_single_results_replace_each_other_unless_one_was_loaded(tmp_path):
    first, second = louvain([(0, 1)]), louvain([(0, 2)])
    for result in first, second, first:
        result.save(tmp_path)
    loaded = load(tmp_path)
    second.save(tmp_path)

    with pytest.raises(InputError, match="has changed"):
        loaded.save(tmp_path)
    loaded.save(tmp_path, overwrite=True)
    assert load(tmp_path).vertices.vertex.tolist() == [0, 1]


def test_two_daily_jobs_do_not_both_save(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    detect(TRIANGLES).save("out")
    first, second = (detect([*TRIANGLES, (0, new)], previous="out") for new in (8, 9))
    first.save("out")

    with pytest.raises(InputError, match="has changed since it was loaded"):
        second.save("out")

    forgetful = ["detect", "edges.csv", "-o", "out"]
    (tmp_path / "edges.csv").write_text("1,2\n2,3\n")
    assert main(forgetful) == 2
    assert "--previous" in capsys.readouterr().err
    assert 8 in load("out").vertices.vertex.tolist()
    assert main([*forgetful, "--overwrite"]) == 0
