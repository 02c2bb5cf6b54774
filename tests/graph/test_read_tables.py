import dataclasses
import json
import math
import subprocess
import sys
from collections import defaultdict
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from known import TRIANGLES
from reading import edges_of, ids_of, rows_of

from gpucommunity import InputError, OutOfMemoryError, UnavailableError, read_graph
from gpucommunity.backend import _select, to_host
from gpucommunity.graph import _merge, _read, input_lines, takes_graph


def table(source, destination, weight=None):
    weights = {} if weight is None else {"weight": weight}
    return pd.DataFrame({"source": source, "destination": destination, **weights})


def random_rows(seed, weights):
    rng = np.random.default_rng(seed)
    return table(*rng.integers(12, size=(2, 400)), weights(rng, 400))


WEIGHTS = {
    "counts": lambda rng, n: rng.integers(1, 9, n),
    "large counts": lambda rng, n: rng.integers(1, 2**48, n),
    "fractions": lambda rng, n: rng.random(n),
    "all scales": lambda rng, n: 10 ** rng.uniform(-300, 300, n),
    "subnormal": lambda rng, n: rng.integers(1, 9, n) * 5e-324,
}


@pytest.mark.parametrize("kind", WEIGHTS)
def test_sums_are_those_of_exact_arithmetic(device, kind):
    rows = random_rows(0, WEIGHTS[kind])
    by_edge, by_arc = defaultdict(list), defaultdict(list)
    for u, v, weight in rows_of(rows):
        by_edge[min(u, v), max(u, v)].append(weight)
        by_arc[u, v].append(weight)

    graph = read_graph(rows, directed=True, device=device.name)

    for found, parts in (graph.edges, by_edge), (graph.arcs, by_arc):
        assert rows_of(found[["source", "destination"]]) == sorted(parts)
        exact = [math.fsum(parts[pair]) for pair in sorted(parts)]
        np.testing.assert_allclose(found.weight, exact, rtol=3e-16 * (kind == "all scales"))


@pytest.mark.parametrize("kind", WEIGHTS)
def test_row_order_and_direction_change_no_bit(device, kind):
    rows = random_rows(1, WEIGHTS[kind])
    shuffled = rows.sample(frac=1, random_state=0)
    shuffled.iloc[::2, :2] = shuffled.iloc[::2, 1::-1].to_numpy(copy=True)

    assert edges_of(read_graph(shuffled, device=device.name)) == edges_of(read_graph(rows))


def test_small_weights_add_up_beside_a_large_one(device):
    rows = table(["a"] * 1001, ["b"] * 1001, [2.0**53] + [1.0] * 1000)

    assert edges_of(read_graph(rows, device=device.name)) == [("a", "b", 2**53 + 1000)]


def test_keys_too_wide_to_carry_their_row(device):
    last = 2**30 - 1
    ends = device.frames.xp.asarray(np.array([last, 0] * 10, np.int32))
    weight = device.frames.xp.arange(20.0)

    edges = _merge.merge_rows(ends, ends, weight, last + 1)

    assert [to_host(column).tolist() for column in edges] == [[0, last], [0, last], [100, 90]]


def test_the_report_accounts_for_every_row(device):
    rows = [("a", "b", 1), ("b", "a", 4), ("c", "c", 2), ("d", "a", 0), ("e", None, 1)]
    rows += [("", "a", 1), ("f", "a", None)]
    frame = pd.DataFrame(rows, columns=["src", "dst", "Weight"]).assign(day=1)
    untouched = frame.copy()

    graph = read_graph(frame, missing="drop", device=device.name)

    assert edges_of(graph) == [("a", "b", 5), ("c", "c", 2)]
    assert ids_of(graph) == ["a", "b", "c", "d"]
    assert graph.report.notes() == [
        "1 repeated or reversed row summed",
        "2 rows without an ID dropped",
        "1 row without a weight dropped",
        "2 vertices found only in dropped rows",
        "1 row of weight 0 left out",
        "1 self-loop kept",
        "1 vertex without an edge",
        "columns not used: 'day'",
    ]
    saved = json.loads(json.dumps(dataclasses.asdict(graph.report)))
    assert saved["columns"] == {"source": "src", "destination": "dst", "weight": "Weight"}
    pd.testing.assert_frame_equal(frame, untouched)


