"""The list of commands, and how each kind of failure ends."""

import os
import re
import signal
import sys
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from importlib import import_module
from inspect import Signature, getdoc, signature
from typing import Annotated, Any

import typer

from ..errors import GPUCommunityError
from ._terminal import complain

COMMANDS = {
    "detect": "Find communities, and say how far they can be trusted.",
    "track": "Follow the communities of a timestamped log through time.",
    "rewind": "Take the history in DIR back to before WINDOW.",
    "split": "Divide COMMUNITY, as saved in DIR, and leave the others.",
    "explain": "Say why VERTEX is in its community, as saved in DIR.",
    "profile": "Rank the communities in DIR by the attributes in FILE.",
    "export": "Write the graph and the communities in DIR for Gephi or igraph.",
    "louvain": "Find one partition of high modularity, fast.",
    "leiden": "As louvain, with a higher modularity for a little more time.",
    "blocks": "Find the building blocks that plausible partitions share.",
    "noise": "See which communities and leaders survive noisy records.",
    "predict": "Tag the new vertices in FILE with the communities saved in DIR.",
    "info": "Show what is installed, and try each device and engine.",
}
# A command is a function in one of these modules, or else in the module of its own name.
_MODULES = {"leiden": "louvain", "rewind": "track"}
_MODULES |= dict.fromkeys(["split", "explain", "export"], "saved")

BAD_INPUT = 2
PIPE_CLOSED = 128 + signal.SIGPIPE

_UsageError: Any = typer.BadParameter.__base__  # which has no public name before Typer 0.28

# The library's errors name an option for both kinds of caller: `missing='drop' (--missing drop)`.
_BOTH_SPELLINGS = re.compile(r"\b\w+=(?:'[^']*'|\S*) \((--(?:'[^']*'|[^)])+)\)")


def load(arguments: list[str]) -> Any:
    app = typer.Typer(
        help="Community detection that says how far its answer can be trusted.",
        add_completion=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback()(_main_options)
    for name, summary in COMMANDS.items():
        if name in arguments:  # the others are not worth importing
            command = getattr(import_module(f"._{_MODULES.get(name, name)}", __package__), name)
            app.command(help=f"{summary}\n\n{getdoc(command) or ''}")(_with_option_groups(command))
        else:
            app.command(name, help=summary)(lambda: None)
    return typer.main.get_command(app)


def run(program: Any, arguments: list[str]) -> int:
    try:
        with program.make_context("gpucommunity", [*arguments], obj=arguments) as context:
            program.invoke(context)
        return 0
    except typer.Exit as stop:
        return stop.exit_code
    except BrokenPipeError:
        _discard_output()
        return PIPE_CLOSED
    except _UsageError as error:
        message = f"{error.format_message().rstrip('.')}; see --help"
    except GPUCommunityError as error:
        message = _BOTH_SPELLINGS.sub(r"\1", str(error))
    except MemoryError:
        message = "out of memory; use a smaller graph, fewer samples or a larger machine"
    except OSError as error:
        message = str(error)
        _discard_output()
    from ..storage import without_secrets_of  # which brings in pandas, and --help does without

    complain(without_secrets_of(arguments, message))
    return BAD_INPUT


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"gpucommunity {version('gpucommunity')}")
        raise typer.Exit


def _main_options(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version and exit.", callback=_show_version)
    ] = False,
) -> None:
    """Take the options that come before a command."""


def _discard_output() -> None:
    """Python flushes standard output on exit, and would report a failed write once more."""
    if sys.stdout is sys.__stdout__:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)


def _with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of each dataclass parameter, and hand the command the dataclass."""
    own = signature(command).parameters.values()
    groups: dict[str, Any] = {p.name: p.annotation for p in own if is_dataclass(p.annotation)}

    def run(**options: Any) -> None:
        for name, group in groups.items():
            options[name] = group(**{f.name: options.pop(f.name) for f in fields(group)})
        command(**options)

    # A command's own options come first in its help.
    parameters = [p for p in own if p.name not in groups]
    for group in groups.values():
        parameters += signature(group).parameters.values()
    parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in parameters]
    run.__name__ = command.__name__
    run.__annotations__ = {p.name: p.annotation for p in parameters}
    run.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    return run
