"""The emulated GPU computes as NumPy does, and catches the faults that it is there to catch."""

from functools import cache
from pathlib import Path

import numpy as np
import pytest

from gpucommunity.backend import select_device

pytestmark = [pytest.mark.gpu, pytest.mark.usefixtures("meter")]


@pytest.fixture
def cupy():
    return select_device("gpu").xp


@cache
def faults(watched):
    source = (Path(__file__).parent / "faults.cu").read_text()
    options = ("--generate-line-info",) * watched
    return select_device("gpu").xp.RawModule(code=source, options=options)


def run(kernel, fault, watched=False, out=None):
    cupy = select_device("gpu").xp
    with cupy.cuda.using_allocator(None):
        fresh = cupy.empty(128, np.int32) if kernel == "read_unset" else cupy.zeros(128, np.int32)
    blocks, arguments = 2 if kernel == "race_between_blocks" else 1, (out or fresh, np.int64(fault))
    faults(watched).get_function(kernel)((blocks,), (128,), arguments)
    return fresh.get()


EXPRESSIONS = {
    "i": lambda xp, a, b: [a // (b | 1), a % (b | 1), a * b, abs(a), a >> 3, ~a, xp.minimum(a, b)],
    "f": lambda xp, a, b: [
        a / b,
        xp.exp(b / 99),
        xp.log(abs(a)),
        xp.rint(a),
        a.astype("i8"),
        a < b,
    ],
}


@pytest.mark.parametrize("dtype", ["i4", "i8", "f4", "f8"])
def test_arithmetic_is_numpys(cupy, dtype):
    random, expressions = np.random.default_rng(0), EXPRESSIONS[dtype[0]]
    a, b = (random.uniform(-size, size, 300).astype(dtype) for size in (2e9, 999))

    found = expressions(cupy, cupy.asarray(a), cupy.asarray(b))

    for ours, numpys in zip(found, expressions(np, a, b), strict=True):
        if ours.dtype.kind == "f":
            np.testing.assert_array_max_ulp(ours.get(), numpys, 4)
        else:
            np.testing.assert_array_equal(ours.get(), numpys)


def test_what_takes_the_place_of_cub_and_thrust_is_numpys(cupy):
    def results(xp, a):
        rows = a.reshape(3, -1)
        sorts = [xp.sort(rows), xp.argsort(a, kind="stable"), xp.lexsort(rows)]
        return [*sorts, a.cumsum(), a.argmin(), a.max(), rows.sum(axis=1), xp.bincount(a)]

    values = np.random.default_rng(0).integers(0, 20, 600)

    for ours, numpys in zip(results(cupy, cupy.asarray(values)), results(np, values), strict=True):
        np.testing.assert_array_equal(ours.get(), numpys)


def test_a_missing_or_narrow_barrier_changes_the_answer():
    is_right = [(run("pass_along", fault) == 1).all() for fault in (0, 1, 2, 0)]

    assert is_right == [True, False, False, True]


@pytest.mark.parametrize(
    ("kernel", "fault", "report"),
    [
        ("diverge", 1, "divergent barrier"),
        ("diverge", 2, "divergent barrier"),
        ("diverge", 3, "different warp operations"),
        ("diverge", 4, "outside its mask"),
        ("overstep", 3, "misaligned address"),
    ],
)
def test_any_run_reports_lanes_that_part_ways_and_misaligned_accesses(kernel, fault, report):
    with pytest.raises(RuntimeError, match=report):
        run(kernel, fault)
    run(kernel, 0)


def test_any_run_reports_a_host_address():
    with pytest.raises(RuntimeError, match="outside the GPU's allocations"):
        run("pass_along", 0, out=np.uint64((on_host := np.zeros(128, np.int32)).ctypes.data))
    assert not on_host.any()


@pytest.mark.parametrize(
    ("kernel", "fault", "report"),
    [
        ("overstep", 1, r"outside the GPU's allocations\sat st.*\s+out\[lane \+"),
        ("overstep", 2, "outside a shared array"),
        *(("race", fault, "race in shared memory") for fault in range(1, 7)),
        ("race", 7, r"race in global memory\sat .*\s+(out\[lane\] = sum|sum \+= cells)"),
        ("race_between_blocks", 1, "race in global memory"),
        ("read_unset", 1, r"unset shared memory\sat .*\s+atomicAdd"),
        ("read_unset", 2, "unset global memory"),
    ],
)
def test_a_watched_run_reports_oversteps_races_and_unset_memory(kernel, fault, report):
    with pytest.raises(RuntimeError, match=report):
        run(kernel, fault, watched=True)
    run(kernel, 0, watched=True)


def test_what_the_emulator_lacks_is_named(cupy):
    with pytest.raises(RuntimeError, match=r"lacks the PTX `nanosleep\.u32 1;`"):
        run("take_a_nap", 0)
    with pytest.raises(RuntimeError, match="lacks the entry point cudaDeviceGetLimit"):
        cupy.cuda.runtime.deviceGetLimit(0)


def test_the_longest_lane_includes_those_that_it_waits_for(meter):
    for steps in 100, 200:
        assert run("walk_alone", steps)[0] == 2 * steps
    short, long = meter.launches

    more = long.longest_lane - short.longest_lane
    assert 2 * 100 * 3 <= more == long.instructions - short.instructions


def test_the_meter_counts_waits_copies_and_modules(cupy, meter):
    array = cupy.zeros(200, np.int64)

    assert int(((array + 1) + 2).sum()) == 600

    assert meter.events == {"fill": 1, "reduction": 1, "copy to host": 1, "wait": 1}
    assert meter.amounts["copy to host"] == 8
    assert (len(meter.launches), len({launch.module for launch in meter.launches})) == (2, 1)
