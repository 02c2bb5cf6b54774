"""gpu-check.json and its one-page form, with every path taken out."""

import json
import os
import platform
import re
import subprocess
import sys
import time
from pathlib import Path

from . import ROOT

PROBLEMS = "crashed", "timed out", "failed"
_MOST_TRACES, _LINES_OF_A_TRACE, _LONGEST_LINE = 3, 14, 200
_PATH = re.compile(
    r"""(?<=["'])~?/[^"']+(?=["'])"""  # in quotes, it may have spaces
    r"""|(?<![\w.>/])(?:\.\./|~?/)(?=\S)[^\s"',:;()]*"""
)
_SOURCE_FILE = re.compile(r"\.(py|pyx|cu|cuh|so)\b")


class Report:
    def __init__(self, options, names, scratch):
        self._folder = options.output
        known = {sys.prefix: "<python>", sys.base_prefix: "<python>", Path.home(): "<home>"}
        private = scratch, options.output, options.data
        known |= {folder.resolve(): "<folder>" for folder in private if folder} | {ROOT: "<tree>"}
        known[os.path.relpath(ROOT, scratch)] = "<tree>"  # as pytest writes it
        # The longest first, as they may lie inside each other.
        self._known = sorted(
            ((str(folder), name) for folder, name in known.items()), key=lambda at: -len(at[0])
        )
        self.facts = {
            "card": "none found",
            "emulated": options.emulate_gpu,
            "commit": _commit(),
            "date": time.strftime("%Y-%m-%d"),
            "host": f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores",
            "versions": {"Python": platform.python_version()},
        }
        self.steps = {name: {"status": "not run", "seconds": 0, "rows": []} for name in names}

    def add(self, name, found, seconds=0):
        """Keep a step's rows. A row replaces an earlier one on the same thing."""
        rows = {}
        for row in found:
            if "facts" in row:
                self.facts |= row["facts"]
                continue
            if trace := row.pop("trace", "").strip():
                row["trace"] = "\n".join(map(self._clean, _telling_lines(trace)))
            rows[row["what"]] = row | {key: self._clean(row[key]) for key in ("what", "result")}
        statuses = {row["status"] for row in rows.values()}
        status = next((each for each in (*PROBLEMS, "ok") if each in statuses), "skipped")
        self.steps[name] = {
            "status": status,
            "seconds": round(seconds, 1),
            "rows": [*rows.values()],
        }

    def write(self):
        content = json.dumps(self.facts | {"steps": self.steps}, indent=2)
        for suffix, text in ("json", content), ("md", "\n".join(self._page())):
            draft = self._folder / f".gpu-check.{suffix}"
            draft.write_text(f"{text}\n", encoding="utf-8")
            draft.replace(self._folder / f"gpu-check.{suffix}")

    def _page(self):
        facts = self.facts
        versions = ", ".join(f"{name} {number}" for name, number in facts["versions"].items())
        yield f"# GPU check, {facts['date']}\n"
        if facts["emulated"]:
            yield "**The GPU is emulated. The work is small, and its times mean nothing.**\n"
        yield f"- Card: {facts['card']}\n- Host: {facts['host']}\n- Versions: {versions}"
        yield f"- Commit: {facts['commit']}; ran {facts.get('package', 'nothing yet')}\n"
        yield "| step | what | status | result |\n|---|---|---|---|"
        for name, step in self.steps.items():
            title = f"**{name}**, {step['seconds']:.0f} s"
            for row in step["rows"] or [{"what": "", "status": step["status"], "result": ""}]:
                status = f"**{row['status']}**" if row["status"] in PROBLEMS else row["status"]
                what, result = (re.sub(r"[|<]", r"\\\g<0>", row[key]) for key in ("what", "result"))
                yield f"| {title} | {what} | {status} | {result} |"
                title = ""
        traced = [(name, row) for name, step in self.steps.items() for row in step["rows"]]
        for name, row in [each for each in traced if "trace" in each[1]][:_MOST_TRACES]:
            yield f"\n## {name}: {row['what']}\n\n````text\n{row['trace']}\n````"

    def _clean(self, line):
        for folder, name in self._known:
            line = re.sub(rf"{re.escape(folder)}\b", name, line) if len(folder) > 1 else line
        line = re.sub(r"<(python|home|tree|folder)>[^\"']*/site-packages/", "", line)
        line = re.sub(r"<(home|folder)>(?=/)", "", line)
        return " ".join(_PATH.sub(_file_name_only, line).splitlines())[:_LONGEST_LINE]


def _file_name_only(path):
    name = path[0].rpartition("/")[2]
    return name if _SOURCE_FILE.search(name) else "<path>"


def _telling_lines(trace):
    """faulthandler lists the main thread last, with its deepest call first."""
    if dump := re.search(r"^(Fatal Python error|Timeout \().*", trace, re.MULTILINE | re.DOTALL):
        main_thread = dump[0].rpartition("(most recent call first):")[2].strip("\n")
        return main_thread.partition("\n\n")[0].splitlines()[:_LINES_OF_A_TRACE]
    return [line for line in trace.splitlines() if line.strip(" ^~")][-_LINES_OF_A_TRACE:]


def _commit():
    try:
        describe = ["git", "--git-dir=.git", "describe", "--always", "--dirty", "--exclude=*"]
        return subprocess.check_output(
            describe, cwd=ROOT, text=True, stderr=subprocess.PIPE
        ).strip()
    except (OSError, subprocess.CalledProcessError):
        return "unknown"
