"""The report in a real browser, used as an analyst would."""

import base64
import gzip
import re
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from gpucommunity import datasets, load, report
from gpucommunity.cli import main
from gpucommunity.report import _holding

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=30_000)

PHONE = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}
FORMULAS = ["=1+1", "@SUM(A1)", "-2+3", "+cmd|' /C calc'!A0", "\uff1d1+1"]


def hostile(bait):
    return [
        f'<img src="{bait}" onerror="alert(1)">',
        "</script><script>alert(1)</script>",
        f'"><link rel=stylesheet href={bait}>',
        f"x;background:url({bait})",
        "javascript:alert(1)",
        "__proto__",
        "{{ 7 }}<!--",
        'a,"b"\nc',
        "\u202egnp.exe\x1b[31m",
        "\u6771\u4eac" + "w" * 600,
        "007",
        *FORMULAS,
    ]


def run(folder, *arguments):
    assert main([*map(str, arguments), "-o", str(folder), "--report", "--device", "cpu"]) == 0
    return folder / "report.html"


@pytest.fixture(scope="module")
def attacked(tmp_path_factory, bait):
    """Six cliques, of which the first has hostile IDs and names, and a hostile finding."""
    folder, texts = tmp_path_factory.mktemp("attacked"), hostile(bait)
    edges = datasets.ring_of_cliques(6, len(texts)).edges
    ids = [*texts, *(f"user{n}" for n in range(len(texts), 6 * len(texts)))]
    edges.map(ids.__getitem__).to_parquet(folder / "edges.parquet")
    is_first = np.arange(len(ids)) < len(texts)
    accounts = {
        "vertex": ids,
        "name": [*texts[::-1], *ids[len(texts) :]],
        texts[0]: np.where(is_first, texts[1], "plain"),
        "__proto__": np.resize(np.array(texts, object), len(ids)),
        "=A1": np.arange(len(ids)) % 4 - 2.5,
        "confidence": "mine",
    }
    pd.DataFrame(accounts).to_parquet(folder / "accounts.parquet")
    files = folder / "edges.parquet", "--attributes", folder / "accounts.parquet"
    return run(folder / "out", "detect", *files), pd.DataFrame(accounts)[is_first]


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    """Six cliques on 1, 4 and 5 May. On the last day, vertices 0 to 11 are one clique."""
    folder, edges = tmp_path_factory.mktemp("history"), datasets.ring_of_cliques(6, 6).edges
    joined = pd.DataFrame([(a, b) for a in range(6) for b in range(6, 12)], columns=edges.columns)
    days = {1: edges, 4: edges, 5: pd.concat([edges, joined])}
    log = pd.concat(rows.assign(at=f"2024-05-0{day}") for day, rows in days.items())
    log.to_csv(folder / "log.csv", index=False)
    return run(folder / "out", "track", folder / "log.csv", "--time", "at", "--window", "1D")


