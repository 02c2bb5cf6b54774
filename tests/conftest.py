"""The devices that tests run on, real or simulated. See docs/testing.md."""

import os
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from gpucommunity.backend import _libraries, _select, select_device
from gpucommunity.errors import UnavailableError

DOUBLES = Path(__file__).parent / "doubles"
collect_ignore = ["doubles"]


def pytest_addoption(parser):
    parser.addoption(
        "--simulate-gpu",
        action="store_true",
        help="run the gpu and rapids tests on stand-ins for CuPy, cuDF and cuGraph",
    )
    parser.addoption("--cupy-only", action="store_true", help="do without cuDF and cuGraph")
    parser.addoption(
        "--no-memory-pool",
        action="store_true",
        help="with --cupy-only: give each array its own allocation, for compute-sanitizer",
    )


def pytest_configure(config):
    if config.option.simulate_gpu:
        _simulate(config)
    if config.option.cupy_only:
        sys.modules.update(dict.fromkeys(["cudf", "cugraph", "pylibcugraph"]))
    if config.option.no_memory_pool:
        import cupy

        cupy.cuda.set_allocator(None)


def _simulate(config):
    folders = [str(DOUBLES / name) for name in ["gpu"] + ["rapids"] * (not config.option.cupy_only)]
    sys.path[:0] = folders
    # Child processes see the same machine.
    inherited = filter(None, [os.environ.get("PYTHONPATH")])
    os.environ["PYTHONPATH"] = os.pathsep.join([*folders, *inherited])
    config.option.markexpr = config.option.markexpr or "gpu or rapids"


def pytest_runtest_setup(item):
    marks = {mark.name for mark in item.iter_markers()}
    if "heavy" in marks and item.config.option.simulate_gpu:
        pytest.skip("too heavy for the simulated GPU")
    if marks & {"gpu", "rapids"}:
        try:
            select_device("gpu")
        except UnavailableError as error:
            pytest.skip(str(error))
    if "rapids" in marks and (
        lack := _libraries.why_not("cudf") or _libraries.why_not("pylibcugraph")
    ):
        pytest.skip(lack)


@pytest.fixture(autouse=True)
def _auto_means_the_gpu(request, monkeypatch):
    """The GPU tests are small, and must not be handed to the CPU for it."""
    if any(request.node.get_closest_marker(name) for name in ("gpu", "rapids")):
        monkeypatch.setattr(_select, "LEAST_GPU_WORK", 0)


@pytest.fixture(params=["cpu", pytest.param("gpu", marks=pytest.mark.gpu)])
def device(request):
    """Each device in turn; public calls take `device.name`."""
    return select_device(request.param)


@pytest.fixture(scope="session")
def simulated(request):
    """Whether the GPU is simulated, for a test to shrink its work."""
    return request.config.option.simulate_gpu


@pytest.fixture
def memory_cap():
    """`with memory_cap(size):` leaves that many bytes for new arrays on the GPU."""
    cuda = select_device("gpu").xp.cuda

    @contextmanager
    def capped(size):
        pool = cuda.MemoryPool()
        pool.set_limit(size)
        with cuda.using_allocator(pool.malloc):
            yield

    return capped
