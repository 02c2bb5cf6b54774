"""The tables of a `Result`, from what a method found."""

from ..backend import Array, Device, Frame
from ..ensemble import confused_with, group_stability, placement
from ..graph import Graph
from ..lineage import Lineage, renumbered
from ..partition import overlaps
from ._blocks import building_blocks
from ._cores import NO_CORE, find_cores
from ._finding import Finding
from ._links import community_links, vertex_degrees

_COMMUNITY_COLUMNS = ("partition", "runner_up", "confused_with", "source", "destination")


def make_tables(
    graph: Graph, found: Finding, lineage: Lineage, rate: Array, device: Device, random_state: int
) -> dict[str, Frame]:
    xp, frames = device.xp, graph._index.frames
    block = building_blocks(graph, found, device, random_state)
    piece, n_cores = find_cores(graph, found.independent_samples, device)

    numbers = device.asarray(lineage.numbers)

    def lasting(columns: dict[str, Array]) -> dict[str, Array]:
        return {
            name: renumbered(column, numbers) if name in _COMMUNITY_COLUMNS else column
            for name, column in columns.items()
        }

    def parts(name: str, groups: Array, samples: Array) -> Frame:
        host = numbers[_main_community(groups, found.labels, device)]
        columns = {name: xp.arange(len(host), dtype=xp.int32), "partition": host}
        return frames.table(columns | group_stability(samples, groups, device))

    communities = group_stability(found.samples, found.labels, device)
    communities["confused_with"] = confused_with(found.samples, found.labels, device)
    return {
        "vertices": graph._index.table(
            lasting(
                {
                    "partition": found.labels,
                    **placement(found.samples, found.labels, device)._asdict(),
                    "block": block,
                    "core": xp.where(piece < n_cores, piece, NO_CORE).astype(xp.int32),
                }
            )
        ),
        "communities": frames.table({"partition": numbers, **lasting(communities), "rate": rate}),
        "blocks": parts("block", block, found.samples),
        "cores": parts("core", piece, found.independent_samples).head(n_cores),
        "links": frames.table(lasting(community_links(graph, found.labels, device))),
        "degrees": graph._index.table(vertex_degrees(graph, device)),
        "events": frames.adopt(lineage.events),
        "flows": frames.adopt(lineage.flows),
    }


def _main_community(groups: Array, labels: Array, device: Device) -> Array:
    """Return the community that holds most of each group, the lowest of equals."""
    cells = overlaps(groups[None], labels, device)
    order = device.xp.lexsort(device.xp.stack([cells.reference, -cells.size, cells.community]))
    first = device.xp.diff(cells.community, prepend=-1) > 0
    return cells.reference[order][first].astype(device.xp.int32)
