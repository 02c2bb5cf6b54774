"""`track`: the history of a log, and continuing one."""

import pickle
import weakref
from functools import cache
from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from gpucommunity import History, InputError, detect, load, read_graph, track
from gpucommunity.backend import PANDAS
from gpucommunity.tracking import _track

A, B, C, D = ([f"{name}{n}" for n in range(6)] for name in "abcd")
DAYS = {0: [A, B, C], 1: [A, B, C, D], 2: [A + B, C], 5: [A, B, C, D]}


def story():
    rows = [
        (*pair, day + n % 24 / 24)
        for day, groups in DAYS.items()
        for group in groups
        for n, pair in enumerate(combinations(group, 2))
    ]
    return pd.DataFrame(rows, columns=["source", "destination", "time"])


@cache
def noisy_log():
    """Its groups are faint enough for the seed and the past to matter."""
    rng = np.random.default_rng(0)
    source = rng.integers(40, size=500)
    destination = np.where(rng.random(500) < 0.4, rng.integers(40, size=500), source // 8 * 8)
    hours = np.sort(rng.choice([*range(50), *range(100, 130)], 500))
    return pd.DataFrame(
        {
            "source": source,
            "destination": destination + rng.integers(8, size=500),
            "weight": rng.random(500),
            "time": pd.Timestamp("2024-03-28", tz="Europe/Paris") + pd.to_timedelta(hours, "h"),
        }
    )


def assert_same(found, expected):
    for ours, theirs in (found, expected), (found.latest, expected.latest):
        for name, table in theirs.tables.items():
            assert_frame_equal(PANDAS.adopt(ours.tables[name]), PANDAS.adopt(table), obj=name)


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
        assert found.tolist() == graph._index.keys()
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


def test_rows_that_are_given_again_count_once():
    log, options = noisy_log(), {"time": "time", "window": "2D", "step": "1D"}
    whole, first = track(log, **options), track(log[:400], **options)
    for again in log, log[log.time >= "2024-03-29 05:00+01:00"]:
        history = track(again, previous=first)
        assert_same(history, whole)
    assert_same(track(log[400:], previous=history), whole)
    assert "that the history already had" in repr(history)
    assert_same(history := track(log[:0], previous=whole), whole)
    assert "Read 0 rows" in repr(history)
    with pytest.raises(InputError, match="the history's is Europe/Paris"):
        track(log, previous=whole, time_zone="UTC")


def test_a_late_row_is_never_lost_in_silence():
    log = story().sort_values("time")
    history, whole = (track(rows, time="time", window=1) for rows in (log[log.time < 2.5], log))
    straggler = pd.DataFrame([("a0", "c0", 1.5)], columns=log.columns)
    for rows in pd.concat([log[log.time >= 2.5], straggler]), pd.concat([log, straggler]):
        with pytest.raises(InputError, match=r"in windows that the history has closed.*--late"):
            track(rows, previous=history)
        assert_same(track(rows, previous=history, late="drop"), whole)
    # The last window is still open.
    history = track(straggler.assign(time=2.1), previous=history)
    assert history.windows.rows.iloc[-1] == log.time.between(2, 2.5, "left").sum() + 1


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


def test_a_corrected_day_is_not_counted_twice():
    log = story().astype({"time": int})
    history, day = track(log, time="time", window=1), log[log.time == 5]
    with pytest.raises(InputError, match="repeat some"):
        track(day.assign(source=["x", *day.source[1:]]), previous=history)
    rest = track(pd.concat([day[:9], day[:9].assign(source="x")]), previous=history)
    assert rest.windows.rows.iloc[-1] == len(day) + 18
