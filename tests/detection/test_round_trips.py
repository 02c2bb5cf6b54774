"""What `detect` may ask of an H100 on a graph with levels, as benchmarks/counts.py counts it."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from known import hierarchy

COUNTS = Path(__file__).parents[2] / "benchmarks/counts.py"
BUDGET = {"launches": 900, "array_calls": 2_000, "syncs": 340, "cupy_modules": 160}


@pytest.mark.gpu
@pytest.mark.usefixtures("meter")
def test_three_levels_keep_to_the_budget(tmp_path):
    hierarchy().to_csv(file := tmp_path / "edges.csv", index=False)

    printed = subprocess.check_output([sys.executable, COUNTS, "--json", "detect", "--graph", file])

    found = json.loads(printed)["detect file"]
    assert {kind: found[kind] for kind, most in BUDGET.items() if not 0 < found[kind] <= most} == {}
