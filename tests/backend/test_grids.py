"""How work is laid on a GPU, as the simulated one sees it."""

import re
import threading

import pytest

from gpucommunity import louvain, read_graph, sample_pool
from gpucommunity.backend import _compiling, _sources, select_device
from gpucommunity.graph import datasets


@pytest.fixture
def cupy(simulated):
    if not simulated:
        pytest.skip("reads the simulated GPU's meter")
    cupy = select_device("gpu").xp
    cupy._meter.reset()
    return cupy


def lanes_of(kernel, cupy):
    return {lanes for name, _, lanes in cupy._meter.launches if name == kernel}


@pytest.mark.gpu
@pytest.mark.parametrize(("n_samples", "lanes"), [(2, 128), (8, 32)])
def test_many_tiny_variants_take_a_warp_each(cupy, n_samples, lanes):
    sample_pool(datasets.example("karate"), n_samples=n_samples, device="gpu")

    assert lanes_of("climb_levels", cupy) == {lanes}


@pytest.mark.gpu
def test_a_launch_passes_one_argument(cupy, monkeypatch):
    counts, launch = set(), cupy.RawKernel.__call__

    def spy(self, grid, block, arguments):
        counts.add(len(arguments))
        launch(self, grid, block, arguments)

    monkeypatch.setattr(cupy.RawKernel, "__call__", spy)
    louvain([(0, 1), (1, 2)], engine="native", device="gpu")

    assert counts == {1}


@pytest.mark.gpu
def test_files_compile_side_by_side_while_the_caller_goes_on(monkeypatch):
    graph, compiled, go = read_graph([(0, 1)], device="cpu"), {}, threading.Event()
    louvain(graph, engine="native", device="gpu")

    def compile_file(file, lanes):
        go.wait()
        compiled[file] = threading.current_thread()

    monkeypatch.setattr(_compiling, "_module", compile_file)
    monkeypatch.setenv("GPUCOMMUNITY_THREADS", "4")
    _compiling.start_compiling.cache_clear()
    others = set(threading.enumerate())

    select_device("gpu").compile_ahead()
    compilers = set(threading.enumerate()) - others
    go.set()
    for thread in compilers:
        thread.join()

    assert len(compilers) == 3
    assert compilers <= set(compiled.values())
    assert set(compiled) == {f for f in _sources.kernel_files().values() if "sbm/" not in f}


def test_only_the_platform_header_knows_a_cpu_from_a_gpu():
    asks = re.compile(r"__CUDA|host::|threadIdx|(BLOCK|WARP)_LANES (==|!=|>) 1\b")
    knowing = [file for file, text in _sources.sources().items() if asks.search(text)]

    assert knowing == ["core/platform.cuh"]
