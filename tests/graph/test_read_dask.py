"""Dask frames, whose rows are summed where they are."""

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from reading import edges_of, rows_of

from gpucommunity import InputError, read_graph
from gpucommunity.graph import read_log
from gpucommunity.graph.readers import ReadOptions, _dask
from gpucommunity.graph.readers import rows_of as raw_rows_of


@pytest.fixture(autouse=True)
def in_this_thread():
    with dask.config.set(scheduler="synchronous"):
        yield


def log(kind, weights, n_rows=600):
    rng = np.random.default_rng(0)
    ends = pd.DataFrame(rng.integers(9, size=(n_rows, 2)), columns=["src", "dst"]).astype(kind)
    return ends if weights is None else ends.assign(weight=rng.choice(weights, n_rows))


@pytest.mark.parametrize(
    ("kind", "weights"),
    [("int64", None), ("str", [1, 2**40, 0]), ("category", [0.1, 1 / 3, 70.7, np.nan])],
)
@pytest.mark.parametrize("n_partitions", [1, 9])
def test_the_graph_is_that_of_the_whole_table(kind, weights, n_partitions):
    table = log(kind, weights)
    table.loc[[3, 500], "dst"] = None
    options = {"missing": "drop", "directed": True}

    graph = read_graph(dd.from_pandas(table, n_partitions), **options)

    expected = read_graph(table, **options)
    assert (edges_of(graph), graph.report) == (edges_of(expected), expected.report)
    assert rows_of(graph.arcs) == rows_of(expected.arcs)


def test_only_the_sums_come_here():
    rows = raw_rows_of(dd.from_pandas(log("int64", [1, 2, 3], 20_000), 4), ReadOptions())

    assert (len(rows.source), rows.repeats.sum()) == (81, 20_000)


@pytest.mark.parametrize(
    ("weight", "message"),
    [(-2.5, "2 rows have a negative"), (np.inf, "2 rows have an infinite"), ("x", "not a number")],
)
def test_a_bad_weight_is_not_summed_away(weight, message):
    table = pd.DataFrame({"src": 1, "dst": 2, "weight": [9, weight, weight]})

    with pytest.raises(InputError, match=message):
        read_graph(dd.from_pandas(table, 2))


def test_other_columns():
    frame = dd.from_pandas(pd.DataFrame({"src": 1, "dst": 2, "day": [1, 1, 2]}), 2)

    with pytest.raises(InputError, match="weight='day'"):
        read_graph(frame)
    days = read_log(frame, "day")
    assert edges_of(days.graph(np.flatnonzero(days.time == 1))) == [(1, 2, 2)]


@pytest.mark.rapids
def test_a_cudf_partition_gives_the_same_terms():
    import cudf

    table, labels = log("str", [0.1, 7, 0, np.nan]), {"source": "src", "weight": "weight"}

    terms = _dask._terms(cudf.from_pandas(table), labels, ReadOptions())

    pd.testing.assert_frame_equal(terms.to_pandas(), _dask._terms(table, labels, ReadOptions()))


def test_a_spare_column_of_numbers_is_noticed_in_text():
    rows = log("str", None).assign(note="x", calls="3")

    with pytest.raises(InputError, match="weight='calls'"):
        read_graph(dd.from_pandas(rows, 2))


def test_all_partitions_have_one_decimal_mark():
    frame = dd.from_pandas(pd.DataFrame({"src": 1, "dst": [2, 3], "weight": ["1.200", "2,5"]}), 2)

    with pytest.raises(InputError, match="--decimal"):
        read_graph(frame)
    assert edges_of(read_graph(frame, decimal=",")) == [(1, 2, 1200), (1, 3, 2.5)]
