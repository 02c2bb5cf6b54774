"""Plain views of a graph, for tests of the readers."""

from known import TRIANGLES

from gpucommunity.backend import PANDAS

LETTERS = sorted(("abcdef"[u], "abcdef"[v], 1) for u, v in TRIANGLES)
"""Two triangles and a bridge, on the vertices a to f."""


def rows_of(table):
    return list(PANDAS.adopt(table).itertuples(index=False, name=None))


def edges_of(graph):
    return rows_of(graph.edges)


def ids_of(graph):
    return PANDAS.adopt(graph.index.ids).tolist()
