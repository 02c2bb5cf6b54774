"""A stand-in for cuGraph's graph, as a caller would hand one to `read_graph`."""

import cudf
import pandas as pd
from call_log import recorded

__version__ = "26.10.0"


class Graph:
    @recorded
    def __init__(self, m_graph=None, directed=False):
        self._directed = directed

    @recorded
    def from_cudf_edgelist(
        self, input_df, source="source", destination="destination", edge_attr=None, weight=None
    ):
        """Keep the least weight of repeated rows, and no vertex that has no edge."""
        if not isinstance(input_df, cudf.DataFrame):
            raise TypeError("input should be a cudf.DataFrame")
        names = {source: "src", destination: "dst", weight or edge_attr: "weight"}
        names.pop(None, None)
        arcs = input_df.to_pandas()[list(names)].rename(columns=names)
        arcs = arcs.groupby(["src", "dst"], as_index=False).min()
        if not self._directed:
            both_ways = pd.concat([arcs, arcs.rename(columns={"src": "dst", "dst": "src"})])
            arcs = both_ways.groupby(["src", "dst"], as_index=False).mean()
        self._arcs = arcs.sample(frac=1, ignore_index=True)

    @recorded
    def decompress_to_edgelist(self):
        return cudf.from_pandas(self._arcs)

    @recorded
    def nodes(self):
        return cudf.Series(pd.concat([self._arcs.src, self._arcs.dst]).unique())

    @recorded
    def is_directed(self):
        return self._directed

    @recorded
    def is_multi_gpu(self):
        return False
