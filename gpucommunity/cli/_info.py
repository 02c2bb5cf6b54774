"""`gpucommunity info`."""

from dataclasses import asdict

from ..storage import to_json
from ._options import AsJson
from ._self_check import check_engines, installed_versions
from ._terminal import say


def info(as_json: AsJson = False) -> None:
    versions, checks = installed_versions(), check_engines()
    if as_json:
        say(to_json({"versions": versions, "checks": [*map(asdict, checks)]}).splitlines())
        return
    say([", ".join(f"{name} {version}" for name, version in versions.items())])
    say(f"{c.device.upper()}, {c.engine + ' engine:':<15} {c.status} ({c.detail})" for c in checks)
