"""The package's names, which load on first use."""

import subprocess
import sys
from importlib.metadata import version

import pytest

import gpucommunity


@pytest.mark.parametrize("name", sorted({*gpucommunity.__all__} - {"__version__"}))
def test_each_name_is_offered_and_loads(name):
    assert name in dir(gpucommunity)
    assert getattr(gpucommunity, name).__name__.rpartition(".")[2] == name


def test_the_version_is_the_installed_one():
    assert gpucommunity.__version__ == version("gpucommunity")


def test_a_subpackage_needs_no_import_of_its_own():
    program = "import gpucommunity; print(gpucommunity.report.colours.__name__)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "colours\n"


@pytest.mark.parametrize("name", ["luvain", "no.such", "__wrapped__"])
def test_other_names_are_absent(name):
    assert not hasattr(gpucommunity, name)
