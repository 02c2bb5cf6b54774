"""Building blocks as the caller sees them."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from ... import report
from ...backend import Array, Frame, Picklable, public_call
from ...errors import InputError
from ...graph import VertexIndex
from ...options import check_count
from ...partition import Partition, fact, number_by_size, table
from .._matrix_pictures import matrix_pictures
from .._samples import Samples, named
from ._search import History


@dataclass(frozen=True, eq=False, repr=False)
class Assembly(Picklable):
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


class _Origin(NamedTuple):
    """What blocks were cut from. A saved folder keeps none of it."""

    ensemble: Samples
    history: History
    block_of: Array


class Blocks(Partition):
    """One cut of the history in which single vertices merge, two blocks at a time, into one block.

    Its `plot` also draws "information" and, unless it was loaded, "coassignment" and "pairs".
    """

    _column = "block"
    _origin: _Origin | None = None

    vertices = table("vertices", "One row a `vertex`, with its `block`: from 0 by falling size.")
    curve = table("curve", "The `information` of every cut, against its `n_blocks`.")
    merges = table(
        "merges",
        "One row a merge: the blocks of the vertices `kept` and `absorbed` become one of `size`, "
        "which leaves `n_blocks`.",
    )
    n_blocks = fact("n_blocks", "How many blocks there are, as `n_communities`.")
    information = fact(
        "information", "Their mean reduced mutual information with the samples, in nats a vertex."
    )

    @property
    def block_of(self) -> Array:
        """Each vertex's block, as int32 on the ensemble's device."""
        origin = self._origin
        return self.labels if origin is None else origin.ensemble.index.to_rows(origin.block_of)

    @public_call
    def cut(self, n_blocks: int) -> "Blocks":
        """Return another cut of the same history, without a new search."""
        ensemble, history, _ = self._require_origin("cut")
        return cut_history(
            ensemble, history, check_count("n_blocks", n_blocks, 1, ensemble.n_vertices)
        )

    @public_call
    def assemble(self, sample: int) -> Assembly:
        """Show how the communities of sample number `sample` are built from these blocks."""
        ensemble, _, block_of = self._require_origin("assemble")
        check_count("sample", sample, 0, ensemble.n_samples - 1)
        index = ensemble.index
        vertices = index.table({"block": block_of, "partition": ensemble.partitions[sample]})
        cells = vertices.groupby(["block", "partition"], sort=True).size().reset_index(name="fits")
        homes = cells.sort_values(["block", "fits", "partition"], ascending=[True, False, True])
        homes = homes.drop_duplicates("block").reset_index(drop=True)
        sizes = cells.groupby("block", sort=True)["fits"].sum().reset_index(drop=True)
        blocks = homes[["block", "partition"]].assign(size=sizes, misfits=sizes - homes["fits"])
        expected = homes["partition"].take(index.for_caller(self.block_of)).reset_index(drop=True)
        return Assembly(blocks, vertices[vertices["partition"] != expected].reset_index(drop=True))

    def _require_origin(self, purpose: str) -> _Origin:
        if self._origin is None:
            raise InputError(
                f"{purpose} needs the samples, which saved blocks lack; "
                "save their ensemble, and call blocks() on it"
            )
        return self._origin

    def _pictures(self) -> dict[str, report.Picture]:
        curve = partial(report.plot_information, self.curve, chosen=self.n_blocks)
        pictures = super()._pictures() | {"information": curve}
        if self._origin is not None:
            pictures |= matrix_pictures(self._origin.ensemble, self.block_of)
        return pictures

    def _headline(self) -> str:
        return (
            f"Blocks: {self.n_blocks:,} blocks of {len(self.vertices):,} vertices, "
            f"with {self.information:.3f} nats of information a vertex"
        )


def cut_history(ensemble: Samples, history: History, n_blocks: int) -> Blocks:
    index, device = ensemble.index, ensemble.device
    names = history.merges.cut(n_blocks, ensemble.n_vertices, device)
    block_of = number_by_size(names.astype(np.int32), device)
    tables = {
        "vertices": partial(index.table, {"block": block_of.copy()}),
        "curve": partial(_curve, history, index),
        "merges": partial(_merges, history, index),
    }
    summary = {"n_blocks": n_blocks, "information": float(history.information[n_blocks - 1])}
    blocks = Blocks("blocks", tables, summary | ensemble.summary_of(block_of), ensemble.sketch())
    blocks._origin = _Origin(ensemble, history, block_of)
    return blocks


def _curve(history: History, index: VertexIndex) -> Frame:
    counts = np.arange(len(history.information)) + 1
    return index.frames.table({"n_blocks": counts, "information": history.information.copy()})


def _merges(history: History, index: VertexIndex) -> Frame:
    merges = history.merges
    return index.frames.table(
        {
            "n_blocks": np.arange(len(merges.kept), 0, -1),
            **named(index, "kept", merges.kept),
            **named(index, "absorbed", merges.absorbed),
            "size": merges.kept_size + merges.absorbed_size,
        }
    )
