"""`read_records`: the links against enumeration, and which values are hubs."""

import uuid
from collections import Counter
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from gpucommunity import InputError, detect, read_records
from gpucommunity.backend import PANDAS
from gpucommunity.graph.records import _links

VIA = ["card", "device", "ip"]


def read(table, **options):
    via = [name for name in table.columns if name != "account"]
    return read_records(table, **{"entity": "account", "via": via} | options)


def weights(graph):
    return {(a, b): w for a, b, w in PANDAS.adopt(graph.edges).itertuples(index=False)}


def aside(graph):
    return {*PANDAS.adopt(graph.set_aside)[["column", "value"]].itertuples(index=False, name=None)}


def enumerated(table, most):
    found = Counter()
    for name in VIA:
        for _, accounts in table.groupby(name)["account"]:
            holders = sorted({*accounts})
            for pair in combinations(holders, 2) if len(holders) <= most else ():
                found[pair] += (len(holders) - 1) ** -0.5
    return found


def random_rows(seed, n_rows=300):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({name: rng.zipf(1.2, n_rows) % 90 for name in VIA})
    table = table.mask(rng.random(table.shape) < 0.2).astype({"card": "Int64"})
    table["ip"] = table["ip"].map("10.0.0.{:.0f}".format, na_action="ignore")
    return table.assign(account=rng.integers(1000, 1150, n_rows))


def households(n=2000, **planted):
    """Accounts share an IP in pairs. Each keyword is a column, with the rows of some values."""
    table = pd.DataFrame({name: np.arange(n) for name in ["account", *VIA]})
    table["ip"] //= 2
    for name, values in planted.items():
        for value, rows in values.items():
            table.loc[rows, name] = value
    return table


@pytest.mark.parametrize(("seed", "most"), [(0, 2), (1, 6), (2, 1000)])
def test_links_are_those_of_enumeration(seed, most, device, monkeypatch):
    monkeypatch.setattr(_links, "_PAIRS_AT_ONCE", 500)
    table = random_rows(seed)
    graph = read(table, max_shared=most, device=device.name)
    assert weights(graph) == pytest.approx(enumerated(table, most))
    assert graph.n_vertices == table["account"].nunique()


def test_the_order_of_rows_and_columns_changes_nothing():
    table = random_rows(3)
    assert weights(read(table)) == weights(read(table.sample(frac=1, random_state=0).iloc[:, ::-1]))


@pytest.mark.rapids
def test_cudf_gives_the_same_in_cudf():
    import cudf

    table = random_rows(4)
    graph = read(cudf.from_pandas(table))
    assert isinstance(graph.edges, cudf.DataFrame)
    assert (weights(graph), aside(graph)) == (weights(read(table)), aside(read(table)))


@pytest.mark.parametrize("gap", [None, np.nan, "", "  ", "N/A", "null"])
@pytest.mark.parametrize("dtype", [object, "category"])
def test_a_gap_links_nobody(gap, dtype):
    card = pd.Series([gap, gap, "a", "a"], dtype=dtype)
    graph = read(pd.DataFrame({"account": range(4), "card": card, "device": None}))
    assert (weights(graph), aside(graph), graph.n_vertices) == ({(2, 3): 1}, set(), 4)


@pytest.mark.parametrize(
    "values",
    [
        [0.5, 0.25, 0.5],
        [True, False, True],
        pd.to_datetime(["2020-01-01", "2020-01-02", "2020-01-01"]),
        ["007", "7", "007"],
        [2**62 + 1, 2**62, 2**62 + 1],
    ],
)
def test_values_of_any_type_link_if_equal(values):
    assert weights(read(pd.DataFrame({"account": range(3), "card": values}))) == {(0, 2): 1}


