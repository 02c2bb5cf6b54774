"""The steps that time the GPU. Targets are an H100's, from docs/performance.md."""

import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from functools import partial

import cupy

import gpucommunity as gc

ON_GPU = {"device": "gpu", "progress": False}
ROWS_A_SECOND = 2e6  # that a host makes and reads, at a guess
MOST_KERNELS_SHOWN = 5


def seconds_of(work):
    started = time.perf_counter()
    result = work()
    cupy.cuda.get_current_stream().synchronize()
    return time.perf_counter() - started, result


def measure(step, what, prepare, target=None):
    """Report the best warm time of the work that `prepare` returns, and the modularity it finds."""
    with step.case(what) as say:
        step.needs(3)
        work = prepare()
        first, found = seconds_of(work)
        warm = []
        for _ in range(1 if step.emulated else 3):
            if step.seconds_left > 2 * min([first, *warm]) + 2:
                warm.append(seconds_of(work)[0])
        quality = f", modularity {found.modularity:.4f}" if hasattr(found, "modularity") else ""
        report(step, say, min(warm or [first]), target, quality + ("" if warm else ", first call"))


def report(step, say, seconds, target, more=""):
    if step.emulated:
        say(f"ran on a small stand-in{more}")
        return
    if target is not None:
        more += f"; target {target:g} s {'met' if seconds <= target else 'MISSED'}"
    say(f"{seconds:.3g} s{more}", seconds=seconds, target=target)


class Planted:
    """Planted graphs on the GPU. It keeps the last one."""

    def __init__(self, step):
        self._step, self._last = step, {}

    def __call__(self, n_vertices):
        if n_vertices not in self._last:
            self._last.clear()
            size = {"n_vertices": 24, "group_size": 8, "degree": 6, "mixing": 0.05}
            if not self._step.emulated:
                self._step.needs(8 * n_vertices / ROWS_A_SECOND)
                size = {"n_vertices": n_vertices}
            self._last[n_vertices] = gc.read_graph(gc.datasets.planted(**size).edges, device="gpu")
        return self._last[n_vertices]


def cold_start(step):
    words = "louvain --example karate" if step.emulated else "detect --example lesmis"
    command = [sys.executable, "-m", "gpucommunity", *words.split(), "--device", "gpu"]
    with tempfile.TemporaryDirectory(dir=".") as cache:
        variables = os.environ | {"CUPY_CACHE_DIR": cache, "CUDA_CACHE_PATH": cache}
        run = partial(subprocess.run, command, env=variables, capture_output=True, text=True)
        for what, target in ("no kernel cached", 10), ("kernels cached", 2):
            with step.case(f"`{words}` in a new process, {what}") as say:
                seconds, finished = seconds_of(run)
                if finished.returncode:
                    say(f"exit status {finished.returncode}", "failed", trace=finished.stderr)
                else:
                    report(step, say, seconds, target)


def louvain(step):
    planted = Planted(step)
    for n_vertices, target in (10**5, None), (10**6, None), (10**7, 0.15):
        for engine in "native", "cugraph":
            measure(
                step,
                f"{n_vertices:,} vertices, {engine} engine",
                lambda n=n_vertices, e=engine: partial(gc.louvain, planted(n), engine=e, **ON_GPU),
                target if engine == "native" else None,
            )


def samplers(step):
    planted, example = Planted(step), gc.datasets.example

    def draw(sampler, graph, n_samples, **few):
        options = {"n_samples": 8, **few} if step.emulated else {"n_samples": n_samples}
        return partial(sampler, graph, **options, **ON_GPU)

    def to_blocks():
        sample = draw(
            gc.sample_sbm,
            planted(1) if step.emulated else example("lesmis"),
            10**4,
            warmup=2,
            thin=1,
        )
        return lambda: sample().blocks()

    pool = partial(draw, gc.sample_pool)
    measure(
        step, "pool: 1,000 variants of 10,000 vertices", lambda: pool(planted(10**4), 1000), 0.1
    )
    measure(step, "pool: a million variants of karate", lambda: pool(example("karate"), 10**6), 0.3)
    measure(step, "block model: 10,000 samples of Les Miserables, to blocks", to_blocks, 0.5)


def detect(step):
    planted = Planted(step)

    def prepare(n_vertices, target):
        step.needs(0 if step.emulated else target + 8 * n_vertices / ROWS_A_SECOND)
        return partial(gc.detect, planted(n_vertices), **ON_GPU)

    for n_vertices, target in (125_000, 1), (10**7, 90):
        measure(step, f"{8 * n_vertices:,} edges", partial(prepare, n_vertices, target), target)


def profile(step):
    planted, events = Planted(step), _time_every_launch()
    calls = {
        "louvain": (partial(gc.louvain, engine="native"), 10**6),
        "detect": (gc.detect, 125_000),
    }
    for name, (call, n_vertices) in calls.items():
        with step.case(f"`{name}`, {8 * n_vertices:,} edges") as say:
            work = partial(call, planted(n_vertices), **ON_GPU)
            work()
            events.clear()
            total = 1000 * seconds_of(work)[0]
            kernels = {
                kernel: {
                    "launches": len(pairs),
                    "ms": sum(cupy.cuda.get_elapsed_time(*p) for p in pairs),
                }
                for kernel, pairs in events.items()
            }
            ranked = sorted(kernels.items(), key=lambda item: -item[1]["ms"])
            shown = (
                f"{k} {v['ms']:.1f} in {v['launches']}" for k, v in ranked[:MOST_KERNELS_SHOWN]
            )
            ours = sum(kernel["ms"] for kernel in kernels.values())
            say(
                f"{total:.1f} ms, {ours:.1f} in our kernels: {', '.join(shown)}",
                kernels=dict(ranked),
            )


def _time_every_launch():
    """Return a dict that will hold each kernel's pairs of CUDA events."""
    events, RawModule = defaultdict(list), cupy.RawModule

    class TimedModule:
        def __init__(self, **options):
            self._module = RawModule(**options)
            self.compile = self._module.compile

        def get_function(self, name):
            function = self._module.get_function(name)

            def launch(*arguments):
                start, end = cupy.cuda.Event(), cupy.cuda.Event()
                start.record()
                function(*arguments)
                end.record()
                events[name].append((start, end))

            launch.kernel = function.kernel  # for the query of its occupancy
            return launch

    cupy.RawModule = TimedModule
    return events
