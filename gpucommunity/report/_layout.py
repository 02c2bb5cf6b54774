"""Where groups and vertices go. Places are complex numbers, and nothing is random."""

import numpy as np

_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))
_PARTNERS = 3
_WIDTH_TO_HEIGHT = 1.55


def spiral(rank: np.ndarray) -> np.ndarray:
    """Return the places of a sunflower's seeds, which are at least 1 apart."""
    return 0.66 * np.sqrt(rank + 0.5) * np.exp(1j * _GOLDEN_ANGLE * rank)


def strongest(links: np.ndarray) -> np.ndarray:
    """Keep each group's few strongest links to others, in a symmetric matrix of weights."""
    links = links * (1 - np.eye(len(links)))
    kept = np.zeros(links.shape, bool)
    partners = np.argsort(-_affinity(links), axis=1, kind="stable")[:, :_PARTNERS]
    np.put_along_axis(kept, partners, True, axis=1)
    return links * (kept | kept.T)


def place_discs(radii: np.ndarray, links: np.ndarray) -> np.ndarray:
    """Return the centres of discs that do not overlap, with linked ones near each other."""
    touching = radii[:, None] + radii
    distances = _path_lengths(touching * (strongest(links) > 0), touching)
    places = _level(_relax(_unfold(distances), distances))
    # A gentle squeeze closes the gaps and fills a page that is wider than high.
    for _ in range(len(radii) // 2):
        width, height = np.ptp(places.real), np.ptp(places.imag)
        squeezed = 0.97j * places.imag + places.real * (
            0.97 if width > _WIDTH_TO_HEIGHT * height else 1.02
        )
        places = _push_apart(squeezed, touching, rounds=6)
    return _separate(places, touching)


def place_vertices(
    start: np.ndarray, group: np.ndarray, linked: np.ndarray, radii: np.ndarray
) -> np.ndarray:
    """Let vertices leave their places in their groups' discs to follow their edges."""
    same = group[:, None] == group
    spread = np.sqrt(np.maximum(np.bincount(group)[group], 6)) / 2.2
    step = (spread[:, None] + spread) / 2
    distances = _path_lengths(np.where(same, step * (2 - linked), 1.5 * step * linked), step)
    places = _level(_relax(start, distances + 0.7 * step * ~same))
    if np.ptp(places.real) < _WIDTH_TO_HEIGHT * np.ptp(places.imag):
        places = 1.25 * places.real + 1j * places.imag
    return _separate(places, 1.25 * (radii[:, None] + radii))


def radius_among(places: np.ndarray) -> float:
    """Return a radius at which most discs at given places stay apart, and all can be seen."""
    from scipy.spatial import KDTree

    points = np.c_[places.real, places.imag]
    span, gaps = np.ptp(points, axis=0).max() or 1, KDTree(points).query(points, [2])[0]
    return np.clip(0.6 * np.median(gaps), span / 250, span / 35)


def _affinity(links: np.ndarray) -> np.ndarray:
    """Weigh links against their ends' totals, or the largest group would be everyone's partner."""
    root = np.sqrt(links.sum(axis=1))
    return links / np.where(links > 0, root[:, None] * root, 1)


def _path_lengths(lengths: np.ndarray, step: np.ndarray) -> np.ndarray:
    """Return shortest paths, with parts that no path joins a step beyond the farthest."""
    from scipy.sparse.csgraph import shortest_path

    distances = shortest_path(lengths, directed=False)
    joined = np.isfinite(distances)
    return np.where(joined, distances, 0.6 * distances[joined].max() + step)


def _unfold(distances: np.ndarray) -> np.ndarray:
    """Classical scaling, nudged so that no two places coincide."""
    centring = np.eye(len(distances)) - 1 / len(distances)
    values, vectors = np.linalg.eigh(-0.5 * centring @ distances**2 @ centring)
    axes = (vectors * np.sqrt(np.maximum(values, 0)))[:, -2:]
    return axes[:, -1] + 1j * axes[:, 0] + 0.02 * distances.mean() * spiral(np.arange(len(axes)))


def _relax(places: np.ndarray, distances: np.ndarray) -> np.ndarray:
    """Stress majorisation (Gansner, Koren and North, "Graph Drawing by Stress Majorization")."""
    weights = 1 / np.where(np.eye(len(places)), np.inf, distances) ** 2
    inverse = np.linalg.pinv(np.diag(weights.sum(axis=1)) - weights, hermitian=True)
    pulls = weights * distances
    for _ in range(120):
        apart = places[:, None] - places
        forces = (apart * (pulls / np.maximum(np.abs(apart), 1e-9))).sum(axis=1)
        places = np.einsum("ij,j", inverse, forces)
    return places


def _level(places: np.ndarray) -> np.ndarray:
    """Centre the places, and turn their long axis to the horizontal."""
    places = places - places.mean()
    return places * np.exp(-0.5j * np.angle((places**2).sum()))


def _push_apart(places: np.ndarray, least: np.ndarray, rounds: int) -> np.ndarray:
    for _ in range(rounds):
        apart = places[:, None] - places
        distances = np.maximum(np.abs(apart), 1e-9)
        places = places + 0.45 * (apart * (np.maximum(least - distances, 0) / distances)).sum(1)
    return places


def _separate(places: np.ndarray, least: np.ndarray) -> np.ndarray:
    """Return places at least `least` apart: pushed most of the way, and scaled for the rest."""
    places = _push_apart(places + 1e-3 * least.min() * spiral(np.arange(len(places))), least, 80)
    distances = np.abs(places[:, None] - places) + np.diag(np.full(len(places), np.inf))
    return places * max(1, (least / distances).max())
