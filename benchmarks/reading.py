"""Time `read_graph` beside pyarrow, which only reads the input and dictionary-encodes its IDs.

With --cluster, read a log of ten times a Dask worker's memory limit instead.
"""

import resource
import tempfile
import time
import uuid
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import networkx
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
from timing import common_options, timed

from gpucommunity import read_graph
from gpucommunity.graph import datasets

ROWS_A_VERTEX = 12.3  # of datasets.messages
WORKER_BYTES, PARTITION_ROWS = 600 * 10**6, 500_000
ENDS = ["source", "destination"]
URL = (
    "https://www.example.org/a/long/path/that/every/one/of/these/pages/shares/index.html?id={:013}"
)


def tables(n_rows: int) -> Iterator[tuple[str, pd.DataFrame]]:
    """Yield each input's name and rows. The largest have fewer rows, to fit in memory."""
    rng = np.random.default_rng(0)
    log = datasets.messages(max(int(n_rows / ROWS_A_VERTEX), 200)).edges.drop(columns="day")
    yield "text IDs.csv", log[ENDS]
    yield "text IDs, counts.csv", log
    yield "text IDs, fractions.csv", log.assign(weight=rng.uniform(1e-6, 1, len(log)).round(6))
    yield "text IDs, counts.parquet", log
    yield "frame, Arrow text", log[ENDS]
    yield "frame, categories", log[ENDS].astype("category")
    yield "frame, objects", log[ENDS][: n_rows // 2].astype(object)
    del log
    yield "integer IDs.csv", datasets.planted(n_rows // 8).edges
    yield "64-bit IDs.csv", renamed(n_rows, lambda: rng.integers(2**63))
    yield "UUIDs.csv", renamed(n_rows // 2, lambda: str(uuid.UUID(bytes=rng.bytes(16))))
    yield "100-byte URLs.csv", renamed(n_rows // 5, lambda: URL.format(rng.integers(10**13)))
    once = rng.integers(10**12, size=(n_rows // 5, 2))
    yield "text IDs, each once.csv", "user" + pd.DataFrame(once, columns=ENDS).astype(str)


def renamed(n_rows: int, new_id) -> pd.DataFrame:
    edges, truth = datasets.planted(n_rows // 8)
    ids = pd.Series([new_id() for _ in range(len(truth))]).array
    return pd.DataFrame({end: ids.take(edges[end].to_numpy()) for end in ENDS})


def stored(frame: pd.DataFrame, path: Path) -> Path | pd.DataFrame:
    if not path.suffix:
        return frame
    table = pa.Table.from_pandas(frame, preserve_index=False)
    if path.suffix == ".csv":
        pyarrow.csv.write_csv(table, path, pyarrow.csv.WriteOptions(quoting_style="none"))
    else:
        pyarrow.parquet.write_table(table, path)
    return path


def read_and_encode(data: Path | pd.DataFrame) -> pa.ChunkedArray:
    if isinstance(data, Path):
        read = pyarrow.csv.read_csv if data.suffix == ".csv" else pyarrow.parquet.read_table
        table = read(data)
    else:
        table = pa.Table.from_pandas(data)
    ends = pa.chunked_array(table["source"].chunks + table["destination"].chunks)
    return (
        ends.unify_dictionaries() if pa.types.is_dictionary(ends.type) else ends.dictionary_encode()
    )


def size_of(ends: pa.ChunkedArray) -> tuple[int, int]:
    """Count the vertices and the edges from pyarrow's codes."""
    codes = np.concatenate([chunk.indices for chunk in ends.chunks], dtype=np.int64).reshape(2, -1)
    pairs = np.sort(codes.min(axis=0) << 32 | codes.max(axis=0))
    return len(ends.chunk(0).dictionary), 1 + np.count_nonzero(np.diff(pairs))


def compare(name: str, data: Path | pd.DataFrame, device: str) -> None:
    ends, *peer = timed(partial(read_and_encode, data), repeats=2)
    expected = size_of(ends)
    del ends
    graph, *ours = timed(partial(read_graph, data, device=device), repeats=2)
    sizes = graph.report.rows, graph.n_vertices, graph.n_edges
    times = (f"{wall:.2f} ({cpu:.2f})" for wall, cpu in (ours, peer, np.divide(ours, peer)))
    show(name, *times, *(f"{n:,}" for n in sizes), "yes" if sizes[1:] == expected else "NO")


def show(name: str, *cells: str) -> None:
    print(f"{name:<25}" + "".join(f"{cell:>13}" for cell in cells), flush=True)


def time_small_inputs(device: str) -> None:
    frame = datasets.example("lesmis").edges
    for name, data in ("frame", frame), ("networkx graph", networkx.les_miserables_graph()):
        seconds = timed(partial(read_graph, data, device=device), repeats=100).seconds
        print(f"254 rows, {name}: {seconds * 1000:.2f} ms")


def log_partition(seed: int) -> pd.DataFrame:
    """Return rows drawn from the same 77,000 or so pairs."""
    pairs, rng = datasets.planted(10_000).edges, np.random.default_rng(seed)
    rows = pairs.take(rng.integers(len(pairs), size=PARTITION_ROWS)).astype(np.int64)
    return rows.assign(weight=rng.integers(1, 9, PARTITION_ROWS)).reset_index(drop=True)


def peak_bytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024


def read_on_a_cluster() -> None:
    import dask.dataframe
    from distributed import Client

    seeds = range(10 * WORKER_BYTES // (24 * PARTITION_ROWS) + 1)
    with Client(
        n_workers=2, threads_per_worker=1, memory_limit=WORKER_BYTES, dashboard_address=None
    ) as client:
        log = dask.dataframe.from_map(log_partition, seeds)
        started = time.perf_counter()
        graph = read_graph(log, device="cpu")
        seconds, peaks = time.perf_counter() - started, client.run(peak_bytes).values()
        agrees = graph.edges.weight.sum() == log.weight.sum().compute()
    print(
        f"{graph.report.rows:,} rows ({24 * graph.report.rows / 1e9:.1f} GB) to {graph} in "
        f"{seconds:.0f} s; the total weight agrees: {agrees}\n"
        f"peak memory: {max(peaks) / 1e6:.0f} MB in a worker, of {WORKER_BYTES / 1e6:.0f} allowed, "
        f"and {peak_bytes() / 1e6:.0f} MB here"
    )


def main() -> None:
    parser = common_options(__doc__)
    parser.add_argument("--rows", type=int, default=10**7)
    parser.add_argument("--only", default="", help="the inputs with this in their name")
    parser.add_argument("--cluster", action="store_true")
    arguments = parser.parse_args()
    if arguments.cluster:
        read_on_a_cluster()
        return
    with tempfile.TemporaryDirectory() as folder:
        time_small_inputs(arguments.device)
        print("wall seconds (CPU seconds)")
        show("input", "read_graph", "pyarrow", "ratio", "rows", "vertices", "edges", "counts agree")
        for name, frame in tables(arguments.rows):
            if arguments.only in name:
                path = Path(folder, f"edges{Path(name).suffix}")
                compare(name, stored(frame, path), arguments.device)


if __name__ == "__main__":
    main()
