"""Time the calls of a daily job beside `detect` itself, on a messaging log with text IDs.

The last columns are the share of vertices that keep their number, and of new ones that are tagged.
"""

import tempfile
from functools import partial

from timing import common_options, timed

from gpucommunity import detect, load, read_graph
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
    return *seconds, kept, (tags.partition >= 0).mean()


def main():
    options = common_options(__doc__).parse_args()
    print(f"Seconds; predict gets {NEW_ROWS:,} rows")
    print(f"{'vertices':>10}", *(f"{name:>13}" for name in (*CALLS, "kept", "tagged")))
    for n_vertices in (10**4, 10**5, *[10**6] * options.full):
        figures = measure(n_vertices, options.device)
        print(f"{n_vertices:>10,}", *(f"{each:>13.3f}" for each in figures), flush=True)


if __name__ == "__main__":
    main()
