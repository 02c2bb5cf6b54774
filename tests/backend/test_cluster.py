"""Work spread over a real Dask cluster, whose workers are processes on this machine."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from distributed import Client, LocalCluster
from pandas.testing import assert_frame_equal
from samples import exponential_noise
from worker_tasks import DrawOrDie, doubled, too_large

from gpucommunity import (
    InputError,
    OutOfMemoryError,
    UnavailableError,
    detect,
    read_graph,
    sample_pool,
    sample_sbm,
)
from gpucommunity.backend import (
    Task,
    _clients,
    _cluster,
    _select,
    connect,
    select_device,
    to_host,
)
from gpucommunity.cli import main
from gpucommunity.ensemble import LouvainRuns
from gpucommunity.graph.datasets import example, ring_of_cliques
from gpucommunity.sbm import _warmup
from gpucommunity.sbm._schedule import plan_sweep

TESTS = Path(__file__).parents[1]
NO_DASHBOARD = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}


@contextmanager
def cluster_of(n_workers, *, hide_gpu=False):
    variables = os.environ | ({"PYTHONPATH": "", "CUDA_VISIBLE_DEVICES": ""} if hide_gpu else {})
    with ExitStack() as stack:
        cluster = LocalCluster(n_workers=0, host="127.0.0.1", scheduler_kwargs=NO_DASHBOARD)
        client = stack.enter_context(Client(stack.enter_context(cluster), set_as_default=False))
        command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address]
        command += ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
        command += ["--no-nanny", "--nthreads=1"]
        for _ in range(n_workers):
            worker = subprocess.Popen(command, cwd=TESTS, env=variables, stderr=subprocess.DEVNULL)
            stack.callback(stack.enter_context(worker).kill)
        wait_until(lambda: len(client.nthreads()) == n_workers)
        yield client


@pytest.fixture(scope="module")
def client():
    with cluster_of(2) as client:
        yield client


@pytest.fixture
def sent(monkeypatch):
    """The worker that each copy of shared data went to."""
    workers, scatter = [], _cluster.Cluster._scatter

    def spy(cluster, payload, worker):
        workers.append(worker)
        return scatter(cluster, payload, worker)

    monkeypatch.setattr(_cluster.Cluster, "_scatter", spy)
    return workers


def assert_same(found, expected):
    assert found.keys() == expected.keys()
    for name in expected:
        np.testing.assert_array_equal(to_host(found[name]), to_host(expected[name]), strict=True)


def held(client):
    return client.run(lambda dask_worker: list(dask_worker.data))


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_runs_equal_those_of_one_process(client, device):
    graph = example("karate")
    runs = LouvainRuns(7, exponential_noise)
    assert_same(runs.run(graph, 5, select_device(device.name, client)), runs.run(graph, 5, device))


@pytest.mark.parametrize(
    ("sample", "options"),
    [
        (sample_pool, {}),
        pytest.param(sample_pool, {"generator": "block"}, marks=pytest.mark.heavy),
        (sample_sbm, {"chains": 3, "warmup": 4, "thin": 1, "weights": "counts"}),
        pytest.param(sample_sbm, {}, marks=pytest.mark.heavy),
    ],
)
def test_samplers_equal_one_process(client, device, sent, sample, options):
    graph = read_graph(example("karate").edges, directed=True)
    alone = sample(graph, n_samples=7, device=device.name, **options)
    spread = sample(graph, n_samples=7, device=device.name, client=client, **options)
    np.testing.assert_array_equal(spread.labels, alone.labels)
    assert_frame_equal(spread.samples, alone.samples, check_exact=True)
    assert repr(spread) == repr(alone)
    assert sorted(sent) == sorted(client.nthreads())
    wait_until(lambda: not any(held(client).values()))


@pytest.mark.heavy
@pytest.mark.parametrize("method", ["consensus", "sbm"])
def test_detect_equals_one_process(client, device, sent, method):
    graph = ring_of_cliques(8, 8).edges
    alone = detect(graph, method=method, device=device.name)
    spread = detect(graph, method=method, device=device.name, client=client)
    assert spread.summary == alone.summary
    for name, table in alone.tables.items():
        assert_frame_equal(spread.tables[name], table, check_exact=True)
    assert set(sent) == set(client.nthreads())
    wait_until(lambda: not any(held(client).values()))


@pytest.mark.parametrize("command", ["detect", "blocks --n-samples=8", "noise --n-samples=8"])
def test_commands_take_a_scheduler(client, sent, capsys, command):
    command = [*command.split(), "--example=lesmis", "--json"]
    assert main(command) == 0
    alone = capsys.readouterr()
    assert main([*command, "--scheduler", client.scheduler.address]) == 0
    assert capsys.readouterr() == alone
    assert set(sent) == set(client.nthreads())


def test_a_worker_gets_the_bare_graph_once_and_builds_its_arrays_once(client):
    graph = read_graph([(f"secret {i}", f"secret {i // 2}") for i in range(1, 50)])
    graph.adjacency_on(select_device("cpu"))

    def inspect(dask_worker):
        (payload,) = (value for key, value in dask_worker.data.items() if key.startswith("Payload"))
        copy = payload.open()
        return payload._packed, id(copy), id(copy.adjacency_on(select_device("cpu")).offsets)

    wait_until(lambda: not any(held(client).values()))
    spread = select_device("cpu", client)
    LouvainRuns(1).run(graph, 4, spread)
    first = client.run(inspect)
    client.amm.run_once()  # Dask's sweep for idle replicas
    LouvainRuns(2, exponential_noise).run(graph, 4, spread)
    assert len(first) == 2
    assert client.run(inspect) == first
    for packed, *_ in first.values():
        assert b"secret" not in packed
        assert len(packed) < 16 * graph.n_edges + 1000
    del spread
    wait_until(lambda: not any(held(client).values()))


def test_large_inputs_and_errors_reach_the_other_side(client):
    rows, spread = np.arange(3_000_000).reshape(3, -1), select_device("cpu", client)
    double = Task(doubled, 1, "doubling")
    heard = []
    assert_same(
        double.map(example("karate"), range(5, 8), spread, heard.append, rows), {"x": 2 * rows}
    )
    assert sum(heard) == 3
    with pytest.raises(OutOfMemoryError, match=r"a whale needs about 1e\+06 GB"):
        Task(too_large, 10**15, "a whale").map(example("karate"), range(2), spread, heard.append)


@pytest.mark.integration
def test_killed_workers_change_nothing(monkeypatch):
    graph, runs = example("lesmis"), LouvainRuns(3, exponential_noise)
    with cluster_of(3) as client:
        first, second, last = client.run(os.getpid).values()
        found = replace(runs, draw=DrawOrDie(first)).run(graph, 40, select_device("cpu", client))
        assert_same(found, runs.run(graph, 40, select_device("cpu")))
        assert len(client.nthreads()) == 2

        # This one dies between rounds of the warm-up, with its copy of the model.
        def kill_then_plan(*arguments, **options):
            if sum(map(bool, client.has_what().values())) == 2:
                os.kill(second, signal.SIGKILL)
            return plan_sweep(*arguments, **options)

        wait_until(lambda: not any(held(client).values()))
        alone = sample_sbm(graph, n_samples=8, device="cpu")
        monkeypatch.setattr(_warmup, "plan_sweep", kill_then_plan)
        spread = sample_sbm(graph, n_samples=8, device="cpu", client=client)
        assert list(client.run(os.getpid).values()) == [last]
    np.testing.assert_array_equal(spread.labels, alone.labels)
    assert_frame_equal(spread.samples, alone.samples, check_exact=True)


def test_an_unusable_client_is_refused(client, monkeypatch):
    with pytest.raises(InputError, match=r"client is 'tcp:.*pass a blocking dask"):
        select_device("auto", client.scheduler.address)
    with connect(client.scheduler.address) as closed:
        assert closed.nthreads() == client.nthreads()
    with pytest.raises(UnavailableError, match="the client is closed"):
        select_device("auto", closed)
    monkeypatch.setattr(_cluster, "version", lambda name: "9.9")
    with pytest.raises(UnavailableError, match=r"needs gpucommunity 9\.9 and answers \d"):
        select_device("auto", client)


def test_a_cluster_without_workers_is_an_error(monkeypatch):
    monkeypatch.setattr(_cluster, "_SECONDS_FOR_A_WORKER", 0.1)
    with cluster_of(0) as client, pytest.raises(UnavailableError, match="no worker"):
        select_device("auto", client)


def test_a_bad_address_is_one_clear_line(monkeypatch, capfd):
    def complaint(address):
        assert main(["blocks", "--example=karate", "--scheduler", address]) == 2
        (line,) = capfd.readouterr().err.splitlines()
        return line

    monkeypatch.setattr(_clients, "_SECONDS_TO_CONNECT", 0.2)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        assert "no Dask scheduler answers" in complaint(f"127.0.0.1:{closed.getsockname()[1]}")
    for address in "", "127.0.0.1", "pigeon://127.0.0.1:1":
        assert "tcp://HOST:PORT" in complaint(address)


@pytest.mark.gpu
def test_a_client_without_a_gpu_uses_those_of_its_workers(client, monkeypatch):
    monkeypatch.setattr(_select, "why_no_gpu", lambda: "none here")
    for name in "auto", "gpu":
        spread = select_device(name, client)
        assert (spread.name, spread.cluster.device_name, spread.label) == ("cpu", "gpu", "cpu+gpu")
    assert select_device("cpu", client).label == "cpu"
    runs, graph = LouvainRuns(1, exponential_noise), example("karate")
    assert_same(runs.run(graph, 3, spread), runs.run(graph, 3, spread.local))
    chains = sample_sbm(graph, n_samples=2, warmup=2, thin=1, device="gpu", client=client)
    assert chains.computed_on == "cpu+gpu"


@pytest.mark.gpu
def test_a_client_with_a_gpu_uses_workers_without():
    runs, graph = LouvainRuns(1, exponential_noise), example("karate")
    with cluster_of(1, hide_gpu=True) as client:
        spread = select_device("auto", client)
        assert (spread.name, spread.cluster.device_name, spread.label) == ("gpu", "cpu", "cpu+gpu")
        assert_same(runs.run(graph, 3, spread), runs.run(graph, 3, spread.local))
        with pytest.raises(UnavailableError, match=r"on the Dask worker \S+ no GPU can be used"):
            select_device("gpu", client)
