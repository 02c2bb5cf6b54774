"""Time the calls of a daily job beside `detect` itself, on a messaging log with text IDs.

The last columns are the share of vertices that keep their number, and of new ones that are tagged.
Then come `track`, beside a chain of `detect` over the same days, and the calls that use a result.
"""

import tempfile
from functools import partial

import numpy as np
import pandas as pd
from timing import common_options, peak_bytes, timed

from gpucommunity import detect, load, read_graph, track
from gpucommunity.graph import datasets

NEW_ROWS = 10_000
CALLS = ("detect", "previous=", "describe", "save", "load", "first predict", "next predict")


def measure(n_vertices, device):
    seconds, run = [], partial(detect, device=device, progress=False)

    def step(call):
        done = timed(call)
        seconds.append(done.seconds)
        return done.result

    log = datasets.messages(n_vertices, days=2).edges
    n_old = int((log["day"] == 1).sum())
    yesterday = run(log[:n_old])
    today, new_rows = read_graph(log[: int(1.05 * n_old)]), log[-NEW_ROWS:]
    step(lambda: run(today))
    result = step(lambda: run(today, previous=yesterday))
    step(result.describe)
    with tempfile.TemporaryDirectory() as folder:
        step(lambda: result.save(folder))
        loaded = step(lambda: load(folder))
    for _ in range(2):
        tags = step(lambda: loaded.predict(new_rows, device=device))
    changes = result.summary["previous"]
    kept = changes["kept_number"] / changes["shared_vertices"]
    shares = {"kept": kept, "tagged": (tags.partition >= 0).mean()}
    return dict(zip(CALLS, seconds, strict=True)) | shares


def tracking(n_vertices, days, device):
    log, options = datasets.messages(n_vertices, days=days).edges, {"device": device}
    follow = partial(track, time="day", window=1, progress=False, **options)

    def chain(result=None):
        for _, rows in log.groupby("day"):
            result = detect(rows, previous=result, progress=False, **options)

    earlier = follow(log[log.day < days])
    one_more = partial(follow, log[log.day == days], previous=earlier)
    retry = partial(follow, log[log.day < days], previous=earlier)
    calls = {
        "track": partial(follow, log),
        "chain": chain,
        "one more day": one_more,
        "retry": retry,
    }
    figures = {name: timed(call).seconds for name, call in calls.items()}
    return figures | {"MB of track": peak_bytes(calls["track"], device) / 1e6}


def tiny_windows(device, n_windows=300):
    ends = np.random.default_rng(0).integers(30, size=(3 * n_windows, 2))
    log = pd.DataFrame(ends, columns=["source", "destination"]).assign(at=lambda t: t.index // 3)
    follow = partial(track, time="at", window=1, device=device, progress=False)
    follow(log[:9])
    return {"ms a window": 1000 * timed(partial(follow, log)).seconds / n_windows}


def using(n_vertices, device):
    log, truth = datasets.messages(n_vertices, days=1)
    result = detect(graph := read_graph(log), device=device, progress=False)
    rng = np.random.default_rng(0)
    table = truth[["vertex"]].assign(
        bad=truth.kind == "ring",
        land=rng.integers(200, size=n_vertices).astype(str),
        spend=rng.lognormal(size=n_vertices),
    )
    # A file of the whole graph is for graphs that Gephi can draw.
    some = None if n_vertices <= 10**5 else range(10)
    with tempfile.TemporaryDirectory() as folder:
        calls = {
            "first explain": partial(result.explain, log.source[0], graph),
            "next explain": partial(result.explain, log.source[1], graph),
            "profile": partial(result.profile, table, device=device),
            "of cores": partial(result.profile, table, by="core", device=device),
            "GraphML": partial(result.export, f"{folder}/a.graphml", graph, communities=some),
            "GEXF": partial(result.export, f"{folder}/a.gexf", graph, communities=some),
        }
        return {name: timed(call).seconds for name, call in calls.items()}


def show(heading, rows):
    for place, (label, figures) in enumerate(rows):
        if place == 0:
            print(f"\n{heading:>16}", *(f"{name:>13}" for name in figures))
        print(f"{label:>16}", *(f"{each:>13.3f}" for each in figures.values()), flush=True)


def main():
    options = common_options(__doc__).parse_args()
    print(f"Seconds; predict gets {NEW_ROWS:,} rows")
    sizes, device = (10**4, 10**5, *[10**6] * options.full), options.device
    show("vertices", ((f"{n:,}", measure(n, device)) for n in sizes))
    logs = (1000, 10), (1000, 100), *((n, 3) for n in sizes)
    show("vertices x days", ((f"{n:,} x {days}", tracking(n, days, device)) for n, days in logs))
    show("rows a window", [("3", tiny_windows(device))])
    show("vertices", ((f"{n:,}", using(n, device)) for n in (1000, *sizes)))


if __name__ == "__main__":
    main()
