"""`sample_pool`, after Mandviwalla, Elsisy, Atique, Kuzmin, Gaiteri and Szymanski, "Network
Analytics Enabled by Generating a Pool of Network Variants from Noisy Data"."""

from typing import Any

from ..backend import Client, DeviceName, public_call
from ..errors import InputError
from ..graph import takes_graph
from ..modularity import Engine, graph_and_device
from ..options import check_count
from ._generator import GeneratorName, read_settings
from ._hierarchy import hierarchy_of, read_groups, read_roles, usual_groups
from ._pool import Pool, draw_pool


@takes_graph
@public_call
def sample_pool(
    graph: Any,
    *,
    n_samples: int = 1000,
    p_b: float = 0.875,
    generator: GeneratorName = "inplace",
    unit: float | None = None,
    groups: Any = None,
    roles: Any = None,
    resolution: float = 1.0,
    engine: Engine = "auto",
    random_state: int = 0,
    device: DeviceName = "auto",
    client: Client = None,
    progress: bool | None = None,
) -> Pool:
    """Draw noisy variants of a graph and partition each with Louvain.

    A weight w becomes a Bernoulli count of mean w and variance about w (1 - `p_b`), and an edge
    that draws 0 is dropped. A graph read with `directed=True` has its arcs drawn separately.

    Parameters
    ----------
    graph
        A `Graph`, or anything that `read_graph` understands unaided.
    p_b
        Above 0 and at most 1. Lower is noisier; at 1, whole weights do not change.
    generator
        "inplace" leaves every edge's ends alone. "block" also moves weak edges to other pairs
        with the same communities and roles.
    unit
        The weight of one record. By default 1 if the weights are whole or nearly all are, the
        median weight if they are measurements, and in between for a mixture.
    groups
        For `generator="block"`: communities, in any form that `score` takes. By default the
        commonest partition of 100 Louvain runs.
    roles
        For `generator="block"`: a table of `vertex` and `role`, or a dict by vertex, of "boss",
        "manager" and "member". Those not listed are members. By default the strongest lead.
    resolution
        Higher values give smaller communities.
    engine
        "auto" is "native", which clusters many variants a launch and gives the same pool on
        every device. "cugraph" clusters them one by one.
    client
        A `dask.distributed.Client`, whose workers share the variants. The result is the same.

    Returns
    -------
    Pool
        An `Ensemble`, with `variant`, `distinct_variants`, `roles` and `without_noise` besides.

    Examples
    --------
    >>> import networkx
    >>> pool = sample_pool(networkx.barbell_graph(5, 0), n_samples=100)
    >>> pool.best().partition.tolist()
    [0, 0, 0, 0, 0, 1, 1, 1, 1, 1]
    """
    n_samples = check_count("n_samples", n_samples)
    graph, target = graph_and_device(graph, device, client, runs=n_samples, engine=engine)
    settings = read_settings(
        graph,
        target,
        generator=generator,
        p_b=p_b,
        unit=unit,
        resolution=resolution,
        engine=engine,
        random_state=random_state,
    )
    hierarchy = None
    if generator == "block":
        given_roles = None if roles is None else read_roles(roles, graph)
        if groups is None:
            labels = usual_groups(graph, settings.runs("groups"), target)
        else:
            labels = read_groups(groups, graph, target)
        hierarchy = hierarchy_of(graph, labels, target, given_roles)
    elif groups is not None or roles is not None:
        raise InputError(
            "the generator 'inplace' reads no groups or roles; drop them or choose 'block'"
        )
    return draw_pool(graph, settings, hierarchy, n_samples, target, progress)