@pytest.mark.parametrize(
    "ids",
    [
        pd.Series([30, 10, 20], dtype=np.int32),
        pd.Series(["007", "7", "x"]),
        pd.Series(["3", "1", "2"], dtype="category"),
        pd.Series([uuid.UUID(int=n) for n in (3, 1, 2)]),
    ],
)
def test_results_join_straight_back(ids):
    table = pd.DataFrame({"account": ids, "card": [1, 1, 2]})
    joined = table.merge(detect(read(table)).vertices, left_on="account", right_on="vertex")
    first, second, third = joined["partition"]
    assert first == second != third


def test_placeholders_and_public_addresses_are_set_aside_and_rings_are_not():
    ring, lone_ring = np.arange(0, 80, 2), np.arange(100, 130, 2)
    public = dict(enumerate(np.split(np.arange(1000, 1600), [400, 510, 560, 588]), start=-5))
    table = households(
        card={-1: ring, -2: lone_ring, -3: np.arange(200, 500)},
        device={-1: ring, -3: np.arange(200, 500)},
        ip=public,
    )
    graph = read(table)
    assert aside(graph) == {("card", "-3"), ("device", "-3"), *(("ip", str(n)) for n in public)}
    result = detect(graph)
    assert "5 values of 'ip' set aside: '-5' (held by 400), " in repr(result)
    labels = result.labels
    assert len({*labels[ring]}) == len({*labels[lone_ring]}) == 1
    assert np.bincount(labels).max() <= 2 * len(ring)


def test_a_smaller_value_can_bear_one_out():
    table = households(300, device={-1: range(13), -2: range(20, 33)}, card={-1: range(7)})
    assert aside(read(table)) == {("device", "-2")}


def test_what_is_common_depends_on_the_table():
    teams = pd.DataFrame({"account": range(500), "team": np.arange(500) // 20, "firm": "ours"})
    assert aside(read(teams)) == {("firm", "ours")}
    teams["desk"] = teams["account"] // 2
    assert len(aside(read(teams))) == 26


@pytest.mark.parametrize("n", [20, 300, 200_000])
def test_a_value_in_every_row_links_nobody(n):
    assert read(pd.DataFrame({"account": range(n), "card": 0, "device": 0})).n_edges == 0


def test_options_overrule_the_data():
    table = households(card={-1: range(50), -2: range(50, 53)}, device={-2: range(60, 63)})
    assert aside(read(table)) == {("card", "-1")}
    assert aside(read(table, max_shared=50)) == set()
    assert aside(read(table, max_shared={"device": 2})) == {("card", "-1"), ("device", "-2")}
    assert aside(read(table, max_shared=50, ignore=[-2])) == {("card", "-2"), ("device", "-2")}
    assert aside(read(table, max_shared=50, ignore={"card": "-2"})) == {("card", "-2")}


def test_a_sample_of_pairs_keeps_the_weight_and_the_group(monkeypatch, device):
    monkeypatch.setattr(_links, "_PAIRS_ALWAYS_ALLOWED", 0)
    table = pd.DataFrame({"account": range(600), "card": np.arange(600) % 3})
    graph = read(table, max_shared=200, device=device.name)
    assert graph.n_edges <= 4 * 600
    assert graph.edges["weight"].sum() == pytest.approx(600 * 199**0.5 / 2)
    labels = detect(graph, device="cpu").labels
    assert len({*labels}) == len({*zip(labels, table["card"], strict=True)}) == 3


def test_a_row_without_an_id_is_refused_or_dropped():
    table = pd.DataFrame({"account": ["a", None, "b"], "card": [1, 1, 1]})
    with pytest.raises(InputError, match="1 row has no 'account', first at row 1"):
        read(table)
    graph = read(table, missing="drop")
    assert (weights(graph), graph.report.missing_id_rows) == ({("a", "b"): 1}, 1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"via": []}, "need both entity"),
        ({"via": ["account"]}, "both entity= and in via="),
        ({"max_shared": 0}, "pass a count from 1"),
        ({"ignore": {"crad": [1]}}, "names 'crad'"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        read(households(4), **options)