def nested(**changes):
    """Six cliques of ten in a ring, which the coarser level pairs. The last has a finding."""
    rows, edges = np.arange(60), datasets.ring_of_cliques(6, 10).edges.assign(weight=1.0)
    degree = np.bincount(edges[["source", "destination"]].to_numpy().ravel())
    columns = {"row": rows, "degree": degree, "confidence": 1 - rows % 10 / 20, "runner_up": -1}
    members = pd.concat(
        pd.DataFrame({"step": step, "partition": rows // size, **columns})
        for step, size in enumerate([10, 20])
    ).assign(core=lambda table: np.where(table.row >= 56, 0, -1))
    communities = members.groupby(["step", "partition"], as_index=False).size()
    finding = {"step": 0, "partition": 5, "core": -1, "attribute": "bad", "value": "True"}
    evidence = {"text": "bad: 4 of 10", "share": 0.4, "rest": 0.0, "lift": 6.0, "p_value": 0.002}
    names = ["Zo\u00eb Ann" if row == 57 else f"Ann {row}" for row in rows]
    parts = {
        "vertices": pd.DataFrame({"vertex": 2**60 + rows, "name": names}),
        "members": members.reset_index(drop=True),
        "communities": communities.assign(rate=2 + communities.partition % 3),
        "cores": pd.DataFrame(
            {"step": [0, 1], "core": 0, "partition": [5, 2], "size": 4, "cohesion": 1.0}
        ),
        "edges": edges,
        "attributes": pd.DataFrame({"bad": rows >= 56, "age": np.where(rows % 10, rows, np.nan)}),
        "findings": pd.DataFrame([finding | evidence]),
        "steps": ["0", "1"],
        "verdicts": ["clear", "none"],
    }
    return report.PageData(**parts | changes)


@pytest.fixture
def show(visit, tmp_path):
    def show(data, **options):
        words = {"lines": ["Verdict."], "input_lines": ["Read."], "command": []}
        page = report.page(data=data, is_sound=True, pictures={}, sections=[], **words)
        (tmp_path / "report.html").write_text(page, "utf-8")
        return visit(tmp_path / "report.html", **options)

    return show


def part(tab, title):
    return tab.locator("section", has=tab.get_by_role("heading", name=title, exact=True))


def arrive(tab, title):
    expect(tab.get_by_role("heading", level=1)).to_have_text(title)


def follow(where, link, title):
    where.get_by_role("link", name=link).first.click()
    arrive(getattr(where, "page", where), title)


def cells(section, column):
    place = section.locator("th").all_inner_texts().index(column) + 1
    return section.locator(f"td:nth-child({place})").all_inner_texts()


def downloaded(section, **options):
    with section.page.expect_download() as download:
        section.get_by_role("button", name="Download CSV").click()
    return pd.read_csv(download.value.path(), **options)


def overflow(tab):
    return tab.evaluate("document.documentElement.scrollWidth") - tab.viewport_size["width"]


def test_a_request_would_be_noticed(visit, faults, bait, tmp_path):
    (tmp_path / "leaky.html").write_text(f'<input id="search"><img src="{bait}">')
    visit(tmp_path / "leaky.html").close()
    assert bait in faults
    faults.clear()


@pytest.mark.parametrize("options", [{}, PHONE], ids=["desktop", "phone"])
def test_hostile_text_stays_text_in_every_view(attacked, visit, bait, options):
    tab, texts = visit(attacked[0], **options), hostile(bait)

    def check():
        assert tab.locator("script").count() == 2
        assert tab.locator("#view :is(img, link), a[href]:not([href^='#'])").count() == 0
        assert "\u202e" not in tab.inner_text("main")
        assert overflow(tab) == 0

    check()
    tab.locator("a.card", has_text=texts[1]).click()
    ids = cells(part(tab, "Its members"), "ID")
    assert {*texts[:7], r"\u202egnp.exe\u001b[31m", *FORMULAS} <= set(ids)
    for option in range(tab.locator("option").count()):
        tab.get_by_label("Colour by").select_option(index=option)
        check()
    for text in texts[0], texts[5], texts[9]:
        tab.fill("#search", text)
        check()
        tab.press("#search", "Enter")
        expect(tab.locator(".attributes dd").first).to_have_text(text)
        check()


def test_a_download_has_every_member_whole_and_no_formula(attacked, visit):
    (path, accounts), tab = attacked, visit(attacked[0])
    tab.locator("a.card", has_text="</script>").click()
    table = downloaded(part(tab, "Its members"), dtype=str, keep_default_na=False)
    texts = [*table.columns, *table.drop(columns="'=A1").to_numpy().ravel()]
    assert not any(re.match(r"\s*[-=+@\uff1d]", text) for text in texts)
    table = table.map(lambda text: text.removeprefix("'")).set_index("vertex").loc[accounts.vertex]
    for name in accounts.columns[1:4]:
        assert table[name].tolist() == accounts[name].tolist()
    assert table["'=A1"].astype(float).tolist() == accounts["=A1"].tolist()
    saved = load(path.parent).vertices.set_index("vertex").loc[accounts.vertex]
    assert table.partition.astype(int).tolist() == saved.partition.tolist()
    assert table.confidence.astype(float).tolist() == pytest.approx(saved.confidence, abs=1e-4)
    assert set(table["confidence (attribute)"]) == {"mine"}


@pytest.mark.parametrize("has_script", [True, False])
def test_findings_come_first_and_charts_last(attacked, visit, has_script):
    tab = visit(attacked[0], java_script_enabled=has_script, **PHONE)
    titles = tab.locator("h2:visible").all_inner_texts()
    assert titles[:2] + titles[-1:] == [
        "The findings",
        "The communities",
        "The evidence, in charts",
    ]
    assert "</script><script>alert(1)</script>: 16 of 16" in part(tab, "The findings").inner_text()
    assert all(300 <= image.bounding_box()["width"] <= 360 for image in tab.locator("img").all())
    assert overflow(tab) == 0


def test_a_finding_opens_its_members_coloured_by_its_attribute(show):
    tab = show(nested())
    follow(tab, "bad: 4 of 10", "Community 5")
    members, drawing = part(tab, "Its members"), part(tab, "Its links")
    assert cells(members, "bad") == ["yes"] * 4 + ["no"] * 6
    expect(drawing.locator(".legend")).to_have_text("no (6)yes (4)")
    marked = drawing.locator("a", has=tab.locator("circle[fill='#d55e00']"))
    assert sorted(each.get_attribute("href")[-2:] for each in marked.all()) == [
        *["56", "57", "58", "59"]
    ]
    assert (
        sum(each.get_attribute("d").count("M") for each in drawing.locator("path[d]").all()) == 45
    )
    discs = drawing.locator("circle").evaluate_all(
        "all => all.map(disc => ['cx', 'cy', 'r'].map(name => +disc.getAttribute(name)))"
    )
    assert all(np.hypot(a[0] - b[0], a[1] - b[1]) > a[2] + b[2] for a, b in combinations(discs, 2))
    drawing.get_by_label("Colour by").select_option("age")
    expect(drawing.locator(".legend")).to_contain_text("none (1)")


def test_members_sort_filter_and_download_as_shown(show):
    tab = show(nested())
    follow(part(tab, "The communities").locator("table"), "1", "Community 1")
    members, ages = part(tab, "Its members"), [*map(str, range(11, 20))]
    for expected in ages[::-1], ages:
        members.get_by_role("button", name="age").click()
        assert cells(members, "age") == [*expected, "\N{EN DASH}"]
    assert downloaded(members).vertex.tolist() == [2**60 + n for n in (*range(11, 20), 10)]
    members.get_by_label("Filter rows").fill("ann 13")
    assert cells(members, "name") == downloaded(members).name.tolist() == ["Ann 13"]
    members.get_by_role("link").first.click()
    arrive(tab, "Ann 13")
    tab.go_back()
    arrive(tab, "Community 1")
    assert cells(members, "name") == ["Ann 13"]


def test_a_long_table_grows_and_downloads_whole(show):
    vertices = part(show(nested()), "The vertices")
    assert (len(cells(vertices, "ID")), len(downloaded(vertices))) == (10, 60)
    for _ in range(2):
        vertices.get_by_role("button", name="Show more").click()
    assert cells(vertices, "confidence") == [
        f"{n / 20:.2f}" for n in range(11, 21) for _ in range(6)
    ]


def test_a_large_community_is_drawn_as_a_linked_part(show):
    rows = np.random.default_rng(0).permutation(900)
    members = pd.DataFrame({"step": 0, "row": rows, "partition": 0, "degree": 2})
    members = members.assign(confidence=1.0, runner_up=-1)
    tab = show(
        report.PageData(
            pd.DataFrame({"vertex": range(900)}),
            members,
            pd.DataFrame({"step": [0], "partition": 0, "size": 900}),
            pd.DataFrame(
                {"source": range(900), "destination": np.roll(range(900), 1), "weight": 1}
            ),
        )
    )
    follow(part(tab, "The communities"), "0", "Community 0")
    expect(tab.locator("circle")).to_have_count(300)
    assert sum(each.get_attribute("d").count("M") for each in tab.locator("path[d]").all()) == 299


def test_one_steps_to_neighbours_levels_and_cores(show):
    tab = show(nested())
    follow(tab, "bad: 4 of 10", "Community 5")
    steps = part(tab, "Step to")
    follow(steps, "Community 4 1 link", "Community 4")
    follow(steps, "Community 2 10 members", "Community 2")
    assert len(cells(part(tab, "Its members"), "ID")) == 20
    expect(tab.locator("#view .notice")).to_contain_text("Do not rely")
    follow(steps, "Community 5 10 members", "Community 5")
    follow(steps, "Core 0 4 members", "Core 0")
    assert cells(part(tab, "Its members"), "bad") == ["yes"] * 4
    tab.reload()
    arrive(tab, "Core 0")


def test_the_keyboard_alone_finds_a_vertex_and_its_community(show):
    tab = show(nested())
    tab.keyboard.press("/")
    tab.keyboard.type("ann 5")
    assert cells(tab.locator("#view"), "name")[:2] == ["Ann 5", "Ann 50"]
    tab.keyboard.press("Control+a")
    tab.keyboard.type("ZOE\n")
    arrive(tab, "Zo\u00eb Ann")
    assert len(cells(part(tab, "Its neighbours"), "ID")) == 9
    for key in "Tab", "Tab", "Tab", "Enter":
        tab.keyboard.press(key)
    expect(tab.locator("header:visible")).to_contain_text("Level 1")
    for key in "Tab", "Enter":
        tab.keyboard.press(key)
    arrive(tab, "Community 2")
    expect(tab.get_by_role("heading", level=1)).to_be_focused()


def test_an_address_that_names_nothing_shows_the_overview(show):
    tab = show(nested())
    for address in "community=99", "vertex=length&step=__proto__", "core=-1&step=7", "%":
        tab.fill("#search", "nobody")
        arrive(tab, "0 vertices match \u201cnobody\u201d")
        tab.evaluate("address => { location.hash = address }", address)
        arrive(tab, "Verdict.")


def test_a_community_is_followed_through_time(history, visit):
    tab, saved = visit(history, **PHONE), load(history.parent)
    merged = saved.events.query("event == 'merged'").iloc[0]
    tab.get_by_label("Window", exact=True).select_option("2024-05-04")
    expect(part(tab, "The communities").locator("tbody tr")).to_have_count(6)
    tab.fill("#search", f"community {merged.partition}")
    tab.press("#search", "Enter")
    arrive(tab, f"Community {merged.partition}")
    assert len(cells(part(tab, "Its members"), "ID")) == 6
    life = part(tab, "Through time")
    events = set(zip(cells(life, "window"), cells(life, "event"), strict=True))
    assert {("2024-05-02", "ended"), ("2024-05-04", "returned"), ("2024-05-05", "merged")} <= events
    drawn = part(tab, "Its links").get_by_role("link", name="See them on 2024-05-05")
    expect(drawn).to_have_attribute("href", f"#step=2&community={merged.partition}")
    tab.get_by_role("button", name="Later").tap()
    expect(part(tab, "Its links").locator("circle")).to_have_count(12)
    assert sorted(map(int, cells(part(tab, "Its members"), "ID"))) == [*range(12)]
    assert overflow(tab) == 0
    follow(
        part(tab, "Step to"),
        f"Community {merged.previous} 6 members",
        f"Community {merged.previous}",
    )
    expect(tab.get_by_label("Window", exact=True)).to_have_value("2024-05-04")


@pytest.mark.parametrize(
    ("command", "noun"), [("blocks --n-samples 40", "Block"), ("noise --samples 40", "Community")]
)
def test_the_samplers_pages_open_their_groups(command, noun, visit, tmp_path, no_charts):
    tab = visit(run(tmp_path, *command.split(), "--example", "karate"))
    follow(tab.locator("table"), "0", f"{noun} 0")
    saved = pd.read_parquet(tmp_path / "vertices.parquet")
    expected = saved.vertex[saved["block" if noun == "Block" else "partition"] == 0]
    assert sorted(downloaded(part(tab, "Its members")).vertex) == sorted(expected)


def test_past_its_size_a_page_holds_the_most_striking_communities_and_says_so(show, monkeypatch):
    monkeypatch.setattr(_holding, "MOST_VERTICES", 40)
    tab = show(nested())
    expect(tab.locator(".notice")).to_contain_text("4 of 6, with 40 of the 60 vertices")
    assert cells(part(tab, "The communities"), "community") == [*"1245"]
    follow(tab, "bad: 4 of 10", "Community 5")
    table = downloaded(part(tab, "Its members")).sort_values("vertex")
    assert table.name.tolist() == nested().vertices.name[50:].tolist()
    assert (table.bad.sum(), set(table.links_inside)) == (4, {9})


def test_a_giant_community_leaves_room_and_keeps_its_ring(monkeypatch):
    monkeypatch.setattr(_holding, "MOST_VERTICES", 16)
    data = nested(start=1)
    kept, _ = _holding.held(nested(start=1, findings=data.findings.assign(partition=2, core=0)))
    assert kept.members.query("step == 1").partition.value_counts().tolist() == [4, 4, 4]
    assert kept.attributes.bad.sum() == 4


def test_links_of_striking_communities_are_the_last_to_go(monkeypatch):
    monkeypatch.setattr(_holding, "MOST_EDGES", 96)
    kept, notes = _holding.held(nested())
    first, second = kept.edges.source // 10, kept.edges.destination // 10
    assert first[first == second].value_counts().to_dict() == {2: 45, 5: 45}
    assert (first != second).sum() == 6
    assert notes[0].startswith("Of the 276 links among its vertices, the page holds 96")


def test_a_history_that_is_cut_holds_communities_through_all_windows(monkeypatch):
    monkeypatch.setattr(_holding, "MOST_MEMBERS", 80)
    first = nested().members.query("step == 0")
    members = pd.concat([first, first.assign(step=1)], ignore_index=True)
    communities = members.groupby(["step", "partition"], as_index=False).size()
    kept, _ = _holding.held(
        nested(axis="window", start=1, members=members, communities=communities)
    )
    sizes = kept.members.groupby(["partition", "step"]).size().to_dict()
    assert sizes == {(number, step): 10 for number in (0, 1, 2, 5) for step in (0, 1)}


@pytest.mark.parametrize("is_asked", [False, True])
def test_shared_values_are_on_the_page_only_if_asked_for(is_asked, visit, tmp_path, no_charts):
    rows = np.arange(48)
    accounts = pd.DataFrame({"account": rows, "card": [f"secret{n // 6}" for n in rows]})
    accounts.assign(bad=rows < 6).to_csv(file := tmp_path / "accounts.csv", index=False)
    reading = file, "--entity", "account", "--via", "card", "--attributes", file
    path = run(tmp_path / "out", "detect", *reading, *["--keep-values"] * is_asked)
    tab = visit(path)
    packed = gzip.decompress(base64.b64decode(tab.text_content("#data")))
    assert (b"secret" in packed + path.read_bytes()) == is_asked
    tab.locator("a.card", has_text="bad: 6 of 6").click()
    shared = "6 of 6 share card secret0" if is_asked else "6 of 6 share one card"
    expect(part(tab, "What they share")).to_contain_text(shared)
