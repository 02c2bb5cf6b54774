"""Plain views of a graph, for tests of the readers."""

from gpucommunity.backend import PANDAS


def rows_of(table):
    return list(PANDAS.adopt(table).itertuples(index=False, name=None))


def edges_of(graph):
    return rows_of(graph.edges)


def ids_of(graph):
    return PANDAS.adopt(graph._index.ids).tolist()
