"""`gpucommunity info`: what is installed, and whether each engine gives a known answer."""

import math
import platform
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from importlib import metadata
from traceback import format_exc
from typing import Literal

from ..backend import PANDAS, DeviceName, select_device
from ..errors import UnavailableError
from ..modularity import Engine, louvain
from ..storage import to_json
from ._options import AsJson
from ._terminal import say

_ENGINES: list[tuple[DeviceName, Engine]] = [
    ("cpu", "native"),
    ("gpu", "native"),
    ("gpu", "cugraph"),
]
# pip's builds of the GPU libraries are named for a CUDA version; conda's are not.
_PACKAGES = (
    *("gpucommunity", "numpy", "pandas", "pyarrow"),
    *("cupy", "cupy-cuda12x", "cupy-cuda13x"),
    *("cudf", "cudf-cu12", "cudf-cu13"),
    *("pylibcugraph", "pylibcugraph-cu12", "pylibcugraph-cu13"),
)

_TWO_TRIANGLES = [(0, 1), (0, 2), (1, 2), (3, 4), (3, 5), (4, 5), (2, 3)]
_BEST_LABELS, _BEST_MODULARITY = [0, 0, 0, 1, 1, 1], 5 / 14


def info(as_json: AsJson = False) -> None:
    versions, checks = installed_versions(), check_engines()
    if as_json:
        say(to_json({"versions": versions, "checks": [*map(asdict, checks)]}).splitlines())
        return
    say([", ".join(f"{name} {version}" for name, version in versions.items())])
    say(f"{c.device.upper()}, {c.engine + ' engine:':<15} {c.status} ({c.detail})" for c in checks)


@dataclass(frozen=True)
class Check:
    device: str
    engine: str
    status: Literal["ok", "absent", "failed"]
    detail: str
    """The hardware, or what is missing, or what went wrong."""
    trace: str = ""
    """The traceback of a failure."""


def installed_versions() -> dict[str, str]:
    """Return the versions of Python and of those packages that matter and are installed."""
    versions = {}
    for name in _PACKAGES:
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    return versions | {"Python": platform.python_version()}


def check_engines() -> Iterator[Check]:
    """Cluster a small graph with each engine on each device. Nothing that goes wrong is raised."""
    return (_check(device, engine) for device, engine in _ENGINES)


def _check(device: DeviceName, engine: Engine) -> Check:
    try:
        target = select_device(device)
        hardware = f"{target.describe()}, tables in {target.frames.name}"
        found = louvain(_TWO_TRIANGLES, engine=engine, device=device, progress=False)
        labels = PANDAS.adopt(found.vertices)["partition"].tolist()
    except UnavailableError as error:
        return Check(device, engine, "absent", str(error))
    except Exception as error:  # a broken driver or library can raise anything
        return Check(device, engine, "failed", f"{type(error).__name__}: {error}", format_exc())
    if labels != _BEST_LABELS or not math.isclose(found.modularity, _BEST_MODULARITY):
        wrong = f"two linked triangles gave {labels} with modularity {found.modularity}"
        return Check(device, engine, "failed", wrong)
    return Check(device, engine, "ok", hardware)
