"""What a step knows, and how it reports. Rows reach the disk at once, in case it dies."""

import json
import time
import traceback
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path


class Skip(Exception):
    """Its message says what is lacking."""


@dataclass(frozen=True)
class Step:
    rows: str
    deadline: float
    data: str | None
    emulated: bool
    cupy_only: bool

    @property
    def seconds_left(self):
        return self.deadline - time.time()

    def needs(self, seconds):
        """Skip work that would take about so long, if that is more than is left."""
        if seconds > self.seconds_left:
            raise Skip("too little time; raise --minutes")

    def say(self, what, result, status="ok", **more):
        self.write({"what": what, "status": status, "result": result, **more})

    def write(self, row):
        with Path(self.rows).open("a") as rows:
            rows.write(json.dumps(row) + "\n")

    @contextmanager
    def case(self, what, private=False):
        """Let the step go on whatever happens here. A private error's text is left out."""
        from gpucommunity import OutOfMemoryError, UnavailableError

        self.say(what, "was running when the step ended", "cut short")
        try:
            yield lambda *result, **more: self.say(what, *result, **more)
        except (Skip, UnavailableError, OutOfMemoryError, ModuleNotFoundError) as lack:
            self.say(what, str(lack), "skipped")
        except Exception as error:
            title = type(error).__name__ if private else f"{type(error).__name__}: {error}"
            calls = "".join(traceback.format_tb(error.__traceback__))
            self.say(what, title.splitlines()[0], "failed", trace=calls + title)
