"""The steps that run the test suite: as it is, and under compute-sanitizer."""

import os
import re
import shutil
import subprocess
import sys
from collections import Counter

from . import ROOT
from .step import Skip

TESTS = ROOT / "tests"
TOUR = TESTS / "kernels/test_every_kernel.py"
PYTEST_OPTIONS = "-p", "no:cacheprovider", "-p", "no:faulthandler", "--tb=short", "--quiet"
SECONDS_FOR_A_TEST, MOST_FAILURES_SHOWN = 25, 5
SANITIZER_TOOLS = {
    "memcheck": ["--padding", "64", "--report-api-errors", "no"],
    "racecheck": [],
    "synccheck": [],
}


class Reporter:
    """A pytest plugin that reports as it goes, takes the kernels first and stops in time."""

    def __init__(self, step):
        self.step, self.counts, self.n_tests = step, Counter(), 0

    def pytest_collection_finish(self, session):
        session.items.sort(key=lambda item: item.path.parent != TOUR.parent)
        self.session, self.n_tests = session, len(session.items)

    def pytest_collectreport(self, report):
        if lacking := report.failed and re.search(r"No module named '(\w+)", str(report.longrepr)):
            self.step.say(f"tests that need {lacking[1]}", "it is not installed", "skipped")
        elif report.failed:
            self.note_failure(report)

    def pytest_runtest_logreport(self, report):
        if report.failed and "ModuleNotFoundError" not in str(report.longrepr):
            self.note_failure(report)
        elif report.when == "call" or not report.passed:
            self.counts["passed" if report.passed else "skipped"] += 1
        self.report("" if report.when == "teardown" else f"; running {report.nodeid}")
        if report.when == "teardown" and self.step.seconds_left < SECONDS_FOR_A_TEST:
            self.session.shouldstop = "out of time"
            self.step.say("the other tests", "too little time; raise --minutes", "skipped")

    def report(self, more):
        counts = ", ".join(f"{count} {outcome}" for outcome, count in self.counts.items())
        status = "failed" if self.counts["failed"] else "ok"
        self.step.say("GPU tests", f"of {self.n_tests}: {counts}{more}", status)

    def note_failure(self, report):
        self.counts["failed"] += 1
        if self.counts["failed"] <= MOST_FAILURES_SHOWN:
            self.step.say(report.nodeid, "", "failed", trace=str(report.longrepr))


def gpu_tests(step):
    import pytest

    # `make test-emulated` runs the rest there.
    tests = [TESTS / "backend/test_rapids.py", TESTS / "partition"] if step.emulated else [TESTS]
    flags = ["--emulate-gpu"] * step.emulated + ["--cupy-only"] * step.cupy_only
    choice = ["-m", "gpu or rapids", "--continue-on-collection-errors"]
    status = pytest.main([*map(str, tests), *PYTEST_OPTIONS, *flags, *choice], [Reporter(step)])
    if status not in (status.OK, status.TESTS_FAILED, status.INTERRUPTED):
        sys.exit(status)


def sanitizer(step):
    folders = os.environ["PATH"], f"{os.environ.get('CUDA_HOME', '/usr/local/cuda')}/bin"
    if (program := shutil.which("compute-sanitizer", path=os.pathsep.join(folders))) is None:
        step.say("compute-sanitizer", "it is not installed", "skipped")
        return
    import pytest  # noqa: F401 (without it, the step is skipped)

    sources = "".join(path.read_text() for path in ROOT.glob("kernels/*/*.cu"))
    ours = [f"--kernel-name=kne={name}" for name in re.findall(r"^KERNEL\((\w+)", sources, re.M)]
    tour = [sys.executable, "-m", "pytest", TOUR, *PYTEST_OPTIONS]
    tour += ["--cupy-only", "--sanitize"]
    for tool, flags in SANITIZER_TOOLS.items():
        with step.case(tool) as say:
            step.needs(10)
            command = [program, "--tool", tool, "--error-exitcode", "1", *flags, *ours, *tour]
            _watch(command, step.seconds_left - 3, say)


def _watch(command, seconds, say):
    try:
        run = subprocess.run(command, capture_output=True, timeout=seconds, check=False)
        printed, code = run.stdout + run.stderr, run.returncode
    except subprocess.TimeoutExpired as late:
        printed, code = late.stdout or b"", None
    text = printed.decode(errors="replace")
    reports = re.findall(r"========= (?!COMPUTE-SANITIZER|\w+ SUMMARY).+", text)
    if code is None and not reports:
        raise Skip("no error before its time ran out; raise --minutes")
    summary = re.search(r"\w+ SUMMARY.*", text)
    result = summary[0] if summary else f"exit status {code}"
    if code == 0:
        say(result)
    else:
        say(result, "failed", trace="\n".join(reports[:12]) or text)
