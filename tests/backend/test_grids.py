"""How work is laid on a GPU, as the emulated one sees it."""

import re
import threading

import pytest

from gpucommunity import louvain, read_graph, sample_pool
from gpucommunity.backend import _compiling, _sources, select_device
from gpucommunity.graph import datasets


@pytest.mark.gpu
@pytest.mark.parametrize(("n_samples", "lanes"), [(2, 128), (8, 32)])
def test_many_tiny_variants_take_a_warp_each(meter, n_samples, lanes):
    sample_pool(datasets.example("karate"), n_samples=n_samples, device="gpu")

    assert {each.lanes for each in meter.launches if each.kernel == "cluster_graphs"} == {lanes}


@pytest.mark.gpu
def test_a_card_holds_more_narrow_blocks_than_wide_ones():
    gpu = select_device("gpu")
    wide, narrow = (each.resident_blocks("sum_runs") for each in (gpu, gpu.narrow))

    assert 0 < wide < narrow <= 32 * gpu.xp.cuda.Device().attributes["MultiProcessorCount"]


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
