"""Rows from files: of one that holds a graph or a matrix, or of any number that hold a table."""

import io
import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from ...errors import InputError
from ...storage import PathLike
from ...tables import File, open_files, open_table, reading
from .._rows import Rows, check_size
from . import _graph_files
from ._graphs import Network, network_rows
from ._matrices import matrix_rows
from ._options import ReadOptions
from ._tables import table_rows


def file_rows(paths: Sequence[PathLike], options: ReadOptions) -> Rows:
    return rows_of_files(open_files(paths, options), options)


def rows_of_files(files: Sequence[File], options: ReadOptions) -> Rows:
    for file in files:
        with reading(file.place):
            if (read := _reader_of_graph(file, options)) is None:
                continue
            if len(files) > 1:
                raise InputError(f"{str(file.place)!r} holds a graph and no table; read it alone")
            return read(options)
    return table_rows(open_table(files, options), options)


def _reader_of_graph(file: File, options: ReadOptions) -> Callable[[ReadOptions], Rows] | None:
    if file.columnar_format or not file.is_read:
        return None
    data, suffix = file.content, file.suffix
    if suffix == ".gexf" or (data.startswith(b"<") and b"<gexf" in data[:1000]):
        earlier = options.like.columns.get("weight") if options.like else None
        weight = (earlier or "weight") if options.weight is None else options.weight
        return partial(_network_rows, partial(_graph_files.gexf_network, weight=weight), data)
    if suffix == ".graphml" or data.startswith((b"<?xml", b"<graphml")):
        return partial(_network_rows, _graph_files.graphml_network, data)
    if suffix == ".gml":
        return partial(_network_rows, _graph_files.gml_network, file.text.decode())
    if suffix == ".sif":
        return partial(_network_rows, _graph_files.sif_network, file.text.decode())
    if re.match(rb"(?i)\s*+(%.*+\s*+)*+\*(vertices|network)\s", file.text):
        return partial(_network_rows, _graph_files.pajek_network, file.text.decode())
    if suffix == ".mtx" or file.text.startswith(b"%%MatrixMarket"):
        return partial(_matrix_market_rows, file.text)
    return None


def _matrix_market_rows(data: bytes, options: ReadOptions) -> Rows:
    import scipy.io
    import scipy.sparse

    *shape, n_entries = scipy.io.mminfo(io.BytesIO(data))[:3]
    check_size(rows=n_entries, vertices=max(shape))
    # SciPy cuts a number short at what it does not expect, and crashes without a last line break.
    data = re.sub(rb"\A(.*) integer ", rb"\1 real ", data) + b"\n"
    entries = re.sub(rb"\A(\s*%.*)*", b"", data)
    if stray := entries.lower().translate(None, b"0123456789.+-einfa \t\r\n"):
        raise InputError(f"the matrix holds {chr(stray[0])!r}; write its numbers as in 2.5 or 1e3")
    return matrix_rows(scipy.sparse.coo_array(scipy.io.mmread(io.BytesIO(data))), options)


def _network_rows(parse: Callable[[Any], Network], content: Any, options: ReadOptions) -> Rows:
    import networkx

    try:
        network = parse(content)
    except (
        networkx.NetworkXException,
        SyntaxError,
        LookupError,
        TypeError,
        AttributeError,
    ) as error:
        raise ValueError(error) from error
    return network_rows(network, options)
