"""benchmarks/gpu_check.py as a user runs it, on the emulated GPU with faults planted."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

ROOT = Path(__file__).parents[1]
PLANT = """
import os, subprocess, sys, time
sys.modules.update(dict.fromkeys(["dask", "distributed", "igraph", "polars"]))
if "tests/emulator" in os.environ["PYTHONPATH"]:  # whose sitecustomize this one hides
    __import__("gpu_emulator").plug_in()
if {step!r} in sys.orig_argv[2:4] and "card.steps" in sys.orig_argv:
    from gpucommunity.backend._gpu import GPU

    def planted_fault(*_):
        {fault}

    GPU._run = planted_fault
"""


@pytest.fixture
def check(tmp_path):
    def run(*options, step="", fault="pass", root=ROOT, **variables):
        (tmp_path / "sitecustomize.py").write_text(PLANT.format(step=step, fault=fault))
        command = [sys.executable, root / "benchmarks/gpu_check.py", "-o", tmp_path / "out"]
        variables = os.environ | {"PYTHONPATH": str(tmp_path), **variables}
        status = subprocess.run([*command, *options], env=variables, check=False).returncode
        text, page = (
            (tmp_path / f"out/gpu-check.{suffix}").read_text() for suffix in ("json", "md")
        )
        for folder in tmp_path, ROOT, sys.prefix, sys.base_prefix:
            assert str(folder) not in text + page
        steps = json.loads(text)["steps"]
        statuses = [step["status"] for step in steps.values()]
        return SimpleNamespace(status=status, statuses=statuses, steps=steps, page=page)

    return run


def test_a_crash_costs_its_step_alone(check):
    found = check("--emulate-gpu", "--only", "detect", "louvain", step="detect", fault="os.abort()")

    assert (found.status, found.statuses) == (1, ["crashed", "ok"])
    assert "| karate | cut short |" in found.page
    assert "in planted_fault" in found.page


def test_a_hang_is_stopped_with_its_children(check, tmp_path):
    child = (
        f"open({str(tmp_path / 'pid')!r}, 'w').write(str(subprocess.Popen(['sleep', '99']).pid))"
    )
    started = time.monotonic()

    found = check(
        *("--emulate-gpu", "--cupy-only", "--minutes", "0.2", "--only", "self-check", "sanitizer"),
        step="self-check",
        fault=f"{child}; time.sleep(99)",
    )

    assert (found.status, found.statuses[0]) == (1, "timed out")
    assert found.steps["sanitizer"]["rows"]
    assert "in planted_fault" in found.page
    assert time.monotonic() - started < 60
    state = Path("/proc", (tmp_path / "pid").read_text(), "stat")
    assert not state.exists() or " Z " in state.read_text()


def test_the_page_has_no_name_path_or_id_of_the_users(check, tmp_path):
    (data := tmp_path / "secret folder").mkdir()
    (data / "secret.csv").write_text("source,target\nsecret,b\nb,c\n")
    (data / "secrets.csv").write_text("secret,secret too,secret three,4\na,b,c,d\n")
    paths = '/srv/secret/x.so, ~/secret, "/a secret"'
    fault = f"raise RuntimeError(next(TEXTS))\n    TEXTS = iter({[paths, 'vertex secret']})"

    found = check("--emulate-gpu", "--only", "detect", "--data", data, step="detect", fault=fault)

    assert [row["status"] for row in found.steps["detect"]["rows"]] == ["failed"] * 2 + ["skipped"]
    assert 'RuntimeError: x.so, <path>, "<path>"' in found.page
    assert "secret" not in json.dumps(found.steps) + found.page


def test_the_sanitizers_errors_are_shown(check, tmp_path):
    (program := tmp_path / "compute-sanitizer").write_text(
        '#!/bin/sh\n[ "$2" = racecheck ] || { echo "========= ERROR SUMMARY: 0 errors"; exit; }\n'
        'echo "========= Race reported in sum_rows"; exit 1\n'
    )
    program.chmod(0o755)

    found = check("--emulate-gpu", "--only", "sanitizer", CUDA_HOME="", PATH=str(tmp_path))

    assert [row["status"] for row in found.steps["sanitizer"]["rows"]] == ["ok", "failed", "ok"]
    assert "Race reported in sum_rows" in found.page


def test_a_tree_that_is_not_installed_runs_with_cupy_alone_and_no_compiler(check, tmp_path):
    root = tmp_path / "tree"
    for name in "benchmarks", "gpucommunity", "kernels":
        shutil.copytree(ROOT / name, root / name, ignore=shutil.ignore_patterns("*.so"))
    for name in "pyproject.toml", "setup.py", "README.md", "tests":
        (root / name).symlink_to(ROOT / name)

    found = check(
        *("--emulate-gpu", "--cupy-only", "--only", "self-check"),
        root=root,
        CC="no-compiler",
        CXX="no-compiler",
    )

    statuses = [row["status"] for row in found.steps["self-check"]["rows"]]
    assert (found.status, statuses) == (0, ["skipped", "ok", "skipped"])
    assert "a copy of this tree without the CPU" in found.page


def test_without_a_gpu_it_says_why_and_fails(check):
    found = check("--only", "self-check", "tests", CUDA_VISIBLE_DEVICES="")

    assert (found.status, found.statuses) == (1, ["failed", "skipped"])
    assert "no GPU can be used" in found.page
