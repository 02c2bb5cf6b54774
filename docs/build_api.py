"""Print the API reference, from the docstrings. `make docs` writes it to docs/api.md."""

import inspect
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import griffe

import gpucommunity as gc
from gpucommunity import ensemble, graph, insight, modularity, noise, sbm
from gpucommunity.ensemble import blocks
from gpucommunity.graph import points

SOURCE = griffe.load("gpucommunity", search_paths=[Path(__file__).parents[1]])
CHAPTERS = {
    "Input": [
        gc.read_graph,
        gc.read_records,
        gc.read_points,
        gc.Graph,
        graph.RecordGraph,
        points.PointGraph,
        graph.ShardedGraph,
        graph.ReadReport,
    ],
    "Communities": [
        gc.detect,
        gc.Result,
        insight.Explanation,
        gc.load,
        gc.louvain,
        gc.leiden,
        gc.Partition,
        modularity.ModularityPartition,
        gc.score,
        gc.Clusterer,
    ],
    "Over time": [gc.track, gc.History],
    "Ensembles": [gc.Ensemble, ensemble.Consensus, ensemble.Modes, ensemble.Entropy],
    "Block model": [gc.sample_sbm, sbm.SBMEnsemble, sbm.Diagnostics],
    "Building blocks": [blocks.Blocks, blocks.Assembly, gc.reduced_mutual_information],
    "Noise": [gc.sample_pool, noise.Pool, gc.rewire, noise.Rewiring, gc.validate, noise.Validation],
    "Datasets": [getattr(gc.datasets, name) for name in gc.datasets.__all__ if name != "EXAMPLES"],
    "Errors": [gc.GPUCommunityError, gc.InputError, gc.UnavailableError, gc.OutOfMemoryError],
}
INNER_BASES = {"object", "tuple", "Picklable", "CodedGraph"}
PREFACE = """\
<!-- Built from the docstrings by `make docs`. -->
# API reference

The calls are in `gpucommunity`, and the datasets in `gpucommunity.datasets`. The other classes are
what the calls return. These arguments mean the same everywhere:

| Argument | Meaning |
|---|---|
| `graph` | A `Graph`, or anything that `read_graph` understands unaided. |
| `random_state` | A whole number. With the graph and the options, it fixes the result. |
| `device` | `"gpu"`, `"cpu"`, or `"auto"` for a GPU [if the work repays it](gpu.md). |
| `progress` | Whether long work shows a bar. `None` means on a terminal or in a notebook. |
| `client` | A [Dask](dask.md) client, whose workers share the work. |

Tables come back as cuDF for cuDF or cuGraph input, and otherwise as pandas.
"""


def signature(function: Any, *, is_method: bool) -> str:
    listed = list(inspect.signature(function).parameters.values())[is_method:]
    return str(inspect.Signature([p.replace(annotation=p.empty) for p in listed]))


def one_line(text: str) -> str:
    return " ".join(text.split())


def sections(documented: Any) -> list[griffe.DocstringSection]:
    return griffe.Docstring(documented.__doc__ or "").parse("numpy", warnings=False)


def bullets(title: str, described: dict[str, str]) -> Iterator[str]:
    """Yield a list in which names with one description share a line."""
    names = defaultdict(list)
    for name, text in described.items():
        names[one_line(text)].append(name)
    if names:
        yield f"**{title}**"
        lines = (f"- `{'`, `'.join(some)}`: {text}" for text, some in names.items())
        yield "\n".join(line.removesuffix(": ") for line in lines)


def paragraphs(documented: Any) -> Iterator[str]:
    for section in sections(documented):
        match section.kind.value:
            case "text":
                yield section.value
            case "parameters":
                yield from bullets("Parameters", {p.name: p.description for p in section.value})
            case "returns":
                returned = {r.name or r.annotation: r.description for r in section.value}
                yield from bullets("Returns", returned)
            case "examples":
                yield from (f"```pycon\n{text}\n```" for _, text in section.value)
            case other if other != "attributes":
                raise SystemExit(f"{documented} has a section of unknown kind {other!r}")


def is_public(name: str) -> bool:
    return not name.startswith("_")


def attributes(cls: type) -> dict[str, str]:
    """Return those in the class's docstring, then those that only its source describes."""
    described = {}
    for section in sections(cls):
        for item in section.value if section.kind.value == "attributes" else ():
            described |= dict.fromkeys(item.name.split(", "), item.description)
    source = SOURCE.modules_collection[f"{cls.__module__}.{cls.__name__}"]
    for name, member in source.members.items():
        if member.is_attribute and is_public(name) and not callable(getattr(cls, name, None)):
            made = getattr(cls, name, None)
            declared = made.__doc__ or "" if isinstance(made, property) else ""
            described.setdefault(name, member.docstring.value if member.docstring else declared)
    return described


def entry(item: Any) -> Iterator[str]:
    yield f"### {item.__name__}"
    if inspect.isfunction(item) or item is gc.Clusterer:
        yield f"`{item.__name__}{signature(item, is_method=False)}`"
    yield from paragraphs(item)
    if inspect.isfunction(item):
        return
    if bases := [base.__name__ for base in item.__bases__ if base.__name__ not in INNER_BASES]:
        yield f"Derives from `{'` and `'.join(bases)}`."
    yield from bullets("Attributes", attributes(item))
    for name, member in sorted(vars(item).items()):
        if is_public(name) and callable(member):
            yield f"#### {item.__name__}.{name}"
            yield f"`{name}{signature(member, is_method=not isinstance(member, staticmethod))}`"
            yield from paragraphs(member)


def page() -> Iterator[str]:
    listed = {item.__name__ for items in CHAPTERS.values() for item in items}
    if missing := set(gc.__all__) - listed - {"datasets", "__version__"}:
        raise SystemExit(f"add {', '.join(sorted(missing))} to CHAPTERS")
    yield PREFACE
    yield "\n".join(
        f"- {title}: " + ", ".join(f"[{i.__name__}](#{i.__name__.lower()})" for i in items)
        for title, items in CHAPTERS.items()
    )
    for title, items in CHAPTERS.items():
        yield f"## {title}"
        for item in items:
            yield from entry(item)


if __name__ == "__main__":
    print(*(part.strip() for part in page()), sep="\n\n")