@pytest.mark.parametrize("name", [int, str])
def test_listed_vertices_are_added(device, name):
    rows = [(name(u + 1), name(v + 1)) for u, v in TRIANGLES]

    graph = read_graph(rows, vertices=map(name, range(8)), device=device.name)

    assert ids_of(graph) == [name(v) for v in range(8)]
    assert graph.report.isolated_vertices == 2


def test_listed_vertices_in_text_leave_integer_ids_alone():
    assert ids_of(read_graph([(2, 10)], vertices=["10", "3"])) == [2, 3, 10]
    assert ids_of(read_graph([(2, 10)], vertices=["03"])) == ["03", "10", "2"]


@pytest.mark.parametrize("rows", [[], table([], [], []), [(0, 1, 0), (1, 2, 0)]])
def test_vertices_without_edges(device, rows):
    graph = read_graph(rows, vertices=range(3), device=device.name)

    assert (ids_of(graph), edges_of(graph)) == ([0, 1, 2], [])


BIG = 2**53 + 1


@pytest.mark.parametrize(
    ("source", "destination", "expected"),
    [
        ([BIG, 1], [BIG + 1, 1], [1, BIG, BIG + 1]),
        ([-5, 3], [3, 0], [-5, 0, 3]),
        (np.array([2**64 - 1, 2**64 - 2], "u8"), [1, 1], [1, 2**64 - 2, 2**64 - 1]),
        (np.array([BIG, BIG + 1], "u8"), [-1, -1], [-1, BIG, BIG + 1]),
        (np.array([2**63], "u8"), [-1], ["-1", str(2**63)]),
        (np.array([0, 255], "u1"), np.array([1, 2], "i1"), [0, 1, 2, 255]),
        ([1, 2, 9], [2.0, 3.0, np.nan], [1, 2, 3]),
        (pd.array([BIG, None], "Int64"), [1, 2], [1, BIG]),
        (pd.Categorical(["b", None], ["z", "b"]), pd.Categorical(["a", "a"]), ["a", "b"]),
        (pd.Categorical([BIG, None]), [1, 2], [1, BIG]),
        ([1, 2], ["2", "x"], ["1", "2", "x"]),
        ([1, "a", 2.0], ["a", 2, 1], ["1", "2", "a"]),
        (pd.array(["007", "NA", None], "string"), ["7", "é", "x"], ["007", "7", "NA", "é"]),
    ],
)
def test_ids_come_back_unchanged(device, source, destination, expected):
    graph = read_graph(table(source, destination), missing="drop", device=device.name)

    assert [(type(v), v) for v in ids_of(graph)] == [(type(v), v) for v in expected]


def test_turning_ids_into_text_is_reported():
    assert read_graph(table([1], ["x"])).report.notes() == ["IDs of mixed types read as text"]


def test_an_id_that_looks_like_a_gap_is_reported(device):
    assert read_graph(table(["NA"], ["x"]), device=device.name).report.ids_like_gaps == ["NA"]


COLUMNS = {"Target": [2, 3, None], "SRC": [BIG, 2, 1], " weight": [1.5, 2, 1]}


@pytest.mark.parametrize("make", [dict, pa.table, pl.DataFrame, pl.LazyFrame, pa.record_batch])
def test_other_tables(make):
    assert edges_of(read_graph(make(COLUMNS), missing="drop")) == [(2, 3, 2), (2, BIG, 1.5)]


@pytest.mark.parametrize("kind", [pl.String, pl.Categorical, pl.Enum(["b", "a", "c"])])
def test_polars_text(kind):
    frame = pl.DataFrame({"x": ["b", "c", None], "y": ["a", "a", "b"]}).cast(kind)

    assert edges_of(read_graph(frame, missing="drop")) == [("a", "b", 1), ("a", "c", 1)]


@pytest.mark.parametrize(
    ("names", "options", "expected"),
    [
        (["n", "Inviter", "Invitee"], {"source": "inviter", "destination": "Invitee"}, (2, 3, 1)),
        (["a", "weight", "b"], {}, (1, 3, 2)),
        (["a", "n", "b"], {"weight": "n"}, (1, 3, 2)),
        (["source", "target", "weight"], {"weight": False}, (1, 2, 1)),
        (["source", "target", "time"], {"source": "source"}, (1, 2, 1)),
        ([0, 1, 2], {"source": 2, "destination": 1, "weight": 0}, (3, 2, 1)),
    ],
)
def test_choice_of_columns(names, options, expected):
    frame = pd.DataFrame([[1, 2, 3]], columns=names)

    assert rows_of(read_graph(frame, directed=True, **options).arcs) == [expected]


