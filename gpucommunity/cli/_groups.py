"""Groups of options that several commands share, which Typer has no notion of."""

import inspect
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from typing import Any


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of each dataclass parameter, and hand the command the dataclass."""
    own = inspect.signature(command).parameters.values()
    groups: dict[str, Any] = {p.name: p.annotation for p in own if is_dataclass(p.annotation)}

    def run(**options: Any) -> None:
        for name, group in groups.items():
            options[name] = group(**{f.name: options.pop(f.name) for f in fields(group)})
        command(**options)

    # A command's own options come first in its help.
    parameters = [p for p in own if p.name not in groups]
    for group in groups.values():
        parameters += inspect.signature(group).parameters.values()
    parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in parameters]
    run.__name__ = command.__name__
    run.__annotations__ = {p.name: p.annotation for p in parameters}
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return run
