"""Boss, manager and member: who holds each role, and the assignment of least expected loss."""

from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from ..backend import PANDAS, WARP_LANES, Array, Device, Frame
from ..errors import InputError

ROLES = ("boss", "manager", "member")
BOSS, MANAGER, MEMBER = range(3)
WHOLE = 232_792_560
"""One post, in parts that up to 22 equals can share exactly. As in kernels/noise/roles.cu."""


class Posts(NamedTuple):
    """By vertex, int64: the parts of each post that it held, and of others that it managed."""

    boss: Array
    manager: Array
    managed: Array


def count_posts(strengths: Array, partitions: Array, device: Device) -> Array:
    """Return the rows of `Posts`, from each variant's strengths and communities."""
    xp = device.xp
    n_variants, n_vertices = partitions.shape
    posts = xp.zeros((len(Posts._fields), n_vertices), xp.int64)
    counts = {
        name: xp.zeros(partitions.size, xp.int32) for name in ("n_bosses", "n_best_others", "size")
    }
    device.launch(
        "count_posts",
        device.blocks(n_variants, lanes=WARP_LANES, steps=8 * n_vertices),
        strengths=strengths,
        partitions=device.asarray(partitions),
        n_variants=n_variants,
        n_vertices=n_vertices,
        communities=SimpleNamespace(best_other=xp.zeros(partitions.size, xp.int64), **counts),
        posts=Posts(*posts),
    )
    return posts


def read_loss(loss: Any) -> np.ndarray:
    """Return the loss matrix, true role by assigned role. By default every mistake costs 1."""
    if loss is None:
        return 1 - np.eye(len(ROLES))
    remedy = "pass 3 rows (the true boss, manager, member) of 3 finite numbers (the role assigned)"
    try:
        matrix = np.array(loss, np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"loss is not a table of numbers; {remedy}") from error
    if matrix.shape != (3, 3) or not np.isfinite(matrix).all():
        raise InputError(f"loss has shape {matrix.shape} or is not finite; {remedy}")
    return matrix


def likely_leaders(roles: Frame, most: int) -> Frame:
    """Return the rows of a table of roles that lead the most others."""
    roles = PANDAS.adopt(roles)
    return roles[roles["followers"] > 0].nlargest(most, "followers")


def cheapest_roles(expected_loss: np.ndarray) -> np.ndarray:
    """Return each vertex's cheapest role. Ties go to the humbler one."""
    return MEMBER - expected_loss[:, ::-1].argmin(axis=1)


def cheapest_hierarchy(expected_loss: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Return the cheapest roles with one boss, and one manager in each group that has anyone else.

    Once the boss is fixed each group just takes its cheapest manager, so every boss can be tried.
    """
    as_boss, as_manager = (expected_loss[:, role] - expected_loss[:, MEMBER] for role in range(2))
    order = np.lexsort((as_manager, groups))
    sizes = np.bincount(groups)
    starts = sizes.cumsum() - sizes
    first, second = order[starts], order[starts + (sizes > 1)]
    # A boss taken from the managers leaves the post to the group's runner-up, if there is one.
    as_boss[first] += np.where(sizes > 1, as_manager[second], 0) - as_manager[first]
    boss = as_boss.argmin()
    roles = np.full(len(groups), MEMBER)
    roles[np.where(first == boss, second, first)] = MANAGER
    roles[boss] = BOSS
    return roles