def named(*names):
    return pd.DataFrame([range(len(names))], columns=names)


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (table([0, 1, 2], [1, 2, 3], [1, -1, -2]), {}, r"2 rows have a negative.*row 1 \('1', '2'"),
        (table([0], [1], [-1]), {"missing": "drop"}, "negative weight"),
        (table([0, 1], [1, 2], [1, np.inf]), {}, "1 row has an infinite weight, first at row 1"),
        (table([0], [1], [np.nan]), {}, "missing .*weight.*missing='drop' .--missing drop"),
        (table(["a", None], ["b", "c"]), {}, "1 row has a missing ID, first at row 1.*--missing"),
        (table([0], [1], ["many"]), {}, "not a number.*'many'"),
        (table([0], [1], pd.to_datetime([0])), {}, "not real numbers"),
        (table([0, 1], [1, 0], [1e308, 1e308]), {}, "scale them down"),
        (table([0.5], [1]), {}, "0.5 is a float"),
        (table([2.0**53], [1]), {}, "digits lost"),
        (table(np.array([2**24], "f4"), [1]), {}, "digits lost"),
        (table([4.47911e11], [4.47912e11]), {}, "spreadsheet"),
        (table(["4.47911E+11"], ["ann"]), {}, "spreadsheet"),
        (table([0], [1], ["1,200"]), {}, "decimal mark"),
        (table([0], [1], [-1]), {}, "^(?!.*weight=False).*negative"),
        (named("source", "target", "count"), {}, "weight='count'.*weight=False"),
        (named("source", "target", "count").astype(str), {}, "weight='count'"),
        (pl.DataFrame({"src": [1], "dst": [2], "n": [0.5]}), {}, "weight='n'"),
        ([{"src": 1, "dst": 2, "n": 3}], {}, "weight='n'"),
        (pd.Series([1]), {}, r"from a pandas\.(core\.series\.)?Series"),
        (table([True], [False]), {}, "of type bool"),
        (table([], []), {}, "no complete row"),
        (named("Num", "Inviter", "Invitee", "MsgCount"), {}, "'Num', .*--source.*--destination"),
        (named("source", "src", "dst"), {}, "could each be the source"),
        (named("a", "a", "b"), {"source": "a", "destination": "b"}, "could each be"),
        (named("a", "b"), {"weight": "n"}, "--weight.*'n'.*has 'a', 'b'"),
        (named("a", "b"), {"source": "a", "destination": "a"}, "named twice"),
        (named("a", "b"), {"missing": "skip"}, "--missing"),
        (named("a", "b"), {"vertices": "abc"}, "list or column"),
        (named("a", "b"), {"vertices": [1, None]}, "missing ID"),
        (named("a", "b"), {"vertices": range(10**12)}, "the limit is"),
        (np.eye(3), {}, "scipy.sparse"),
        ([(0, 1), (1, 2, 3)], {}, "pairs or triples"),
        ({"a": [1], "b": [1, 2]}, {}, "one length"),
        (3, {}, "cannot read a graph from"),
    ],
)
def test_bad_input_gets_one_clear_line(device, data, options, message):
    with pytest.raises(InputError, match=message) as caught:
        read_graph(data, device=device.name, **options)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    "weights",
    [["0.1", " 1e3"], ["0,1", "1.000,0"], [Decimal("0.1"), 1000], pd.array([0.1, 1000], "Float64")],
)
def test_weights_of_other_types(weights):
    assert edges_of(read_graph(table([0, 1], [1, 2], weights))) == [(0, 1, 0.1), (1, 2, 1000)]


def test_the_keys_of_a_group_by_are_columns():
    sums = table([1, 1], [2, 2], [3, 4]).assign(n=5).groupby(["source", "destination"]).sum()

    for frame in sums, sums.reset_index("destination"):
        assert edges_of(read_graph(frame)) == [(1, 2, 7)]


