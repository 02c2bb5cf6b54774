"""Boss, manager and member: who holds each role, and the assignment of least expected loss."""

from typing import Any

import numpy as np

from ..backend import WARP_LANES, Array, Device
from ..errors import InputError

ROLES = ("boss", "manager", "member")
BOSS, MANAGER, MEMBER = range(3)  # as in kernels/noise/roles.cu


def assign_roles(strengths: Array, partitions: Array, device: Device) -> Array:
    """Return each vertex's role in each variant, from its strength and community there."""
    xp = device.xp
    n_variants, n_vertices = partitions.shape
    roles = xp.empty(partitions.shape, xp.uint8)
    device.launch(
        "assign_roles",
        device.blocks(n_variants, lanes=WARP_LANES, steps=8 * n_vertices),
        strengths=strengths,
        partitions=device.asarray(partitions),
        n_variants=n_variants,
        n_vertices=n_vertices,
        strongest=xp.zeros(partitions.shape, xp.int64),
        manager=xp.full(partitions.shape, n_vertices, xp.int32),
        roles=roles,
    )
    return roles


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
