"""A pool's settings, and the generator that they give for one graph."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import Literal, TypeAlias

import numpy as np

from ..backend import Array, Device, any_true, stream_key, sum_runs, to_host
from ..ensemble import Draw, LouvainRuns, unperturbed
from ..errors import InputError
from ..graph import EdgeList, Graph
from ..modularity import WEIGHT_BITS, Engine, GraphBatch, check_resolution, select_engine
from ..options import check_choice
from ._hierarchy import Hierarchy
from ._placement import Blocks, place, plan_blocks
from ._variants import Variants, links_of

GeneratorName: TypeAlias = Literal["inplace", "block"]

# The mean distance from a whole number, which is 0 for counts and 0.25 for measurements.
_STILL_COUNTS, _MEASUREMENTS = 0.05, 0.2


@dataclass(frozen=True)
class PoolSettings:
    """All that decides a pool's samples, besides the graph and the hierarchy. Fit for JSON."""

    generator: GeneratorName
    p_b: float
    unit: float
    resolution: float
    engine: Engine
    random_state: int

    def runs(self, purpose: str, draw: Draw = unperturbed) -> LouvainRuns:
        key = stream_key(self.random_state, purpose)
        return LouvainRuns(key, draw, self.resolution, self.engine)


def read_settings(
    graph: Graph,
    device: Device,
    *,
    generator: GeneratorName,
    p_b: float,
    unit: float | None,
    resolution: float,
    engine: Engine,
    random_state: int,
) -> PoolSettings:
    """Check the caller's options and settle their defaults."""
    check_choice("generator", generator, GeneratorName)
    if not isinstance(p_b, Real) or not 0 < p_b <= 1:
        raise InputError(f"p_b is {p_b!r}; pass a number above 0 and at most 1")
    if unit is None:
        unit = default_unit(links_of(graph, device).weight, device)
    if not isinstance(unit, Real) or not 0 < unit < math.inf:
        raise InputError(f"unit is {unit!r}; pass the weight of one record, above 0")
    stream_key(random_state)
    # cuGraph takes one graph a call, so a pool uses it only when asked.
    engine = select_engine("native" if engine == "auto" else engine, device)
    return PoolSettings(
        generator, float(p_b), float(unit), check_resolution(resolution), engine, int(random_state)
    )


def default_unit(weights: Array, device: Device) -> float:
    """Return 1 for counts and the median for measurements, with no leap from one to the other."""
    xp, n = device.xp, len(weights)
    if not any_true(weights != xp.rint(weights)):
        return 1.0
    distances = xp.minimum(abs(weights - xp.maximum(xp.rint(weights), 1)), 0.5)
    distance = _total(distances, device) / n
    median = to_host(xp.sort(weights)[(n - 1) // 2 : n // 2 + 1]).mean()
    return median ** np.interp(distance, (_STILL_COUNTS, _MEASUREMENTS), (0, 1))


def _total(values: Array, device: Device) -> float:
    return float(sum_runs(values, device.asarray(np.array([0, len(values)])), device)[0])


@dataclass(frozen=True, eq=False)
class Generator:
    """The `Draw` of a pool, made for one graph. It holds nothing on a device."""

    p_b: float
    unit: float
    scale: float
    """The power of two that takes counts of `unit` to fixed point."""
    blocks: Blocks | None

    @staticmethod
    def of(
        graph: Graph, settings: PoolSettings, hierarchy: Hierarchy | None, device: Device
    ) -> "Generator":
        links = links_of(graph, device)
        if hierarchy is None:
            total = _total(links.weight, device)
        else:
            links = EdgeList(*map(to_host, links))
            total = float(links.weight.sum())
        most = total / settings.unit + len(links.weight)  # however light, a link may draw one unit
        if not math.isfinite(most):
            raise InputError(f"unit is {settings.unit:g}, too small for these weights; raise it")
        scale, blocks = 2.0 ** (WEIGHT_BITS - math.frexp(most)[1]), None
        if hierarchy is not None:
            fixed = (links.weight / settings.unit * scale).astype(np.int64)
            blocks = plan_blocks(links, fixed, hierarchy.classes(), directed=graph.directed)
        return Generator(settings.p_b, settings.unit, scale, blocks)

    def variants(self, graph: Graph, keys: Array, device: Device) -> Variants:
        drawn = Variants.draw(graph, keys, device, p_b=self.p_b, unit=self.unit, scale=self.scale)
        return drawn if self.blocks is None else place(drawn, self.blocks)

    def __call__(self, graph: Graph, keys: Array, device: Device) -> GraphBatch:
        return self.variants(graph, keys, device).batch()
