"""`track`: the history of a log, and continuing one."""

import pickle
import weakref

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from logs import A, B, C, D, assert_same, noisy_log, story
from pandas.testing import assert_frame_equal

from gpucommunity import History, InputError, datasets, detect, load, read_graph, track
from gpucommunity.backend import PANDAS
from gpucommunity.tracking import _track


def test_a_story_is_told_under_lasting_numbers():
    history = track(story(), time="time", window=1)

    numbers = history.vertices.pivot(index="vertex", columns="window", values="partition")
    a, b, c, d = numbers[1][["a0", "b0", "c0", "d0"]]
    assert numbers[5].equals(numbers[1])
    assert history.windows.verdict.tolist()[3:5] == ["empty", "empty"]
    assert history.windows.rows.tolist() == [45, 60, 81, 0, 0, 60]
    changes = history.events.query("event != 'continued'")
    kept, lost = (a, b) if numbers[2]["a0"] == a else (b, a)
    assert {*changes[["window", "event", "previous", "partition"]].itertuples(False, None)} == {
        (1, "born", -1, d),
        (2, "merged", lost, kept),
        (2, "ended", d, -1),
        (3, "ended", kept, -1),
        (3, "ended", c, -1),
        *((5, "returned", number, number) for number in (a, b, c, d)),
    }
    assert history.latest.explain("d0", history.graph).summary["partition"] == d
    assert "2 empty" in repr(history)


@pytest.mark.parametrize(("remember", "n_returned"), [(1, 0), (2, 2), (3, 4)])
def test_empty_windows_count_towards_forgetting(remember, n_returned):
    events = track(story(), time="time", window=1, remember=remember).events
    assert (events.event == "returned").sum() == n_returned


def test_a_window_is_the_graph_of_its_rows_in_any_order():
    log = noisy_log()
    history = track(log, time="time", window="2D", step="1D")
    for row in history.windows.query("rows > 0").itertuples():
        graph = read_graph(log[log.time.between(row.window, row.end, "left")])
        found = history.vertices.vertex[history.vertices.window == row.window]
        assert (row.rows, row.n_edges) == (graph.report.rows, graph.n_edges)
        assert found.tolist() == graph.index.keys()
    assert_frame_equal(history.graph.edges, graph.edges)
    assert_same(track(log.sample(frac=1), time="time", window="2D", step="1D"), history)
    other = track(log, time="time", window="2D", step="1D", random_state=1)
    assert not other.vertices.equals(history.vertices)


@pytest.mark.parametrize(
    "options",
    [
        {"window": "1D", "random_state": 5, "max_size": 9},
        {"window": "2D", "step": "1D"},
        {"window": "12h", "step": "1D", "start": "2024-03-28T06:00"},
        {"window": "1D", "bipartite": True, "weight": False},
        {"window": "2D", "vertices": [999], "directed": True},
    ],
    ids=str,
)
def test_a_continued_history_is_that_of_one_run(options, tmp_path):
    log = noisy_log()
    track(log[:170], time="time", previous=tmp_path, **options).save(tmp_path)
    # The cuts fall inside a window and inside an hour, and a silence follows.
    track(log[170:290], previous=tmp_path).save(tmp_path)
    history = track(log[290:], previous=pickle.loads(pickle.dumps(load(tmp_path))))
    assert_same(history, track(log, time="time", **options))


def test_ids_may_turn_from_integers_to_text():
    log = story().replace({name: str(n) for n, name in enumerate(A + B + C)})
    first = track(
        log[log.time < 1].astype({"source": int, "destination": int}), time="time", window=1
    )
    history = track(log[log.time.between(1, 2, "left")], previous=first)
    assert history.windows.kept.iloc[1] == 1
    assert history.vertices.vertex.map(type).eq(str).all()


def test_every_kind_of_input_gives_one_history(tmp_path):
    import dask.dataframe

    log = noisy_log().assign(time=lambda rows: rows.time.dt.day, weight=2.0)[:250]
    expected = track(log, time="time", window=1)
    log.to_csv(tmp_path / "log.csv", index=False)
    log.to_parquet(tmp_path / "log.parquet")
    network = nx.from_pandas_edgelist(log, "source", "destination", True, nx.MultiGraph)
    lazy = dask.dataframe.from_pandas(log, 3)
    with dask.config.set(scheduler="synchronous"):
        for data in tmp_path / "log.csv", tmp_path / "log.parquet", network, lazy:
            found = track(data, time="time", window=1)
            assert_frame_equal(found.windows, expected.windows)
            assert track(data, previous=found).summary["left_out"]["repeated_rows"] == len(log)
            assert_frame_equal(found.vertices, expected.vertices, check_dtype=False)


def test_incomplete_rows_are_dropped_on_request():
    log = story()
    gaps = pd.DataFrame([("a0", "z", None), (None, "z", 99)], columns=log.columns).astype(
        {"time": float}
    )
    history = track(pd.concat([gaps, log]), time="time", window=1, missing="drop")
    assert_same(history, track(log, time="time", window=1))
    assert "2 rows without an ID, weight or time dropped" in repr(history)


def test_only_the_last_window_keeps_its_result(monkeypatch):
    results, most_alive, detect_with = [], [], _track.detect_with

    def watched(*arguments):
        most_alive.append(sum(each() is not None for each in results))
        results.append(weakref.ref(result := detect_with(*arguments)))
        return result

    monkeypatch.setattr(_track, "detect_with", watched)
    track(story(), time="time", window=1)
    assert most_alive == [0] * 4


