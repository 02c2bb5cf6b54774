"""Seconds to write the report's page, and to open it and work in it in Chromium."""

import argparse
import shutil
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import sync_playwright

from gpucommunity import datasets, report

FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync"),
]
LEVELS, REPEATS = 3, 3
PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"


def planted_page(n):
    """Return planted groups of 100 at three levels, with text IDs, names and four attributes."""
    rng, (edges, truth) = np.random.default_rng(0), datasets.planted(n)
    edges = edges.sort_values(["source", "destination"])
    edges = edges.assign(weight=rng.geometric(0.3, len(edges)).astype(float))
    degree = np.bincount(edges[["source", "destination"]].to_numpy().ravel(), minlength=n)
    own = {"row": range(n), "degree": degree, "runner_up": -1, "core": -1}
    members = pd.concat(
        [
            pd.DataFrame(own).assign(
                step=step, partition=truth.group // 8**step, confidence=rng.beta(8, 1, n)
            )
            for step in range(LEVELS)
        ],
        ignore_index=True,
    )
    ids = pd.Series(rng.permutation(n)).astype(str)
    attributes = {
        "bad": rng.random(n) < 0.01,
        "country": rng.choice(["DE", "FR", "PT"], n),
        "balance": rng.lognormal(5, 2, n).round(2),
        "email": ids + "@example.org",
    }
    return report.PageData(
        pd.DataFrame({"vertex": "user" + ids, "name": "Name " + ids.str[::-1]}),
        members,
        members.groupby(["step", "partition"], as_index=False).size(),
        edges,
        pd.DataFrame(attributes),
        steps=[*map(str, range(LEVELS))],
        verdicts=["clear"] * LEVELS,
    )


def cpu_seconds(browser):
    processes = browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")
    return sum(each["cpuTime"] for each in processes["processInfo"])


def session(browser, path):
    """Return the seconds from each action until its view is painted."""
    tab = browser.new_page(offline=True)
    time.sleep(2)  # a new window has work of its own
    actions = {
        "open": lambda: (tab.goto(path.as_uri()), tab.wait_for_selector("#search")),
        "open a community": lambda: tab.locator("#view td a").first.click(),
        "search": lambda: tab.fill("#search", "123"),
        "open a vertex": lambda: tab.press("#search", "Enter"),
    }
    seconds = {}
    for name, action in actions.items():
        used, start = cpu_seconds(browser), time.perf_counter()
        action()
        tab.evaluate(PAINTED)
        seconds[name] = time.perf_counter() - start
        seconds[f"{name}: CPU, all processes"] = cpu_seconds(browser) - used
    tab.close()
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vertices", type=int, default=100_000)
    parser.add_argument("--page", type=Path, help="open this report, and write none")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as driver:
        path = (options.page or Path(folder, "report.html")).absolute()
        if not options.page:
            data, start = planted_page(options.vertices), time.perf_counter()
            words = {"lines": ["Planted groups"], "input_lines": [""], "command": []}
            page = report.page(data=data, is_sound=True, pictures={}, sections=[], **words)
            path.write_text(page, "utf-8")
            print(f"Written in {time.perf_counter() - start:.1f} s, without its charts")
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        sessions = pd.DataFrame([session(browser, path) for _ in range(REPEATS)])
        print(f"{path.stat().st_size / 1e6:.1f} MB. Seconds, over {REPEATS} new tabs:")
        print(sessions.agg(["median", "max"]).round(2).T)


if __name__ == "__main__":
    main()
