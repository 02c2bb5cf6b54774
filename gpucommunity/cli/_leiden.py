"""`gpucommunity leiden`."""

from functools import partial
from typing import Annotated

from typer import Option

from .. import modularity
from ._louvain import Engine, Objective, Resolution, Sharding, find_partition
from ._options import Input, Output


def leiden(
    data: Input,
    compute: Sharding,
    output: Output,
    resolution: Resolution = 1.0,
    objective: Objective = "modularity",
    n_iterations: Annotated[
        int,
        Option(
            metavar="N",
            help="How often to run it from its last answer; -1 is until that gains nothing.",
        ),
    ] = 2,
    engine: Engine = "auto",
) -> None:
    find = partial(
        modularity.leiden,
        resolution=resolution,
        objective=objective,
        n_iterations=n_iterations,
        engine=engine,
    )
    find_partition("leiden", find, data, compute, output)