def test_what_would_break_the_chain_is_refused(tmp_path):
    log = story()
    history = track(log[log.time < 1], time="time", window=1)
    history.save(tmp_path / "history")
    for options, message in [
        ({"window": 2}, "the history's is 1"),
        ({"start": -1}, "the history's is 0"),
        ({"bipartite": True}, "sides"),
        ({"previous": tmp_path / "histroy"}, "does not exist.*make it an empty folder"),
        ({"previous": detect([(1, 2)])}, "pass a history"),
        ({"previous": None}, "time= .* window="),
    ]:
        with pytest.raises(InputError, match=message):
            track(log[log.time >= 1], **{"previous": history} | options)
    with pytest.raises(InputError, match="lost its rows' times"):
        track(history.graph, time="time", window=1)
    with pytest.raises(InputError, match="would end that"):
        history.latest.save(tmp_path / "history")
    with pytest.raises(TypeError, match="windw"):
        track(log, previous=history, windw=1)


@pytest.mark.gpu
def test_a_log_on_the_gpu_is_continued_there(tmp_path):
    from gpucommunity.backend import select_device

    frames = select_device("gpu").frames
    log = story().query("time < 1 or time > 5 and source < 'c'")
    log = log.assign(time=pd.to_datetime(log.time, unit="D", utc=True))
    first = track(frames.adopt(log[:30]), time="time", window="2D", device="gpu")
    first.save(tmp_path)
    history = track(frames.adopt(log[30:]), previous=first, device="gpu")
    assert isinstance(history.vertices, frames.module.DataFrame)
    assert PANDAS.adopt(history.windows).rows.tolist() == [45, 0, 28]
    assert history.summary["events"]["returned"] == 2
    assert history.latest.explain("a1", history.graph).summary["links"] == 4
    assert isinstance(load(tmp_path), History)


def test_a_history_with_many_vertices_on_two_sides_is_continued():
    log = pd.DataFrame({"source": np.arange(600) % 300, "time": np.arange(600) // 250})
    log, options = log.assign(destination=log.source // 10), {"window": 1, "bipartite": True}
    first = track(log[:400], time="time", **options)
    assert_same(track(log[400:], previous=first), track(log, time="time", **options))


@pytest.mark.rapids
@pytest.mark.parametrize(("zone", "shown"), [("UTC",) * 2, ("+05:30", "UTC"), ("Asia/Tokyo",) * 2])
def test_cudf_tables_have_a_zone_that_cudf_takes(zone, shown):
    import cudf

    log = story().query("time < 1")
    log = cudf.from_pandas(log.assign(time="2024-05-01T10:00Z"))
    history = track(log, time="time", window="1D", time_zone=zone)
    with cudf.option_context("mode.pandas_compatible", True):
        (start,) = history.tables["windows"].to_pandas().window
    assert (str(start.tz), start) == (shown, pd.Timestamp("2024-05-01", tz=zone))


def test_any_window_can_be_used():
    log = story().assign(time=lambda rows: pd.to_datetime(rows.time, unit="D", origin="2024-05-01"))
    history = track(log, time="time", window="1D")
    history.vertices["partition"] = 0  # the caller's edits must not reach a window

    day = history.at("2024-05-03")
    assert (day.as_sets(), day.summary["rows"]) in [([{*A, *B}, {*C}], 81), ([{*C}, {*A, *B}], 81)]
    assert sorted(day.events.event) == ["continued", "continued", "ended", "merged"]
    assert history.at(history.windows.window[3]).vertices.empty
    with pytest.raises(InputError, match="the nearest start is 2024-05-03"):
        history.at("2024-05-03T01:00")

    ranked, own = history.profile(D), history.at("2024-05-02").profile(D)
    assert ranked.window[:2].dt.day.tolist() == [2, 6]
    assert (ranked.partition[0], ranked["count"][0]) == (own.partition[0], 6)
    assert ranked.p_value[0] == pytest.approx(2 * own.p_value[0])
    with pytest.raises(InputError, match="no vertex of any window"):
        history.profile(["nobody"])


@pytest.mark.parametrize("keep_values", [False, True])
def test_records_are_tracked_and_their_values_saved_only_on_request(keep_values, tmp_path):
    accounts = np.tile(np.arange(18), 3)
    log = pd.DataFrame({"account": accounts, "card": 7000.0 + accounts // 6, "shop": None})
    log = log.assign(time=np.arange(54) // 18 + accounts / 18)
    options = {"entity": "account", "via": ["card", "shop"], "keep_values": keep_values}
    whole = track(log, time="time", window=1, **options)
    assert whole.windows.n_communities.tolist() == [3] * 3

    first = track(log[:27].astype({"card": int}), time="time", window=1, **options)
    assert_same(track(log[27:], previous=first), whole)
    first.save(tmp_path)
    assert (tmp_path / "state/open_rows.parquet").exists() == keep_values
    if not keep_values:
        with pytest.raises(InputError, match="does not hold its rows from 1 on"):
            track(log[27:], previous=tmp_path)
    assert_same(track(log[27 if keep_values else 18 :], previous=tmp_path), whole)
    assert track(log[36:], previous=tmp_path).windows.rows.tolist() == [18, 9, 18]


def test_a_level_holds_for_every_window_and_carries_over():
    edges = datasets.example("lesmis").edges
    log = pd.concat([edges[:3].assign(day=0), edges.assign(day=1), edges.assign(day=2)])
    counts = []
    for level in 0, 9:
        first = track(log[log.day < 2], time="day", window=1, level=level)
        latest = track(log[log.day == 2], previous=first).latest
        assert latest.summary["level"] == min(level, len(latest.levels) - 1)
        counts.append(latest.n_communities)
    assert counts[0] > counts[1]
