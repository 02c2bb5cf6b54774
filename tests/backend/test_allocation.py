"""The memory pool that a call brings under RMM, and the caller's allocator."""

import os
import subprocess
import sys
from importlib import import_module
from types import SimpleNamespace

import pytest

from gpucommunity import OutOfMemoryError, louvain, read_graph
from gpucommunity.backend import public_call, release_idle_memory, select_device
from gpucommunity.graph.datasets import ring_of_cliques

pytestmark = pytest.mark.rapids


@pytest.fixture
def cupy():
    return import_module("cupy")


@pytest.fixture
def mr(cupy, emulated):
    """RMM's resources, in a program that has imported cuDF."""
    if "PYTEST_XDIST_WORKER" in os.environ and not emulated:
        pytest.skip("needs the card to itself")
    mr, usual = import_module("rmm").mr, cupy.cuda.get_allocator()
    resource = mr.get_current_device_resource()
    cupy.cuda.set_allocator(import_module("rmm.allocators.cupy").rmm_cupy_allocator)
    yield mr
    cupy.cuda.set_allocator(usual)
    mr.set_current_device_resource(resource)


def driver_free(cupy):
    return cupy.cuda.runtime.memGetInfo()[0]


def test_a_call_reuses_memory_and_hands_it_back(cupy, mr, monkeypatch):
    rmm, sizes = sys.modules["rmm.allocators.cupy"], []
    allocate = rmm.rmm_cupy_allocator
    monkeypatch.setattr(rmm, "rmm_cupy_allocator", lambda n: sizes.append(n) or allocate(n))
    cupy.cuda.set_allocator(rmm.rmm_cupy_allocator)

    @public_call
    def churn():
        for _ in range(50):
            cupy.empty(2**26, "u1")
        return driver_free(cupy)

    assert churn() + 2**25 < driver_free(cupy)
    assert sizes == [2**26]
    assert cupy.cuda.get_allocator() is rmm.rmm_cupy_allocator


def test_a_result_holds_its_own_memory_alone_and_only_while_it_lives(cupy, mr):
    @public_call
    def small_result_after_large_work():
        cupy.empty(2**28, "u1")
        return cupy.empty(2**24, "u1")

    before = driver_free(cupy)
    result = small_result_after_large_work()

    assert before - driver_free(cupy) < 2**25
    del result
    assert before - driver_free(cupy) < 2**23


def test_idle_memory_gives_way_to_a_larger_array_and_to_cudf(cupy, mr):
    @public_call
    def grow(free):
        for share in 0.5, 0.7:
            cupy.zeros(int(share * free), "u1")
        select_device("gpu").frames  # noqa: B018
        return driver_free(cupy) / free

    release_idle_memory()
    assert grow(driver_free(cupy)) > 0.9


@pytest.mark.parametrize(
    "reserve",
    [
        lambda mr, size: mr.PoolMemoryResource(mr.CudaMemoryResource(), size),
        lambda mr, size: mr.ArenaMemoryResource(mr.CudaMemoryResource(), size),
        lambda mr, size: mr.StatisticsResourceAdaptor(mr.CudaAsyncMemoryResource(size)),
    ],
    ids=["pool", "arena", "async"],
)
def test_memory_that_rmm_has_reserved_counts_as_free(cupy, mr, reserve):
    gpu, size = select_device("gpu"), int(0.9 * driver_free(cupy)) // 256 * 256
    mr.set_current_device_resource(reserve(mr, size))
    require = public_call(gpu.require_memory)

    require(size // 2, "sorting", "sort less")
    assert louvain(read_graph(ring_of_cliques(3, 4).edges), engine="native").n_communities == 3
    with pytest.raises(OutOfMemoryError):
        require(2 * cupy.cuda.runtime.memGetInfo()[1], "sorting", "sort less")


def test_the_managed_pool_of_cudf_pandas_counts_once(cupy, mr):
    free = driver_free(cupy)
    pool = mr.PoolMemoryResource(mr.ManagedMemoryResource(), int(0.8 * free) // 256 * 256)
    mr.set_current_device_resource(mr.PrefetchResourceAdaptor(pool))

    assert 0.7 * free < select_device("gpu").free_bytes() <= free


def test_the_limits_that_dask_cuda_sets_hold(mr, monkeypatch):
    gpu, most = select_device("gpu"), 2**26
    mr.set_current_device_resource(mr.LimitingResourceAdaptor(mr.CudaMemoryResource(), most))
    assert gpu.free_bytes() == most

    worker = SimpleNamespace(plugins={"RMMSetup": SimpleNamespace(maximum_pool_size=most)})
    monkeypatch.setitem(sys.modules, "distributed", SimpleNamespace(get_worker=lambda: worker))
    mr.set_current_device_resource(mr.PoolMemoryResource(mr.CudaMemoryResource(), most // 2, most))
    assert gpu.free_bytes() == most


@pytest.mark.parametrize(
    "setup",
    ["pass", "from rmm.allocators.cupy import rmm_cupy_allocator as a; cupy.cuda.set_allocator(a)"],
    ids=["CuPy's pool", "RMM"],
)
def test_our_import_of_cudf_leaves_the_callers_allocator(setup):
    script = f"""
import sys, cupy
from gpucommunity.backend import public_call, select_device
{setup}
before = cupy.cuda.get_allocator()
public_call(lambda: select_device("gpu").frames)()
assert "cudf" in sys.modules and cupy.cuda.get_allocator() == before
"""
    subprocess.run([sys.executable, "-c", script], check=True)
