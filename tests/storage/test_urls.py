"""Reading, saving and loading at URLs, against an S3 server on the loopback address."""

import itertools
import logging
import os
from contextlib import suppress

import pandas as pd
import pytest
from known import TRIANGLES
from pyarrow.fs import S3FileSystem
from reading import edges_of

from gpucommunity import InputError, UnavailableError, load, read_graph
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
TABLES = {"old": ["vertices", "stale"], "new": ["vertices", "fresh"]}

# moto's server leaves some of its own files and sockets to the garbage collector.
pytestmark = pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")


@pytest.fixture(scope="module", autouse=True)
def server():
    from moto.server import ThreadedMotoServer

    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            patch.delenv(name)
        for name in "CONFIG", "SHARED_CREDENTIALS":
            patch.setenv(f"AWS_{name}_FILE", os.devnull)
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        patch.setenv("AWS_DEFAULT_REGION", "us-east-1")
        patch.setenv("AWS_ACCESS_KEY_ID", "dummy")
        patch.setenv("AWS_SECRET_ACCESS_KEY", "dummy")
        patch.setattr(logging.getLogger("werkzeug"), "disabled", True)
        (running := ThreadedMotoServer("127.0.0.1", 0, verbose=False)).start()
        endpoint = f"http://127.0.0.1:{running.get_host_and_port()[1]}"
        patch.setenv("AWS_ENDPOINT_URL", endpoint)
        S3FileSystem(endpoint_override=endpoint, allow_bucket_creation=True).create_dir("bucket")
        yield endpoint
        running.stop()


def save(url, run):
    save_folder(url, "test", {n: pd.DataFrame({"run": [run]}) for n in TABLES[run]}, {"run": run})


def names_at(url):
    return {entry.name for entry in place_of(url).iterdir()}


@pytest.mark.parametrize("root", ["s3://bucket/in", "memory://in"])
def test_files_folders_and_patterns(root):
    for day, rows in enumerate([EDGES[:3], EDGES[3:]]):
        place_of(f"{root}/log/day={day}/0.parquet").write_bytes(rows.to_parquet())
        place_of(f"{root}/my days/{day}.csv").write_bytes(rows.to_csv(index=False).encode())

    for data in f"{root}/log/", f"{root}/my days/?.csv", [f"{root}/log/*=0", f"{root}/*/1.csv"]:
        assert edges_of(read_graph(data)) == edges_of(read_graph(EDGES))
    place_of(f"{root}/log/_delta_log/0.json").write_bytes(b"{}")
    with pytest.raises(InputError, match="Delta"):
        read_graph(f"{root}/log")
    with pytest.raises(InputError, match="inside the input"):
        check_destination(f"{root}/log/out", inputs=[f"{root}/log"])


def test_a_daily_job_lives_in_a_bucket(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    place_of("s3://bucket/edges.csv").write_bytes(EDGES.to_csv(index=False).encode())
    command = ["detect", "s3://bucket/edges.csv", "-o", "s3://dummy:hidden@bucket/job"]

    assert main(command) == main([*command, "--previous", "s3://bucket/job"]) == 0

    assert "Saved in s3://bucket/job" in capsys.readouterr().out
    assert load("s3://bucket/job").summary["previous"] is not None
    assert not any(name.startswith(".") for name in names_at("s3://bucket/job"))
    assert not list(tmp_path.iterdir())


def test_a_chain_of_schemes_is_no_local_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    save("simplecache::memory://chained", "new")

    assert load_folder("memory://chained").summary["run"] == "new"
    assert not list(tmp_path.iterdir())


def test_faults_are_named_without_the_password():
    for fail in read_graph, load_folder, check_destination:
        with pytest.raises(InputError, match=r"'s3://absent/a\.csv'") as caught:
            fail("s3://dummy:hidden@absent/a.csv")
        assert "hidden" not in str(caught.value)
    assert without_secrets("s3://key:a/b@bucket/out?token=c") == "s3://bucket/out"
    place_of("s3://bucket/theirs/thesis.txt").write_bytes(b"mine")
    with pytest.raises(InputError, match="did not write"):
        save("s3://bucket/theirs", "new")
    with pytest.raises((InputError, UnavailableError), match="unheard"):
        save("unheard://bucket/out", "new")


class Killed(BaseException):
    pass


def save_until(step, url):
    """Let so many requests change the store. A write may be cut short, and a move is two."""
    steps = itertools.count()
    write, unlink, rmdir = Url.write_bytes, Url.unlink, Url.remove_tree

    def change(request, *arguments):
        if next(steps) >= step:
            raise Killed
        request(*arguments)

    def move(file, target):
        change(file.filesystem.copy_file, file.path, target.path)
        change(unlink, file)

    with pytest.MonkeyPatch.context() as patch, suppress(Killed):
        patch.setattr(Url, "write_bytes", lambda f, b: (change(write, f, b""), change(write, f, b)))
        patch.setattr(Url, "unlink", lambda file: change(unlink, file))
        patch.setattr(Url, "remove_tree", lambda folder: change(rmdir, folder))
        patch.setattr(Url, "replace", move)
        save(url, "new")
        return True
    return False


def test_a_stopped_save_leaves_the_old_result_or_the_new():
    runs, url = [], "s3://bucket/stopped"
    for step in itertools.count():
        save(url, "old")
        assert names_at(url) == {"vertices.parquet", "stale.parquet", "summary.json"}
        finished = save_until(step, url)
        saved = load_folder(url)
        runs.append(run := saved.summary["run"])
        assert {n: t.run[0] for n, t in saved.tables.items()} == dict.fromkeys(TABLES[run], run)
        if finished:
            break

    assert [run for run, _ in itertools.groupby(runs)] == ["old", "new"]
