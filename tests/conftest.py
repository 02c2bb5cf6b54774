"""The devices that tests run on, real or emulated. See docs/testing.md."""

import gc
import os
import sys
from collections import Counter
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from pathlib import Path

import pytest

from gpucommunity import backend
from gpucommunity.backend import _compiling, _libraries, _select, select_device
from gpucommunity.errors import UnavailableError
from gpucommunity.report import _page

EMULATOR, DOUBLES = Path(__file__).parent / "emulator", Path(__file__).parent / "doubles"
collect_ignore = ["doubles", "emulator/gpu_emulator", "emulator/sitecustomize.py"]
SERVED = {"browser", "s3", "store"}
"""The fixtures that make a test one of integration."""


def pytest_addoption(parser):
    add = partial(parser.addoption, action="store_true")
    add("--emulate-gpu", help="run the gpu and rapids tests on the emulated GPU")
    add("--cupy-only", help="do without cuDF and cuGraph")
    add("--sanitize", help="give each array its own allocation and each kernel its source lines")
    parser.addoption("--host-kernels", metavar="DIR", help="take the CPU's kernels from this build")


def pytest_configure(config):
    if config.option.emulate_gpu:
        _emulate(config)
    if config.option.cupy_only:
        sys.modules.update(dict.fromkeys(["cudf", "cugraph", "pylibcugraph"]))
    if config.option.host_kernels:
        backend.__path__.insert(0, str(Path(config.option.host_kernels).resolve()))
    if config.option.sanitize:
        import_module("cupy").cuda.set_allocator(None)
        _compiling.NVRTC_OPTIONS += ("--generate-line-info",)


def _emulate(config):
    folders = [str(EMULATOR)] + [str(DOUBLES)] * (not config.option.cupy_only)
    sys.path[:0] = folders
    import_module("gpu_emulator").plug_in()
    # Child processes see the same machine.
    inherited = filter(None, [os.environ.get("PYTHONPATH")])
    os.environ["PYTHONPATH"] = os.pathsep.join([*folders, *inherited])
    config.option.markexpr = config.option.markexpr or "gpu or rapids"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if SERVED & {*item.fixturenames}:
            item.add_marker("integration")


def pytest_collection_finish():
    gc.freeze()  # or each full collection would search every library and test again


def pytest_report_teststatus(report):
    """Print no letter for a skipped test, as the summary counts those."""
    return ("skipped", "", "SKIPPED") if report.skipped else None


def pytest_terminal_summary(terminalreporter):
    """Count the skipped tests by their reason, where pytest would list each."""
    skipped = terminalreporter.stats.get("skipped", [])
    for reason, count in Counter(report.longrepr[2] for report in skipped).most_common():
        terminalreporter.write_line(f"{count} x {reason}")


def pytest_runtest_setup(item):
    marks = {mark.name for mark in item.iter_markers()}
    if "heavy" in marks and item.config.option.emulate_gpu:
        pytest.skip("too heavy for the emulated GPU")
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
def emulated(request):
    """Whether the GPU is emulated, for a test to shrink its work."""
    return request.config.option.emulate_gpu


@pytest.fixture
def meter(emulated):
    """What the test has asked of the emulated GPU."""
    if not emulated:
        pytest.skip("reads the emulated GPU's meter")
    with import_module("gpu_emulator.meter").metered() as meter:
        yield meter


@pytest.fixture
def memory_cap():
    """`with memory_cap(size):` leaves that many bytes for new arrays on the GPU."""
    cuda, pools = select_device("gpu").xp.cuda, []

    @contextmanager
    def capped(size):
        pool = cuda.MemoryPool()
        pool.set_limit(size)
        pools.append(pool)
        with cuda.using_allocator(pool.malloc):
            yield

    gc.freeze()  # CuPy collects garbage before each refusal
    yield capped
    gc.unfreeze()
    for pool in pools:
        pool.free_all_blocks()


@pytest.fixture
def no_charts(monkeypatch):
    """The charts take most of the time that a report does."""
    monkeypatch.setattr(_page, "_image", lambda *_: _page._Image("", "", ""))
