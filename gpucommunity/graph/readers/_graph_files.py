"""The files that hold a graph and no table: GML, GraphML, GEXF, Pajek, SIF and Matrix Market."""

import io
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from ...errors import InputError
from ...tables import File, fold, id_series, integers_if_so_spelt, is_number, name_the_ends, split
from .._rows import Rows, check_size
from ._graphs import Network, network_rows, networkx_network
from ._matrices import matrix_rows
from ._options import ReadOptions

_GEXF = b"http://gexf.net/1.3"
_GML_TOKEN = re.compile(
    r'"[^"]*"|#.*'
    r"|(?<!\S)(?:(?P<digits>[-+]?\d+)(?=[eE][-+]?\d)|(?P<word>(?:[-+]?Inf|NaN|inf|nan)(?!\S))"
    r"|(?P<key>key(?=\s))|(?P<start>graph\s*\[))"
)


def graph_file_rows(file: File, options: ReadOptions) -> Rows | None:
    """Return None for a file that holds a table."""
    if file.layout or file.columnar_format or not file.is_read:
        return None
    data, suffix = file.content, file.suffix
    if suffix == ".gexf" or (data.startswith(b"<") and b"<gexf" in data[:1000]):
        earlier = options.like.columns.get("weight") if options.like else None
        weight = (earlier or "weight") if options.weight is None else options.weight
        return _network_rows(options, _gexf, data, weight)
    if suffix == ".graphml" or data.startswith((b"<?xml", b"<graphml")):
        return _network_rows(options, _graphml, data)
    if parse := {".gml": _gml, ".sif": _sif}.get(suffix):
        return _network_rows(options, parse, file.text.decode())
    if re.match(rb"(?i)\s*+(%.*+\s*+)*+\*(vertices|network)\s", file.text):
        return _network_rows(options, _pajek, file.text.decode())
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


def _gml(text: str) -> Network:
    import networkx

    def respelt(token: re.Match[str]) -> str:
        # networkx takes 1e-05 for 1, knows only INF and NAN, and refuses repeated edges and keys.
        endings = {"digits": ".0", "key": "_", "start": " multigraph 1 "}
        if token.lastgroup == "word":
            return token[0].upper()
        return token[0].replace("\n", " ") + endings.get(token.lastgroup or "", "")

    graph = networkx.parse_gml(_GML_TOKEN.sub(respelt, text), label=None)
    by_igraph = re.match(r'\s*Creator "igraph', text)
    return _named(graph, ["name", "label"] if by_igraph else ["label", "name"])


def _graphml(content: bytes) -> Network:
    from networkx.readwrite.graphml import GraphMLReader

    class Keys(dict):
        def __missing__(self, key: str) -> dict[str, Any]:
            return {"name": key, "type": str}  # Neo4j does not declare all that it uses

    class Reader(GraphMLReader):
        def find_graphml_keys(self, root: Any) -> tuple[Keys, Any]:
            keys, defaults = super().find_graphml_keys(root)
            return Keys(keys), defaults

        def add_edge(self, graph: Any, edge: Any, keys: Any) -> None:
            _add_edge(graph, edge, self.decode_data_elements(keys, edge))

    reader = _as_text(Reader(force_multigraph=True))
    content = content.replace(b"<graphml>", f'<graphml xmlns="{reader.NS_GRAPHML}">'.encode())
    graphs = list(reader(string=content))
    if len(graphs) != 1:
        raise InputError(f"the file holds {len(graphs)} GraphML graphs; save one to a file")
    (graph,) = graphs
    return _named(graph, ["name", "label"] if _are_positions(graph, "n") else [])


def _gexf(content: bytes, weight: object) -> Network:
    from networkx.readwrite.gexf import GEXFReader

    class Reader(GEXFReader):
        def add_edge(self, graph: Any, edge: Any, keys: Any) -> None:
            self.simple_graph = False
            found = defaultdict(list)
            for value in edge.iterfind("{*}attvalues/{*}attvalue"):
                key = value.attrib["for"]
                found[keys.get(key, {}).get("title", key)].append(value.attrib["value"])
            own = next((name for name in found if fold(name) == "weight"), "weight")
            if static := edge.get("weight"):
                found.setdefault(own, [static])
            found["weight"] = found.pop(own, [])
            for name, spells in found.items():
                if len({*spells}) > 1 and fold(name) == fold(weight):
                    raise InputError(
                        f"an edge's {name[:40]!r} changes over time; export one time, or a table "
                        "for track, or pass weight=False (--unweighted)"
                    )
            found.pop("networkx_key", None)
            _add_edge(graph, edge, {name: spells[0] for name, spells in found.items() if spells})

        def add_viz(self, values: Any, _: Any) -> Any:
            return values

    # networkx knows three spellings of the namespace, and those of some Gephi releases are others.
    content = re.sub(rb"(xmlns=.)http://(www\.)?gexf\.net/1\.[23]\w*", rb"\1" + _GEXF, content)
    graph = _as_text(Reader())(io.BytesIO(content))
    return _named(graph, ["label"] if _are_positions(graph, "n?") else [])


