"""The entry point. It imports next to nothing, so that Ctrl-C is handled from the start."""

import gc
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext

INTERRUPTED = 128 + signal.SIGINT


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command line, by default the process's own, and return its exit status."""
    words = list(sys.argv[1:] if arguments is None else arguments) or ["--help"]
    try:
        with _starting_up() if arguments is None else nullcontext():
            from . import _commands

            program = _commands.load(words)
        return _commands.run(program, words)
    except KeyboardInterrupt:
        return INTERRUPTED


@contextmanager
def _starting_up() -> Iterator[None]:
    # Libraries that are loading turn a KeyboardInterrupt into other errors, or swallow it.
    on_interrupt = signal.getsignal(signal.SIGINT)
    if on_interrupt != signal.SIG_IGN:
        signal.signal(signal.SIGINT, lambda *_: os._exit(INTERRUPTED))
    # Searching the modules for garbage, now and on exit, would be a quarter of a short run.
    gc.disable()
    yield
    gc.freeze()
    gc.enable()
    signal.signal(signal.SIGINT, on_interrupt)
