"""A sharded graph."""

from unittest.mock import patch

from clusters import sharded, threaded_cluster

import gpucommunity as gc
from gpucommunity.modularity import Effort
from gpucommunity.modularity.sharded import _levels


def leiden_on_a_cluster(edges, device):
    """With one sweep each way, which reaches all the kernels."""
    with threaded_cluster(2) as client, patch.object(_levels, "USUAL", Effort(1, 1, 0, 0)):
        return [gc.leiden(sharded(client, edges), n_iterations=1, device=device).vertices]


STOPS = [(leiden_on_a_cluster, "hubs")]
