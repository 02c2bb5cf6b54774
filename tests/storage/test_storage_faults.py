"""Saves that are killed, interrupted or out of space. Run as a script, this file does the saves."""

import itertools
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from gpucommunity import InputError
from gpucommunity.storage import load_folder, save_folder

TABLES = {
    "old": ["vertices", "stale", "state/past"],
    "new": ["vertices", "state/fresh"],
    "next": ["vertices"],
}
STOPS = [
    ("absent", signal.SIGKILL),
    ("empty", signal.SIGINT),
    ("with_users_file", signal.SIGKILL),
    ("with_users_file", signal.SIGINT),
]
CHANGES = {"os.mkdir", "os.rename", "os.remove", "os.rmdir", "open"}

pytestmark = pytest.mark.integration


def save(folder, run):
    save_folder(
        folder, "test", {n: pd.DataFrame({"run": [run]}) for n in TABLES[run]}, {"run": run}
    )


def whole_run(folder):
    """Return which save a folder holds, having checked that it holds all of it."""
    try:
        saved = load_folder(folder)
    except InputError:
        assert not list(folder.glob("[!.]*"))
        return None
    run = saved.summary["run"]
    names = [name.removeprefix("state/") for name in TABLES[run]]
    assert {n: t.run[0] for n, t in saved.tables.items()} == dict.fromkeys(names, run)
    return run


def save_until(step, stop, folder):
    steps = itertools.count()

    def watch(event, _):
        if event in CHANGES and next(steps) == step:
            signal.raise_signal(stop)

    sys.addaudithook(watch)
    try:
        save(folder, "new")
    except KeyboardInterrupt:
        os._exit(1)
    os._exit(0)


def stop_at_every_step(root):
    """Leave a folder for each start, each signal and each file operation that a save makes."""
    save(root / "old", "old")
    for start, stop in STOPS:
        for step in itertools.count():
            folder = root / start / stop.name / f"{step:03}" / "out"
            (folder if start == "empty" else folder.parent).mkdir(parents=True)
            if start == "with_users_file":
                shutil.copytree(root / "old", folder)
                (folder / "edges.csv").write_text("mine")
            if os.fork() == 0:
                save_until(step, stop, folder)
            if os.wait()[1] == 0:
                break


def fill_a_mounted_disk(volume):
    large = {"vertices": pd.DataFrame({"run": np.random.default_rng(0).random(100_000)})}
    for folder in (volume, volume / "inner"):
        for run in (None, "old", "new"):
            if run:
                save(folder, run)
            before = {folder, *volume.rglob("*")}
            with pytest.raises(InputError, match="No space left"):
                save_folder(folder, "test", large, {})
            assert whole_run(folder) == run
            assert {folder, *volume.rglob("*")} == before


@pytest.fixture(scope="module")
def stopped(tmp_path_factory):
    root = tmp_path_factory.mktemp("stopped")
    subprocess.run([sys.executable, __file__, "stop_at_every_step", root], check=True)
    return root


@pytest.mark.parametrize(("start", "stop"), STOPS)
def test_a_stopped_save_leaves_the_old_folder_or_the_new(start, stop, stopped):
    folders = [step / "out" for step in sorted((stopped / start / stop.name).iterdir())]
    runs = [*map(whole_run, folders)]
    first = None if start in ("absent", "empty") else "old"
    assert [run for run, _ in itertools.groupby(runs)] == [first, "new"]
    theirs = {"edges.csv"} if start == "with_users_file" else set()
    for folder in folders:
        save(folder, "next")
        left = {path.name for path in folder.parent.rglob("*")}
        assert left == {"out", "vertices.parquet", "summary.json", *theirs}


def test_a_full_disk_at_a_mount_point_loses_nothing(tmp_path):
    mount = 'mount -t tmpfs -o size=256k tmpfs "$0" && "$@"'
    on_own_disk = ["unshare", "--map-root-user", "--mount", "sh", "-c", mount, tmp_path]
    if not shutil.which("unshare") or subprocess.run([*on_own_disk, "true"]).returncode:
        pytest.skip("cannot mount a small disk in a private namespace")
    script = [sys.executable, __file__, "fill_a_mounted_disk", tmp_path]
    assert subprocess.run([*on_own_disk, *script]).returncode == 0


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.default_int_handler)
    globals()[sys.argv[1]](Path(sys.argv[2]))
