"""The steps that ask whether the GPU's answers are right."""

import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import pandas as pd

import gpucommunity as gc
from gpucommunity.backend import select_device
from gpucommunity.cli._info import check_engines, installed_versions

from .step import Skip

LEAST_AGREEMENT = 0.9


def self_check(step):
    step.write({"facts": {"versions": installed_versions()}})
    with suppress(gc.UnavailableError):
        select_device("gpu")
        step.write({"facts": {"card": _card()}})
    for check in check_engines():
        what = f"{check.device.upper()}, {check.engine} engine"
        is_gpu = (check.device, check.engine) == ("gpu", "native")
        status = {"absent": "failed" if is_gpu else "skipped"}.get(check.status, check.status)
        step.say(what, check.detail, status, trace=check.trace)


def _card():
    from cupy.cuda import Device, nvrtc, runtime

    card, driver = runtime.getDeviceProperties(Device().id), runtime.driverGetVersion()
    return (
        f"{card['name'].decode()}, {card['totalGlobalMem'] / 1e9:.0f} GB, compute capability "
        f"{card['major']}.{card['minor']}, driver for CUDA {driver // 1000}.{driver % 1000 // 10}, "
        f"NVRTC {'.'.join(map(str, nvrtc.getVersion()))}"
    )


def detect_on_both(step):
    """Each device reads the input itself, so cuDF is on trial too."""
    inputs = {"karate": lambda: gc.datasets.example("karate").edges}
    if not step.emulated:
        inputs["Les Miserables"] = lambda: gc.datasets.example("lesmis").edges
        inputs["planted"] = lambda: gc.datasets.planted(20_000).edges
        inputs["R-MAT"] = partial(gc.datasets.rmat, 13)
    files = sorted(Path(step.data).glob("*.csv*")) if step.data else []
    files = [path for path in files if ".truth." not in path.name]
    inputs |= {f"file {number} of --data": path for number, path in enumerate(files, 1)}
    for name, source in inputs.items():
        is_file = isinstance(source, Path)
        with step.case(name, private=is_file) as say:
            step.needs(5)
            say(*_compared(source if is_file else source()))
    if not files:
        step.say("real graphs", "--data names no folder of CSV edge lists", "skipped")


def _compared(data):
    try:
        gc.read_graph(data, device="cpu")
    except gc.InputError:
        raise Skip("it cannot be read without options") from None
    on_gpu, seconds = _detect(data, "gpu")
    found = f"{on_gpu.summary['n_edges']:,} edges, {on_gpu.n_communities:,} communities"
    try:
        on_cpu, cpu_seconds = _detect(data, "cpu")
    except gc.UnavailableError:
        raise Skip(f"{found} in {seconds:.2f} s, but no CPU to compare with") from None
    share = _agreement(on_gpu.vertices.partition, on_cpu.vertices.partition)
    verdict = "the same" if share == 1 else f"{share:.2%} alike"
    result = f"{found}, {verdict}; GPU {seconds:.2f} s with compiling, CPU {cpu_seconds:.2f} s"
    return result, "ok" if share >= LEAST_AGREEMENT else "failed"


def _detect(data, device):
    started = time.perf_counter()
    return gc.detect(data, device=device, progress=False), time.perf_counter() - started


def _agreement(ours, theirs):
    """Return the share of vertices that lie with most of their community, the worse way round."""
    overlaps = pd.DataFrame({"ours": ours, "theirs": theirs}).value_counts()
    return min(overlaps.groupby(side).max().sum() for side in ("ours", "theirs")) / len(ours)
