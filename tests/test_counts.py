"""What small calls may ask of an H100, as benchmarks/counts.py counts it.

A change that needs more round trips must raise a budget here, in plain sight.
"""

import json
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

pytestmark = [pytest.mark.gpu, pytest.mark.usefixtures("meter")]

COUNTS = Path(__file__).parents[1] / "benchmarks/counts.py"
KINDS = "launches", "array_calls", "syncs", "allocations", "bytes_to_host", "cupy_modules"
BUDGETS = {
    "louvain": (11, 50, 9, 70, 6_000, 26),
    "leiden": (15, 65, 15, 90, 6_000, 26),
    "sample_pool": (160, 70, 13, 105, 1_000, 31),
    "sample_sbm": (450, 930, 225, 1_280, 5_000, 82),
    "detect": (950, 1_100, 245, 1_350, 350_000, 150),
}


@cache
def counts(*arguments):
    return json.loads(subprocess.check_output([sys.executable, COUNTS, "--json", *arguments]))


@pytest.mark.parametrize("call", BUDGETS)
def test_a_call_keeps_to_its_budget(call):
    found = counts(*BUDGETS)[f"{call} 1e4"]
    budget = zip(KINDS, BUDGETS[call], strict=True)

    assert {kind: found[kind] for kind, most in budget if not 0 < found[kind] <= most} == {}
    assert found["slow_modules"] == 0


def test_the_kernels_counts_add_up_to_those_of_the_call(tmp_path):
    (file := tmp_path / "ring.csv").write_text("".join(f"{v},{(v + 1) % 99}\n" for v in range(99)))
    quick = counts("louvain", "--graph", file)["louvain file"]

    found = counts("louvain", "--graph", file, "--kernels")["louvain file"]

    kernels = found.pop("kernels")
    assert found == quick
    assert kernels["all of ours"]["launches"] == found["launches"]
    for row in kernels.values():
        assert 0 < row["longest_lanes"] < row["instructions"]
        assert 0 < row["share"] <= 1
