"""The launch path and the teams, through the kernels of tests/kernels/probes.cu."""

import ctypes
import multiprocessing
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from gpucommunity.backend import _cpu, _sources, select_device, to_host

PROBES = Path(__file__).parent / "probes.cu"
KERNELS = Path(__file__).parents[2] / "kernels"


@pytest.fixture(scope="module", autouse=True)
def probe_kernels(tmp_path_factory):
    library = tmp_path_factory.mktemp("probes") / "probes.so"
    build = ["c++", "-std=c++17", "-O1", "-shared", "-fPIC", f"-I{KERNELS}", f"-include{PROBES}"]
    subprocess.run([*build, KERNELS / "host.cpp", "-o", library], check=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_cpu, "host_library", cache(lambda: ctypes.CDLL(library)))
        patch.setitem(_sources.sources(), PROBES.name, PROBES.read_text())
        _sources.kernel_files.cache_clear()
        yield
    _sources.kernel_files.cache_clear()


@pytest.fixture
def four_threads(monkeypatch):
    monkeypatch.setenv("GPUCOMMUNITY_THREADS", "4")
    return _cpu.CPU()


def line_arguments(device, n, slope=0.5):
    line = SimpleNamespace(x=device.xp.arange(n, dtype=float), slope=slope, offset=-3)
    return {"line": line, "tag": 0, "n": n, "y": device.xp.zeros(n), "tags": None}


def draws_its_line(device, slope):
    arguments = line_arguments(device, 1000, slope)
    device.launch("evaluate_line", 13, **arguments)
    return np.array_equal(to_host(arguments["y"]), slope * np.arange(1000) - 3)


@pytest.mark.parametrize(("n", "blocks"), [(0, 0), (1, 1), (3, 7), (129, 1), (1000, 13)])
def test_arrays_numbers_and_structs_reach_the_kernel(device, n, blocks):
    arguments = line_arguments(device, n) | {"tag": 2**64 - 1, "tags": device.xp.zeros(n, "u8")}

    device.launch("evaluate_line", blocks, **arguments)

    assert to_host(arguments["y"]).tolist() == [0.5 * x - 3 for x in range(n)]
    assert to_host(arguments["tags"]).tolist() == [2**64 - 1] * n


def test_a_prepared_launch_keeps_its_arrays_and_takes_the_rest_later(device):
    arguments = line_arguments(device, 50)
    del arguments["y"]
    launch = device.prepare("evaluate_line", 2, **arguments)
    del arguments
    outputs = [device.xp.full(50, 99.0) for _ in range(20)]

    for y in outputs:
        launch(y=y)

    assert all(to_host(y).tolist() == [0.5 * x - 3 for x in range(50)] for y in outputs)


@pytest.mark.parametrize(
    "wrong",
    [lambda xp: xp.zeros(4, np.float32), lambda xp: xp.zeros(8)[::2], lambda xp: [0.0] * 4],
    ids=["type", "strided", "list"],
)
def test_an_array_that_a_kernel_would_misread_is_refused(device, wrong):
    arguments = line_arguments(device, 4) | {"y": wrong(device.xp)}

    with pytest.raises(
        TypeError, match=f"y must be a contiguous float64 array on the {device.name}"
    ):
        device.launch("evaluate_line", 1, **arguments)


@pytest.mark.gpu
def test_an_array_on_the_other_device_is_refused(four_threads):
    gpu = select_device("gpu")
    for device, other in [(gpu, four_threads), (four_threads, gpu)]:
        with pytest.raises(TypeError, match=f"on the {device.name}"):
            device.launch("evaluate_line", 1, **line_arguments(other, 4))


def test_a_missing_or_unknown_argument_is_named(device):
    arguments = line_arguments(device, 4)
    with pytest.raises(KeyError, match="size"):
        device.launch("evaluate_line", 1, **arguments, size=4)
    del arguments["tags"]
    with pytest.raises(KeyError, match="tags"):
        device.launch("evaluate_line", 1, **arguments)


@pytest.mark.parametrize("lanes", [1, 4, 8, 32, 128])
@pytest.mark.parametrize(("n_rows", "width", "blocks"), [(1, 1, 1), (37, 5, 2), (150, 131, 3)])
def test_team_operations_equal_array_code(device, lanes, n_rows, width, blocks):
    table = np.random.default_rng(width).integers(2**50, size=(n_rows, width))
    found = device.xp.zeros((n_rows, 8), np.int64)

    device.launch(
        "survey_rows",
        blocks,
        table=device.asarray(table),
        n_rows=n_rows,
        width=width,
        lanes=lanes,
        found=found,
    )

    sizes, sums, maxima, added, seen_after_sync, n_odd, first_odd, taken = to_host(found).T
    size = lanes if device.name == "gpu" else 1
    assert (sizes == size).all()
    assert (np.stack([sums, added, seen_after_sync]) == table.sum(1)).all()
    assert (maxima == table.max(1)).all()
    if size <= 32:
        held, rows = table[:, np.arange(size) % width], np.arange(n_rows)
        odd = held % 2
        assert (n_odd == odd.sum(1)).all()
        assert (first_odd == np.where(odd.any(1), odd.argmax(1), -1)).all()
        assert (taken == held[rows, rows % size]).all()


def test_ctrl_c_abandons_the_remaining_blocks(four_threads):
    count, blocks = np.zeros(1, np.int64), 10**6

    def interrupt_once_started():
        while count[0] < 10:
            pass
        signal.raise_signal(signal.SIGINT)

    # A shell starts background jobs with SIGINT ignored.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        threading.Thread(target=interrupt_once_started, daemon=True).start()
        with pytest.raises(KeyboardInterrupt):
            four_threads.launch("count_blocks_slowly", blocks, count=count)
    finally:
        signal.signal(signal.SIGINT, previous)
    at_return = count[0]

    assert draws_its_line(four_threads, 2.0)
    assert count[0] == at_return < blocks


@pytest.mark.parametrize(
    ("values", "minlength"), [([], 0), ([], 3), ([2, 0, 2], 5), ([1, 10**6, 1], 0), ([4], 10**6)]
)
def test_counts_may_have_any_number_of_bins(device, values, minlength):
    values = np.array(values, np.int32)

    counts = to_host(device.bincount(device.asarray(values), minlength))

    np.testing.assert_array_equal(counts, np.bincount(values, minlength=minlength), strict=True)


def test_launches_from_several_threads_stay_apart(device):
    with ThreadPoolExecutor(6) as pool:
        assert all(pool.map(lambda slope: draws_its_line(device, slope), range(60)))


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.skipif(sys.platform != "linux", reason="counts threads in /proc")
def test_a_forked_child_gets_threads_of_its_own(four_threads):
    def in_child():
        assert draws_its_line(four_threads, 3.0)
        assert len(list(Path("/proc/self/task").iterdir())) >= 4

    assert draws_its_line(four_threads, 2.0)
    child = multiprocessing.get_context("fork").Process(target=in_child, daemon=True)

    child.start()
    child.join(60)

    assert child.exitcode == 0