@pytest.mark.parametrize(
    ("data", "options", "expected"),
    [
        (named("a", "b", "n"), {"weight": "n"}, ["weights from 'n'", "directions ignored"]),
        (
            named("src", "dst", "n"),
            {"weight": False},
            ["unweighted: each row counts 1", "directions ignored", "columns not used: 'n'"],
        ),
        ([(0, 1, 2)], {}, ["directions ignored", "column 2 read as the weight"]),
        (
            named("a", "b"),
            {"bipartite": True},
            ["unweighted: each row counts 1", "two sides: 1 of 'a' and 1 of 'b'"],
        ),
    ],
)
def test_every_choice_is_stated(data, options, expected):
    summary = json.loads(json.dumps(read_graph(data, **options).summary()))

    first, *others = input_lines(summary)

    assert first == "Read 2 vertices and 1 edge from 1 row."
    assert [line.strip() for line in others] == expected
    assert "  directions ignored" not in input_lines(summary, directed=True)


def test_a_computing_call_points_to_read_graph():
    @takes_graph
    def compute(graph, *, device="auto"):
        return device

    assert compute(TRIANGLES, device="cpu") == "cpu"
    with pytest.raises(InputError, match=r"read_graph\(data, source=\.\.\.\)"):
        compute(TRIANGLES, source="a")


def test_codes_of_match_by_text():
    numbers, words = read_graph([(7, 10), (10, BIG)]), read_graph([("7", "007"), ("7", "x")])

    assert numbers.index.codes_of([10, BIG - 1, BIG, None]).tolist() == [1, -1, 2, -1]
    assert numbers.index.codes_of(pd.Series(["007", "7", "x"])).tolist() == [-1, 0, -1]
    assert words.index.codes_of(np.array([8, 7, 7])).tolist() == [-1, 1, 1]
    assert words.index.codes_of([]).tolist() == []


def test_reading_needs_no_compiled_kernels(monkeypatch):
    def absent():
        raise UnavailableError("no compiler")

    monkeypatch.setattr(_select, "host_library", absent)

    assert read_graph(TRIANGLES, device="cpu").n_edges == 6


def test_running_out_of_memory_gives_the_sizes(monkeypatch):
    def exhausted(*args, **options):
        raise MemoryError

    monkeypatch.setattr(_read, "build_log", exhausted)

    with pytest.raises(OutOfMemoryError, match=r"needs about .* GB free"):
        read_graph(TRIANGLES)


def test_reading_a_file_loads_no_other_graph_library(tmp_path):
    path = tmp_path / "edges.csv"
    path.write_text("1,2\n")
    program = (
        "import sys, gpucommunity; gpucommunity.read_graph(sys.argv[1], device='cpu');"
        "print({'networkx', 'scipy', 'polars', 'cudf', 'cupy'} & set(sys.modules))"
    )

    assert subprocess.check_output([sys.executable, "-c", program, path]).strip() == b"set()"


@pytest.mark.rapids
@pytest.mark.parametrize("device_name", ["gpu", "cpu"])
@pytest.mark.parametrize("kind", ["int64", "float64", "str", "category"])
def test_cudf_tables_come_back_as_cudf(kind, device_name):
    import cudf

    rows = random_rows(2, WEIGHTS["fractions"]).astype({"source": kind, "destination": kind})
    rows.loc[3, "weight"] = np.nan
    expected = read_graph(rows, missing="drop", device="cpu")

    graph = read_graph(cudf.from_pandas(rows), missing="drop", device=device_name)

    assert isinstance(graph.edges, cudf.DataFrame)
    assert (edges_of(graph), graph.report) == (edges_of(expected), expected.report)
    assert to_host(graph.index.codes_of([ids_of(graph)[4], "x"])).tolist() == [4, -1]


def test_arrow_text_of_either_width_is_one_type():
    narrow, wide = (pd.ArrowDtype(kind) for kind in (pa.string(), pa.large_string()))
    ends = {"source": pd.array(["a", "b"], narrow), "destination": pd.array(["b", "c"], wide)}

    graph = read_graph(pd.DataFrame(ends), vertices=["z"])

    assert graph.index.ids.tolist() == ["a", "b", "c", "z"]


@pytest.mark.parametrize("hold", [list, np.array, pd.DataFrame])
def test_a_header_among_the_rows_is_refused(hold):
    with pytest.raises(InputError, match="looks like a header"):
        read_graph(hold([["Source", "Target"], ["a", "b"], ["b", "c"]]))


def test_a_count_does_not_stand_in_for_an_absent_end():
    with pytest.raises(InputError, match="cannot tell the two ends"):
        read_graph({"target": [1, 2], "count": [5, 3]})


def test_bytes_are_the_text_that_they_spell():
    graph = read_graph(table([b"a", "\u00e9".encode()], ["\u00e9", "c"]))

    assert ids_of(graph) == ["a", "c", "\u00e9"]
