"""A short tour of every kernel, for the sanitizers to watch. Its stops are in tests/tour/."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from typing import NamedTuple
from unittest.mock import patch

import pytest
import tour
from pandas.testing import assert_frame_equal
from tour.inputs import GIANT, GRAPHS, LABELS

from gpucommunity.backend import PANDAS, select_device
from gpucommunity.backend._sources import kernel_files
from gpucommunity.modularity import _batch

pytestmark = pytest.mark.gpu

FAMILIES = [import_module(f"tour.{module.name}") for module in iter_modules(tour.__path__)]
STOPS = [stop for family in FAMILIES for stop in getattr(family, "STOPS", [])]


def answers(call, name, device):
    make = name if callable(name) else (GRAPHS | LABELS | GIANT)[name]
    return [PANDAS.adopt(found) for found in call(make(), device)]


class Launch(NamedTuple):
    kernel: str
    blocks: int
    spill_words: int | None


@cache
def visit(call, name):
    """Return the GPU's answers, and its launches."""
    gpu, launches = type(select_device("gpu")), set()
    prepare = gpu.prepare

    def spy(self, kernel, blocks, /, **fixed):
        spill = fixed.get("spill")
        words = spill and (0 if spill.words is None else spill.words.size)
        launches.add(Launch(kernel, blocks, words))
        return prepare(self, kernel, blocks, **fixed)

    # Any card then takes the emulated one's grids, and small inputs take the paths of large ones.
    with (
        patch.multiple(gpu, prepare=spy, concurrent_blocks=8, fewest_to_share_out=1024),
        patch.object(gpu, "resident_blocks", return_value=5),
        patch.object(_batch, "_MOST_STEPS_FOR_ONE_BLOCK", 1000),
    ):
        return answers(call, name, "gpu"), launches


@pytest.mark.parametrize(("call", "name"), STOPS)
def test_the_gpu_answers_as_the_cpu_does(call, name):
    for found, expected in zip(visit(call, name)[0], answers(call, name, "cpu"), strict=True):
        assert_frame_equal(found, expected)


def test_the_tour_runs_every_kernel_on_several_blocks_and_makes_every_hash_table_spill():
    launches = [launch for stop in STOPS for launch in visit(*stop)[1]]
    with_tables = {launch.kernel for launch in launches if launch.spill_words is not None}

    assert {launch.kernel for launch in launches if launch.blocks > 1} == set(kernel_files())
    assert {launch.kernel for launch in launches if launch.spill_words} == with_tables != set()
