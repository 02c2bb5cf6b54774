"""Louvain and Leiden on a sharded graph (kernels/modularity/shards.cu).

After Hamann, Strasser, Wagner and Zeitz, "Distributed Graph Clustering using Modularity and Map
Equation". Every sum is of integers, so the answer does not depend on how the rows are shared out.
"""

from ._levels import ShardedRun

__all__ = ["ShardedRun"]
