"""The first minutes on a new GPU: does it give the CPU's answers, and how fast?

Each step runs in its own process with its own time limit, so a crash or a hang costs that step
alone. gpu-check.json and gpu-check.md are rewritten after each, and hold no path and no data of
yours. It runs from a source tree with no network, and skips what it cannot do.
"""

import argparse
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from card import ROOT
from card.install import package_folder
from card.page import PROBLEMS, Report

# In order of worth, with their shares of the time. What one step leaves goes to the others.
SHARES = {
    "self-check": 11,
    "detect": 16,
    "tests": 22,
    "cold-start": 12,
    "louvain": 12,
    "samplers": 8,
    "detect-times": 10,
    "profile": 4,
    "sanitizer": 8,
}
MOST_OVERDRAFT = 1.3  # times its share, which a step may take from the later ones
LEAST_SECONDS = 2


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("-o", "--output", type=Path, required=True, metavar="DIR", help="for the two files")
    add("--minutes", type=float, default=8, help="for all the steps together (default: 8)")
    add("--data", type=Path, metavar="DIR", help="also compare detect on its edge lists")
    add("--only", nargs="+", choices=SHARES, default=list(SHARES), help="run just these steps")
    add("--emulate-gpu", action="store_true", help="try this script on the tests' emulated GPU")
    add("--cupy-only", action="store_true", help="do without cuDF and cuGraph")
    options = parser.parse_args()
    if not 0 < options.minutes < 10**4:
        parser.error("--minutes must be above 0 and below 10,000")
    if options.data and not options.data.is_dir():
        parser.error(f"--data: {options.data} is not a folder")
    try:
        options.output.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        parser.error(f"--output: {error}")
    return options


def environment(options, package):
    folders = [package, ROOT / "benchmarks", os.environ.get("PYTHONPATH")]
    if options.emulate_gpu:
        folders += [ROOT / "tests/emulator", not options.cupy_only and ROOT / "tests/doubles"]
    path = [str(folder) for folder in folders if folder]
    return os.environ | {"PYTHONPATH": os.pathsep.join(path)}


def run_step(name, seconds, options, scratch, variables):
    """Return what a step found, also if it does not live to its end."""
    rows, log = scratch / f"{name}.jsonl", scratch / f"{name}.log"
    rows.touch()
    started = time.time()
    settings = {
        "rows": str(rows),
        "deadline": started + seconds,
        "data": options.data and str(options.data.resolve()),
        "emulated": options.emulate_gpu,
        "cupy_only": options.cupy_only,
    }
    with log.open("w") as output:
        process = subprocess.Popen(
            [sys.executable, "-m", "card.steps", name, json.dumps(settings)],
            cwd=scratch,
            env=variables,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        code = process.wait(seconds)
    except subprocess.TimeoutExpired:
        code = None
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        with suppress(subprocess.TimeoutExpired):  # a process inside a stuck driver cannot end
            process.wait(5)
    *whole_lines, _ = rows.read_text().split("\n")
    found = [*map(json.loads, whole_lines)]
    if code != 0:
        status, result = ending(code, seconds)
        last_words = log.read_text(errors="replace")
        found.append({"what": "the step", "status": status, "result": result, "trace": last_words})
    return found, time.time() - started


def ending(code, seconds):
    if code is None:
        return "timed out", f"stopped after {seconds:.0f} s"
    return "crashed", signal.strsignal(-code) if code < 0 else f"exit status {code}"


def check(options, scratch):
    deadline = time.monotonic() + 60 * options.minutes
    names = [name for name in SHARES if name in options.only]
    report = Report(options, names, scratch)
    report.write()
    package, report.facts["package"] = package_folder(scratch, 20 * options.minutes)
    variables = environment(options, package)
    for place, name in enumerate(names):
        left = deadline - time.monotonic()
        share = SHARES[name] / sum(SHARES[later] for later in names[place:])
        seconds = left * min(MOST_OVERDRAFT * share, (1 + share) / 2)
        if seconds < LEAST_SECONDS:
            report.add(name, [{"what": "the step", "status": "skipped", "result": "no time left"}])
        else:
            report.add(name, *run_step(name, seconds, options, scratch, variables))
        report.write()
        print(f"{name}: {report.steps[name]['status']}", flush=True)
    return [step["status"] for step in report.steps.values()]


def main():
    options = parse_options()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the step ends too
    try:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            statuses = check(options, Path(scratch))
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    finally:
        print(f"See {options.output / 'gpu-check.md'}")
    return int("ok" not in statuses or any(status in PROBLEMS for status in statuses))


if __name__ == "__main__":
    sys.exit(main())
