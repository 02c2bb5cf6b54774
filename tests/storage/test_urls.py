"""Reading, saving and loading at URLs."""

import itertools
from contextlib import suppress

import pandas as pd
import pytest
from known import TRIANGLES
from reading import edges_of

from gpucommunity import InputError, UnavailableError, detect, load, read_graph
from gpucommunity.cli import main
from gpucommunity.storage import (
    Url,
    check_destination,
    load_folder,
    place_of,
    save_folder,
    without_secrets,
)

EDGES = pd.DataFrame(TRIANGLES, columns=["source", "target"])
TABLES = {"old": ["vertices", "stale"], "new": ["vertices", "state/fresh"], "rival": ["vertices"]}

# moto's server leaves some of its own files and sockets to the garbage collector.
pytestmark = pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")


def save(url, run, **options):
    tables = {name: pd.DataFrame({"run": [run]}) for name in TABLES[run]}
    save_folder(url, "test", tables, {"run": run}, **options)


def whole_run(url):
    saved = load_folder(url)
    run = saved.summary["run"]
    assert [table.run[0] for table in saved.tables.values()] == [run] * len(TABLES[run])
    return run


def names_at(url):
    return {entry.name for entry in place_of(url).iterdir()}


S3, GCS, AZURE = (pytest.param(n, marks=pytest.mark.integration) for n in ("s3", "gcs", "azure"))


@pytest.fixture(params=[S3, GCS, AZURE, "memory"])
def anywhere(request):
    is_served = request.param != "memory"
    return request.getfixturevalue(request.param) if is_served else "memory://{}".format


def test_files_folders_and_patterns(anywhere):
    at = anywhere
    for day, rows in enumerate([EDGES[:3], EDGES[3:]]):
        place_of(at(f"in/log/day={day}/0.parquet")).write_bytes(rows.to_parquet())
        place_of(at(f"in/my days/{day}.csv")).write_bytes(rows.to_csv(index=False).encode())

    for data in at("in/log/"), at("in/my days/?.csv"), [at("in/log/*=0"), at("in/*/1.csv")]:
        assert edges_of(read_graph(data)) == edges_of(read_graph(EDGES))
    with pytest.raises(InputError, match="No such file"):
        read_graph(at("in/absent.csv"))
    place_of(at("in/log/_delta_log/0.json")).write_bytes(b"{}")
    with pytest.raises(InputError, match="Delta"):
        read_graph(at("in/log"))
    with pytest.raises(InputError, match="inside the input"):
        check_destination(at("in/log/out"), inputs=[at("in/log")])


def test_a_daily_job_lives_in_a_bucket(store, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    place_of(store("edges.csv")).write_bytes(EDGES.to_csv(index=False).encode())
    command = ["detect", store("edges.csv"), "-o", store("job")]

    assert main(command) == main([*command, "--previous", store("job")]) == 0

    assert f"Saved in {without_secrets(store('job'))}" in capsys.readouterr().out
    assert load(store("job")).summary["previous"] is not None
    assert not any(name.startswith(".") for name in names_at(store("job")))
    assert not list(tmp_path.iterdir())


def test_an_export_goes_to_a_bucket(store):
    detect(EDGES).export(url := store("export/graph.graphml"), EDGES)

    assert names_at(store("export")) == {"graph.graphml"}
    assert read_graph(url).n_edges == len(EDGES)


def test_faults_are_named(store):
    with pytest.raises(InputError, match="absent' is not a gpucommunity folder: No such file"):
        load_folder(store("absent"))
    place_of(store("theirs/drafts/thesis.txt")).write_bytes(b"mine")
    with pytest.raises(InputError, match="did not write, such as 'drafts'"):
        save(store("theirs"), "new")
    with pytest.raises(InputError, match="cannot write the folder"):
        check_destination(store("out").replace("bucket", "absent"))


def test_an_unknown_scheme_is_refused():
    with pytest.raises((InputError, UnavailableError), match="unheard"):
        save("unheard://bucket/out", "new")


def test_a_chain_of_schemes_is_no_local_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    save("simplecache::memory://chained", "new")

    assert whole_run("memory://chained") == "new"
    assert not list(tmp_path.iterdir())


def test_a_folder_that_has_changed_since_it_was_loaded_is_refused(store):
    save(url := store("shared"), "old")
    ours, theirs = (load_folder(url).basis.continued() for _ in range(2))
    save(url, "rival", basis=theirs)

    with pytest.raises(InputError, match="has changed since it was loaded"):
        save(url, "new", basis=ours)

    assert (whole_run(url), names_at(url)) == ("rival", {"vertices.parquet", "summary.json"})


class Killed(BaseException):
    pass


def save_watched(url, before_change, **options):
    """Call a function before each request that changes the store. A write and a move are two."""
    write, unlink = Url.write_bytes, Url.unlink

    def change(request, *arguments):
        before_change()
        request(*arguments)

    def move(file, target):
        target._make_parent()
        change(file.filesystem.copy_file, file.path, target.path)
        change(unlink, file)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Url, "write_bytes", lambda f, b: (change(write, f, b""), change(write, f, b)))
        patch.setattr(Url, "unlink", lambda file: change(unlink, file))
        patch.setattr(Url, "replace", move)
        save(url, "new", **options)


# Azure's client often waits seconds for Azurite after a deletion, and this test makes hundreds.
@pytest.mark.parametrize("anywhere", [S3, GCS, "memory"], indirect=True)
def test_a_stopped_save_leaves_the_old_result_or_the_new(anywhere):
    runs, url, finished = [], anywhere("stopped"), False
    stride = 1 if url.startswith("memory") else 4  # since servers are slow

    def kill_from_step():
        if next(steps) >= stride * len(runs):
            raise Killed

    while not finished:
        save(url, "old")
        assert names_at(url) - {"state"} == {"vertices.parquet", "stale.parquet", "summary.json"}
        steps = itertools.count()
        with suppress(Killed):
            save_watched(url, kill_from_step)
            finished = True
        runs.append(whole_run(url))

    assert [run for run, _ in itertools.groupby(runs)] == ["old", "new"]


def test_of_two_jobs_at_once_exactly_one_saves():
    """The rival saves before each request of ours in turn. There is no lock."""
    winners = []

    def let_the_rival_in():
        if next(steps) == step:
            with suppress(InputError):
                save(url, "rival", basis=start.continued())
                saved.append("rival")

    for step in range(12):
        save(url := f"memory://race/{step}", "old")
        start, steps, saved = load_folder(url).basis, itertools.count(), []
        with suppress(InputError):
            save_watched(url, let_the_rival_in, basis=start.continued())
            saved.append("new")
        assert saved == [whole_run(url)]
        winners += saved

    assert [run for run, _ in itertools.groupby(winners)] == ["rival", "new"]
