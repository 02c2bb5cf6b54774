"""The simulated GPU catches the faults that it is there to catch."""

import faulthandler
import multiprocessing
import os
from pathlib import Path

import numpy as np
import pytest

pytestmark = pytest.mark.gpu

FAULTS = Path(__file__).parent / "faults.cu"


def needs_check(name):
    return pytest.mark.skipif(
        os.environ.get("SIMULATED_CHECK", "") != name, reason=f"needs SIMULATED_CHECK={name!r}"
    )


@pytest.fixture(scope="module")
def cupy(simulated):
    if not simulated:
        pytest.skip("tests the simulated GPU")
    import cupy

    return cupy


def run(kernel, fault):
    import cupy

    out = cupy.empty(128, np.int32) if kernel == "read_unset" else cupy.zeros(128, np.int32)
    launch = cupy.RawModule(code=FAULTS.read_text()).get_function(kernel)
    launch((2 if kernel == "race_between_blocks" else 1,), (128,), (out, np.int64(fault)))
    return out.get()


@needs_check("")
def test_a_missing_or_narrow_barrier_changes_the_answer(cupy):
    is_right = [(run("pass_along", fault) == 1).all() for fault in (0, 1, 2, 0)]

    assert is_right == [True, False, False, True]


@pytest.mark.parametrize(
    ("fault", "report"),
    list(enumerate(["divergent", "divergent", "different warp operations", "outside its mask"], 1)),
)
def test_lanes_that_part_ways_at_a_barrier_are_reported(cupy, fault, report):
    with pytest.raises(RuntimeError, match=report):
        run("diverge", fault)
    assert (run("pass_along", 0) == 1).all()


@needs_check("memory")
@pytest.mark.parametrize(
    ("fault", "report"),
    [
        (1, "heap-buffer-overflow"),
        (2, "global-buffer-overflow"),
        (3, "index 2 out of bounds"),
        (4, "misaligned address"),
        (5, "shift exponent"),
        (6, "outside the range of representable values"),
    ],
)
def test_a_bad_access_or_operation_ends_the_process(cupy, capfd, fault, report):
    def overstep():
        faulthandler.disable()
        run("overstep", fault)

    run("overstep", 0)
    child = multiprocessing.get_context("fork").Process(target=overstep)
    child.start()
    child.join()

    assert child.exitcode != 0
    assert report in capfd.readouterr().err


@needs_check("hazards")
@pytest.mark.parametrize(
    ("kernel", "fault", "report"),
    [
        *(("race", fault, "race in shared memory") for fault in range(1, 7)),
        ("race", 7, r"race in global memory\sat\s+(out\[lane\] = sum|sum \+= cells)"),
        ("race_between_blocks", 1, "race in global memory"),
        ("read_unset", 1, r"unset shared memory\sat\s+atomicAdd"),
        ("read_unset", 2, r"unset global memory\sat\s+atomicAdd"),
    ],
)
def test_a_race_or_a_read_of_unset_memory_is_reported(cupy, kernel, fault, report):
    with pytest.raises(RuntimeError, match=report):
        run(kernel, fault)
    run(kernel, 0)


@needs_check("hazards")
def test_fetching_unset_memory_is_reported(cupy):
    array = cupy.empty(3)
    array[:2] = 1

    assert array[:2].get().tolist() == [1, 1]
    with pytest.raises(RuntimeError, match="unset global memory"):
        array.get()


@pytest.mark.parametrize(
    "misuse",
    [
        lambda xp, a: np.asarray(a),
        lambda xp, a: a + np.arange(3),
        lambda xp, a: np.arange(3) + a,
        lambda xp, a: xp.concatenate([a, np.arange(3)]),
        lambda xp, a: xp.lexsort((a, a)),
        lambda xp, a: range(a.max()),
        lambda xp, a: a.max(initial=0),
        lambda xp, a: xp.bincount(a[:0]),
    ],
)
def test_what_only_numpy_allows_is_refused(cupy, misuse):
    with pytest.raises((TypeError, ValueError)):
        misuse(cupy, cupy.arange(3))


@pytest.mark.parametrize(
    ("work", "calls", "syncs", "allocations", "compiled", "slow"),
    [
        (lambda xp, a: a[2:].reshape(2, -1).view(np.uint64)[0, 0], 0, 0, 0, 0, 0),
        (lambda xp, a: xp.empty(3), 0, 0, 1, 0, 0),
        (lambda xp, a: (a + 1) + 2, 2, 0, 2, 1, 0),
        (lambda xp, a: int(a.sum()), 1, 1, 1, 0, 0),
        (lambda xp, a: a.astype(np.int32).sum(), 2, 0, 2, 2, 1),
        (lambda xp, a: a[a > 1].tolist(), 2, 2, 2, 2, 0),
        (lambda xp, a: xp.flatnonzero(a), 1, 1, 1, 1, 0),
    ],
)
def test_the_meter_counts_work_and_waits(cupy, work, calls, syncs, allocations, compiled, slow):
    array, meter = cupy.arange(200), cupy._meter
    meter.reset()

    work(cupy, array)

    counts = [meter.counts[kind] for kind in ("array_calls", "syncs", "allocations")]
    assert counts == [calls, syncs, allocations]
    assert (len(meter.cupy_kernels), len(meter.slow_kernels)) == (compiled, slow)
