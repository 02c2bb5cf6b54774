"""The partitions that chains start from."""

import numpy as np

from ..backend import Array, stream_key
from ..graph import Graph
from ._chains import scores_of
from ._ladder import Ladder
from ._model import Model
from ._spectral import spectrum_of

_PAPER_GROUPS = 25
_RANDOM_GROUPS = (8, 2, 25, 4)
# On a larger graph, a random start is still far behind when the first laggards are replaced.
_LARGEST_FOR_RANDOM_STARTS = 100_000


def paper_starts(model: Model, n_chains: int, random_state: int) -> Array:
    """Return the paper's start for each chain: 25 random groups."""
    return _random_partitions(model, np.full(n_chains, _PAPER_GROUPS), random_state)


def mixed_starts(
    graph: Graph, model: Model, ladder: Ladder, n_chains: int, random_state: int
) -> Array:
    """Start half of the chains from the best guess, a quarter from the next, the rest at random."""
    xp, best = model.device.xp, int(ladder.scores.argmax())
    one_group = xp.zeros((1, model.n_vertices), xp.int32)
    if ladder.scores[best] > scores_of(model, one_group)[0]:
        guesses = ladder.rungs[best : best + 2]
    else:  # Louvain divides any graph, and chains are slow to forget groups that it made up.
        guesses = xp.concatenate(
            [
                spectrum_of(graph, model.device).partitions(
                    stream_key(random_state, "sbm", "spectral"), 1, model.device
                ),
                ladder.rungs[best][None],
            ]
        )
    starts = guesses[model.device.asarray(np.resize([0, len(guesses) - 1, 0, 0], n_chains))]
    if model.sweep_cost <= _LARGEST_FOR_RANDOM_STARTS:
        groups = np.resize(_RANDOM_GROUPS, len(starts[2::4]))
        starts[2::4] = _random_partitions(model, groups, random_state)
    return starts


def _random_partitions(model: Model, groups: np.ndarray, random_state: int) -> Array:
    """Return, for each count of groups, one random vertex in each and the rest in any."""
    n = model.n_vertices
    rng = np.random.default_rng(stream_key(random_state, "sbm", "random starts"))
    groups, position = np.minimum(groups, n)[:, None], np.arange(n, dtype=np.int32)
    labels = rng.integers(groups, size=(len(groups), n), dtype=np.int32)
    return model.device.asarray(rng.permuted(np.where(position < groups, position, labels), axis=1))
