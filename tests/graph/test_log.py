"""Rows that are read once, for the graphs of any of them; and tables of vertices."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from reading import edges_of, rows_of

from gpucommunity import InputError, read_graph
from gpucommunity.backend import PANDAS
from gpucommunity.graph import read_log, read_vertex_table


@pytest.mark.parametrize(
    "options", [{}, {"bipartite": True}, {"directed": True, "vertices": ["v0", "zed"]}]
)
@pytest.mark.parametrize("n_chosen", [5, 150])
def test_the_graph_of_some_rows_is_what_reading_them_gives(device, options, n_chosen):
    rng = np.random.default_rng(0)
    names = np.array([None] * 20 + [f"v{number}" for number in range(400)])
    table = pd.DataFrame(
        {
            "src": rng.choice(names, 300),
            "dst": rng.choice(names[:60], 300),
            "weight": rng.choice([0, 0.1, 0.7, 3, np.nan], 300),
        }
    )
    options = {"missing": "drop", "device": device.name, **options}
    log = read_log(table.assign(when=range(300)), "when", **options)
    chosen = rng.choice(300, n_chosen, replace=False)

    graph, expected = log.graph(chosen), read_graph(table.iloc[chosen], **options)

    assert (edges_of(graph), graph.report) == (edges_of(expected), expected.report)
    assert graph.index.keys() == expected.index.keys()
    assert log.time.tolist() == [*range(300)]


def test_the_time_stays_as_it_came(tmp_path):
    (tmp_path / "log.txt").write_text("1 2 5 0100\n2 3 6 0200\n")
    graph = nx.MultiGraph(
        [(1, 2, {"at": "0100", "weight": 5}), (2, 3, {"at": "0200", "weight": 6})]
    )
    graph.add_node(9)

    for log in read_log(tmp_path / "log.txt", 4), read_log(graph, "at"):
        assert PANDAS.adopt(log.time).tolist() == ["0100", "0200"]
        assert edges_of(part := log.graph(np.array([1]))) == [(2, 3, 6)]
        assert part.n_vertices == 2
    with pytest.raises(InputError, match=r"time= .*'day'"):
        read_log(graph, "day")


def test_a_table_of_vertices(tmp_path):
    text = "Accounts\nbad;ID;score;zip;n;land\nTRUE;7.0;2,5;0123;1;NA\nfalse;8;;4567;2;DE\n"
    (tmp_path / "a.csv").write_text(text)
    pd.DataFrame({"account": ["007"], "bad": [True]}).to_parquet(tmp_path / "a.parquet")

    table = read_vertex_table(tmp_path / "a.csv")

    assert [*table] == ["vertex", "bad", "score", "zip", "n", "land"]
    assert rows_of(table.fillna(-1.0)) == [
        (7, True, 2.5, "0123", 1, "NA"),
        (8, False, -1, "4567", 2, "DE"),
    ]
    assert rows_of(read_vertex_table(tmp_path / "a.parquet")) == [("007", True)]
