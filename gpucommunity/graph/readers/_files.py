"""Rows from files: of one that holds a graph or a matrix, or of any number that hold a table."""

import io
import re
from collections.abc import Callable, Sequence
from typing import Any

from ...errors import InputError
from ...tables import File, open_table, reading
from .._rows import Rows, check_size
from ._graph_files import gexf_network, gml_network, graphml_network, pajek_network, sif_network
from ._graphs import Network, network_rows
from ._matrices import matrix_rows
from ._options import ReadOptions
from ._tables import table_rows


def rows_of_files(files: Sequence[File], options: ReadOptions) -> Rows:
    for file in files:
        with reading(file.place):
            if (rows := _graph_rows(file, options)) is None:
                continue
            if len(files) > 1:
                raise InputError(f"{str(file.place)!r} holds a graph and no table; read it alone")
            return rows
    return table_rows(open_table(files, options), options)


def _graph_rows(file: File, options: ReadOptions) -> Rows | None:
    if file.columnar_format or not file.is_read:
        return None
    data, suffix = file.content, file.suffix
    if suffix == ".gexf" or (data.startswith(b"<") and b"<gexf" in data[:1000]):
        earlier = options.like.columns.get("weight") if options.like else None
        weight = (earlier or "weight") if options.weight is None else options.weight
        return _network_rows(options, gexf_network, data, weight)
    if suffix == ".graphml" or data.startswith((b"<?xml", b"<graphml")):
        return _network_rows(options, graphml_network, data)
    if parse := {".gml": gml_network, ".sif": sif_network}.get(suffix):
        return _network_rows(options, parse, file.text.decode())
    if re.match(rb"(?i)\s*+(%.*+\s*+)*+\*(vertices|network)\s", file.text):
        return _network_rows(options, pajek_network, file.text.decode())
    is_matrix = suffix == ".mtx" or file.text.startswith(b"%%MatrixMarket")
    return _matrix_market_rows(file.text, options) if is_matrix else None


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


def _network_rows(options: ReadOptions, parse: Callable[..., Network], *given: Any) -> Rows:
    from networkx import NetworkXException

    try:
        network = parse(*given)
    except (NetworkXException, SyntaxError, LookupError, TypeError, AttributeError) as error:
        raise ValueError(error) from error
    return network_rows(network, options)