def _as_text(reader: Any) -> Any:
    """Leave all attributes as text, so that one of a wrong or unknown type stops nothing."""
    reader.python_type = defaultdict(lambda: str)
    reader.convert_bool = defaultdict(bool, reader.convert_bool)
    return reader


def _add_edge(graph: Any, edge: Any, values: dict[str, Any]) -> None:
    """networkx's own step lets one edge replace another with the same `id` or `key`."""
    graph.add_edges_from([(edge.attrib["source"], edge.attrib["target"], None, values)])
    if edge.get("type") in ("undirected", "mutual") or edge.get("directed") == "false":
        graph.graph["has_undirected_edges"] = True


def _are_positions(graph: Any, prefix: str) -> bool:
    numbers = [re.fullmatch(rf"{prefix}(\d+)(\.0)?", node) for node in graph]
    return all(number and int(number[1]) <= len(numbers) for number in numbers)


def _named(graph: Any, attributes: list[str]) -> Network:
    """Call the nodes by the first attribute in which each has its own name, else by their `id`."""
    given = ([name for _, name in graph.nodes(data=attribute)] for attribute in attributes)
    names = next(filter(_are_names, given), list(graph))
    directed = graph.is_directed() and "has_undirected_edges" not in graph.graph
    return replace(networkx_network(graph), nodes=_ids(names), directed=directed)


def _are_names(names: Sequence[Any]) -> bool:
    return None not in names and len({*map(str, names)} - {""}) == len(names)


def _ids(names: Sequence[Any]) -> list[Any]:
    return integers_if_so_spelt(id_series(map(str, names))).tolist()


def _pajek(text: str) -> Network:
    """networkx misreads lists and files without labels, and drops a weight that it cannot parse."""
    lines = (line.strip() for line in text.replace("\t", " ").splitlines())
    kept = (line for line in lines if line and not line.startswith("%"))
    section, sizes, labels, edges, used = "", [0], {}, [], set()
    for first, *rest in (split(line, " ") for line in kept):
        if first.startswith("*"):
            section = first.lower()
            if section == "*vertices":
                if sizes[0]:
                    raise InputError("the Pajek file has *Vertices twice; save one network a file")
                sizes = [*map(int, rest[:2])]
            continue
        used.add(section.removesuffix("list"))
        if section == "*vertices":
            labels[int(first)] = rest[0].replace("&#34;", '"') if rest else None
        elif section in ("*edges", "*arcs"):
            # Other attributes follow as pairs, such as `c Blue`.
            has_weight = len(rest) > 1 and (is_number(rest[1]) or len(rest) % 2 == 0)
            edges.append((int(first), int(rest[0]), rest[1] if has_weight else None))
        elif section in ("*edgeslist", "*arcslist"):
            edges += [(int(first), int(other), None) for other in rest]
        else:
            raise InputError(f"the Pajek section {section[:40]!r} is not read; save it as *Edges")
    numbers, n_first = range(1, sizes[0] + 1), sizes[-1]
    check_size(vertices=len(numbers))
    if stray := [end for edge in edges for end in edge[:2] if end not in numbers]:
        raise InputError(f"an edge ends at {stray[0]}, and *Vertices has {sizes[0]}; mend the file")
    names = [labels.get(number) for number in numbers]
    weights = [weight for *_, weight in edges]
    return Network(
        _ids(names if _are_names(names[:n_first]) and _are_names(names[n_first:]) else numbers),
        [(source - 1, target - 1) for source, target, _ in edges],
        "*arcs" in used and "*edges" not in used,
        {"weight": weights} if any(weights) else {},
        [number > n_first for number in numbers],
        two_sided=n_first < sizes[0],
    )


def _sif(text: str) -> Network:
    """Each line is a vertex, alone or with a kind of interaction and any number of partners."""
    position: dict[str, int] = defaultdict(lambda: len(position))
    ends, kinds, separator = [], [], "\t" if "\t" in text else None
    for line in filter(str.strip, re.sub(r"(?m)^#+ .*", "", text).splitlines()):
        source, *rest = filter(None, map(str.strip, line.split(separator)))
        if fault := _not_of_sif(source, rest, text, is_first=not position):
            raise InputError(
                f"the line {line[:60]!r} {fault}, which SIF does not have; if this is a table of "
                "edges, name the file .txt"
            )
        at = position[source]
        ends += [(at, position[target]) for target in rest[1:]]
        kinds += rest[:1] * len(rest[1:])
    return Network(_ids([*position]), ends, True, {"interaction": kinds})


def _not_of_sif(source: str, rest: list[str], text: str, is_first: bool) -> str | None:
    if len(rest) < 2:
        return "has 2 fields" if rest else None
    if re.fullmatch(r"-?\d+\.\d+", rest[-1]) and not is_number(source):
        return "ends in a weight"
    if not is_first:
        return None
    names_the_kinds = re.search("(?i)interaction|type", rest[0]) and text.count(rest[0]) == 1
    return "is a header" if names_the_kinds or name_the_ends(source, rest[1]) else None
