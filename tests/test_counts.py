"""What small calls may ask of an H100, as benchmarks/counts.py counts it.

A change that needs more round trips must raise a budget here, in plain sight.
"""

import json
import subprocess
import sys
from pathlib import Path

import pytest

COUNTS = Path(__file__).parents[1] / "benchmarks/counts.py"
KINDS = "launches", "array_calls", "syncs", "allocations", "bytes_to_host", "cupy_kernels"
BUDGETS = {
    "louvain 1e4": (9, 37, 4, 56, 6_000, 20),
    "louvain 1e6": (383, 75, 28, 160, 530_000, 23),
    "leiden 1e4": (11, 53, 6, 82, 6_000, 20),
    "sample_pool 1e4": (16, 56, 5, 88, 1_000, 26),
    "sample_sbm 1e4": (280, 800, 230, 1_170, 5_000, 73),
    "detect 1e4": (200, 1_250, 280, 1_420, 150_000, 170),
}


@pytest.fixture(scope="module")
def counts():
    return json.loads(
        subprocess.check_output([sys.executable, COUNTS, "--json", "--only", *BUDGETS])
    )


@pytest.mark.parametrize("case", BUDGETS)
def test_a_call_keeps_to_its_budget(counts, case):
    budget = dict(zip(KINDS, BUDGETS[case], strict=True))

    assert {kind: n for kind, n in counts[case].items() if not 0 < n <= budget.get(kind, 0)} == {
        "slow_kernels": 0
    }
