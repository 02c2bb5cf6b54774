"""Building blocks as the caller sees them."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np

from ... import report
from ...backend import Frame, public_call
from ...options import check_count
from ...partition import number_by_size
from .._pictures import matrix_pictures
from ._search import History

if TYPE_CHECKING:
    from .._ensemble import Ensemble


@dataclass(frozen=True, eq=False, repr=False)
class Assembly:
    """How one sample's communities are put together from blocks.

    Attributes
    ----------
    blocks
        One row a `block`: the `partition` (community) that holds most of it, its `size`, and how
        many `misfits` are elsewhere.
    misfits
        The vertices that are not with their block: `vertex`, `block` and `partition`.
    """

    blocks: Frame
    misfits: Frame

    _repr_html_ = report.notebook_summary("blocks")

    def __repr__(self) -> str:
        return f"<Assembly of {len(self.blocks):,} blocks, with {len(self.misfits):,} misfits>"


class Blocks:
    """One cut of the history in which single vertices merge, two blocks at a time, into one block.

    Attributes
    ----------
    n_blocks
        How many blocks there are.
    information
        Their mean reduced mutual information with the samples, in nats a vertex.
    block_of
        Each vertex's block, as int32 on the ensemble's device.
    """

    def __init__(self, ensemble: "Ensemble", history: History, n_blocks: int) -> None:
        self._ensemble, self._history = ensemble, history
        self.n_blocks = int(n_blocks)
        self.information = float(history.information[n_blocks - 1])
        names = history.merges.cut(self.n_blocks, ensemble.n_vertices, ensemble.device)
        self.block_of = number_by_size(names.astype(np.int32), ensemble.device)

    @cached_property
    @public_call
    def vertices(self) -> Frame:
        """One row a `vertex`, with its `block`: 0..q-1 by falling size."""
        return self._ensemble.index.table({"block": self.block_of.copy()})

    @cached_property
    @public_call
    def curve(self) -> Frame:
        """The `information` of every cut, against its `n_blocks`."""
        information = self._history.information.copy()
        columns = {"n_blocks": np.arange(len(information)) + 1, "information": information}
        return self._ensemble.index.frames.table(columns)

    @cached_property
    @public_call
    def merges(self) -> Frame:
        """One row a merge: the blocks of vertices `kept` and `absorbed` become one of `size`.

        That leaves `n_blocks`.
        """
        index, merges = self._ensemble.index, self._history.merges
        return index.frames.table(
            {
                "n_blocks": np.arange(len(merges.kept), 0, -1),
                "kept": index.ids_of(merges.kept),
                "absorbed": index.ids_of(merges.absorbed),
                "size": merges.kept_size + merges.absorbed_size,
            }
        )

    @public_call
    def cut(self, n_blocks: int) -> "Blocks":
        """Return another cut of the same history, without a new search."""
        check_count("n_blocks", n_blocks, 1, self._ensemble.n_vertices)
        return Blocks(self._ensemble, self._history, n_blocks)

    @public_call
    def assemble(self, sample: int) -> Assembly:
        """Show how the communities of sample number `sample` are built from these blocks."""
        check_count("sample", sample, 0, self._ensemble.n_samples - 1)
        index = self._ensemble.index
        vertices = index.table(
            {"block": self.block_of, "partition": self._ensemble.partitions[sample]}
        )
        cells = vertices.groupby(["block", "partition"], sort=True).size().reset_index(name="fits")
        homes = cells.sort_values(["block", "fits", "partition"], ascending=[True, False, True])
        homes = homes.drop_duplicates("block").reset_index(drop=True)
        sizes = cells.groupby("block", sort=True)["fits"].sum().reset_index(drop=True)
        blocks = homes[["block", "partition"]].assign(size=sizes, misfits=sizes - homes["fits"])
        expected = homes["partition"].take(index.for_caller(self.block_of)).reset_index(drop=True)
        return Assembly(blocks, vertices[vertices["partition"] != expected].reset_index(drop=True))

    def plot(self, kind: str | None = None, *, ax: report.Axes = None) -> report.Axes:
        """Draw "network" (the default), "communities", "information", "coassignment" or "pairs"."""
        pictures: dict[str, report.Picture] = {
            **report.partition_pictures(self.vertices, self._ensemble.sketch(), by="block"),
            "information": partial(report.plot_information, self.curve, chosen=self.n_blocks),
            **matrix_pictures(self._ensemble, self.block_of),
        }
        return report.draw(pictures, kind, ax)

    _repr_html_ = report.notebook_summary("vertices")

    def __repr__(self) -> str:
        return (
            f"<Blocks: {self.n_blocks:,} blocks of {self._ensemble.n_vertices:,} vertices, "
            f"with {self.information:.3f} nats of information a vertex>"
        )
