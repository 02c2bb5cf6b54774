"""Time `read_records` on ordinary and awkward tables. Its cost should follow the rows."""

from functools import partial

import numpy as np
import pandas as pd
from timing import common_options, peak_bytes, timed

from gpucommunity import datasets, read_records

VIA = ["email", "card", "device", "ip"]


def customers(n_rows):
    return datasets.customers(n_rows)[["customer", *VIA]]


def groups_of(size, n_rows):
    """Each column deals all the rows into groups afresh."""
    rng = np.random.default_rng(0)
    columns = {name: rng.permutation(n_rows) // min(size, n_rows) for name in VIA}
    return pd.DataFrame({"customer": np.arange(n_rows), **columns})


def payments(n_rows):
    table = customers(n_rows // 10)
    return table.take(np.random.default_rng(0).integers(len(table), size=n_rows))


TABLES = {
    "customers, as text": customers,
    "ten rows a customer": payments,
    "one value in every row": partial(groups_of, np.inf),
    "every value shared by 30": partial(groups_of, 30),
}

if __name__ == "__main__":
    parser = common_options(__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[10**5, 10**6])
    arguments = parser.parse_args()
    for n_rows in arguments.rows + [10**7] * arguments.full:
        for name, make in TABLES.items():
            read = partial(
                read_records, make(n_rows), entity="customer", via=VIA, device=arguments.device
            )
            done = timed(lambda read=read: read().n_edges)
            memory = peak_bytes(read, arguments.device) / n_rows
            print(
                f"{n_rows:>10,} rows, {name}: {done.result:,} edges in {done.seconds:.2f} s "
                f"({done.cpu_seconds:.2f} s of CPU), {memory:.0f} bytes a row",
                flush=True,
            )
