"""Runs one step: `python -m card.steps NAME SETTINGS`."""

import faulthandler
import json
import os
import sys
from pkgutil import resolve_name

from .step import Step

STEPS = {
    "self-check": "answers:self_check",
    "detect": "answers:detect_on_both",
    "tests": "suite:gpu_tests",
    "cold-start": "times:cold_start",
    "louvain": "times:louvain",
    "samplers": "times:samplers",
    "detect-times": "times:detect",
    "profile": "times:profile",
    "sanitizer": "suite:sanitizer",
}


def main(name, settings):
    step = Step(**json.loads(settings))
    log = os.dup(2)  # pytest takes over the usual one
    faulthandler.enable(log)
    faulthandler.dump_traceback_later(max(step.seconds_left - 0.5, 0.1), file=log)
    if step.cupy_only:
        sys.modules.update(dict.fromkeys(["cudf", "cugraph", "pylibcugraph"]))
    try:
        from gpucommunity import UnavailableError
        from gpucommunity.backend import select_device

        try:
            if name != "self-check":
                select_device("gpu")
        except UnavailableError as lack:
            step.say("the step", str(lack), "skipped")
        else:
            resolve_name(f"card.{STEPS[name]}")(step)
    except ModuleNotFoundError as lack:
        step.say("the step", str(lack), "skipped")


if __name__ == "__main__":
    main(*sys.argv[1:])
