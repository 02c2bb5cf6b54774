"""The page's script: the modules in `templates/script`, joined so that the page stays one file."""

import base64
import hashlib
import re
from functools import cache
from importlib.resources import files

_IMPORT_OR_EXPORT = re.compile(r"^(import [^;]*;\n|export )", re.MULTILINE)


@cache
def script() -> str:
    """Return the modules as one. They share a scope, so no two may declare the same name."""
    folder = files(__package__) / "templates" / "script"
    names = sorted(each.name for each in folder.iterdir() if each.name.endswith(".js"))
    names.sort(key="main.js".__eq__)
    return "\n".join(
        _IMPORT_OR_EXPORT.sub("", (folder / name).read_text("utf-8")) for name in names
    )


def script_hash() -> str:
    """Return what lets this script, and no other, run under the page's security policy."""
    return f"sha256-{base64.b64encode(hashlib.sha256(script().encode()).digest()).decode()}"
