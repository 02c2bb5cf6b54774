"""Making this source tree importable, with no network and no change to the environment."""

import re
import shutil
import subprocess
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from . import ROOT

_BUILD_FILES = "pyproject.toml", "setup.py", "README.md"


def package_folder(scratch, seconds):
    """Return a folder for the import path, or None if none is needed, and how it was made."""
    found = find_spec("gpucommunity")
    is_ours = found and found.origin and Path(found.origin).resolve().is_relative_to(ROOT)
    if is_ours and find_spec("gpucommunity.kernels"):
        return None, "this tree, as installed"
    folder = scratch / "package"
    for name in "gpucommunity", "kernels":
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("*.so", "*.pyc"))
    for name in _BUILD_FILES:
        shutil.copy(ROOT / name, folder)
    _build_host_kernels(folder, seconds)
    (folder / "kernels").rename(folder / "gpucommunity/kernels")
    version = re.findall(r'__version__ = "(.+)"', (ROOT / "gpucommunity/__init__.py").read_text())[
        0
    ]
    (metadata := folder / f"gpucommunity-{version}.dist-info").mkdir()
    (metadata / "METADATA").write_text(f"Name: gpucommunity\nVersion: {version}\n")
    if any(folder.glob("gpucommunity/backend/*.so")):
        return folder, "a copy of this tree"
    return folder, "a copy of this tree without the CPU, which needs setuptools and a C++ compiler"


def _build_host_kernels(folder, seconds):
    build = [sys.executable, "setup.py", "build_ext", "--inplace"]
    with suppress(subprocess.TimeoutExpired):
        subprocess.run(build, cwd=folder, capture_output=True, timeout=seconds, check=False)
