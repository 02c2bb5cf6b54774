"""However a log arrives, a history is that of one run over it, or the batch is refused."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from logs import assert_same, noisy_log, story

from gpucommunity import InputError, load, track
from gpucommunity.tracking import _state

DAILY = {"time": "time", "window": 1}
SAVED = Path(__file__).parents[1] / "saved"


def payments(rng, moments_a_day):
    """So few pairs and amounts that equal rows are common."""
    source, destination, weight = rng.integers([0, 3, 1], [3, 6, 3], (60, 3)).T
    time = np.sort(rng.integers(3 * moments_a_day, size=60)) / moments_a_day
    return pd.DataFrame(
        {"source": source, "destination": destination, "weight": weight, "time": time}
    )


def deliveries(log, rng):
    """Yield batches, each with the whole log as it stands once the batch is taken."""
    is_delayed = rng.random(len(log)) < 0.04
    is_sent, sent = np.zeros(len(log), bool), []
    for stop in [*np.sort(rng.choice(np.arange(5, len(log)), 4, replace=False)), len(log)]:
        is_due = (log.index < stop) & (~is_delayed | (rng.random(len(log)) < 0.5))
        overlaps = log.time >= rng.choice([np.inf, np.inf, *rng.choice(log.time, 2)])
        batch, is_sent = is_due & ~is_sent | is_sent & overlaps, is_sent | is_due
        is_fixable = batch & overlaps & (log.time > log.time[batch].min())
        if is_fixable.any() and rng.random() < 0.2:
            log = log.assign(weight=log.weight.mask(log.index == is_fixable.idxmax(), 9))
            sent.clear()
        sent.append(log[batch].sample(frac=1, random_state=rng))
        yield sent[-1], log[is_sent]
        if rng.random() < 0.5:
            yield sent[rng.integers(len(sent))], log[is_sent]
    is_fixed = log.index == rng.choice(np.flatnonzero(is_sent)[-20:])
    log = log.assign(weight=log.weight.mask(is_fixed, 8))
    yield log[is_fixed], log[is_sent]


@pytest.mark.parametrize("key", [None, "id"])
@pytest.mark.parametrize("seed", range(8))
def test_each_outcome_is_one_run_or_a_refusal_that_a_rewind_mends(seed, key):
    rng = np.random.default_rng(seed)
    log = payments(rng, [1, 4, 1000, 8][seed % 4]).assign(id=range(60))
    options = {"time": "time", "window": 1 + seed // 4, "step": 1, "key": key, "resolution": 1.0}
    history, refusals = None, []
    for batch, truth in deliveries(log, rng):
        try:
            history = track(batch, previous=history, **options)
        except InputError as refusal:
            refusals.append(str(refusal))
            starts = history.windows.window
            start = starts[starts + options["window"] > batch.time.min()].min()
            start = start if start == start else 0
            history = track(truth[truth.time >= start], previous=history.rewind(start), **options)
        windows = history.windows
        spans = zip(windows.window, windows.end, strict=True)
        assert windows.rows.tolist() == [truth.time.between(*s, "left").sum() for s in spans]
    assert_same(history, track(truth, **options))
    assert key is None or all("closed" in each or "differ" in each for each in refusals)


def test_an_honest_replay_counts_once():
    log, options = noisy_log(), {"time": "time", "window": "2D", "step": "1D"}
    one, two = log.time.searchsorted(log.time[[200, 400]])
    whole, first = track(log, **options), track(log[:one], **options)
    history = track(log[one:two], previous=first)
    for again in log, log[log.time >= "2024-03-29 05:00+01:00"]:
        assert_same(track(again, previous=history), whole)
    history = track(log[two:], previous=history)
    for again in log[:one], log[one:two], log[two:], log[log.time.dt.day == 29], log[:0]:
        assert_same(replayed := track(again, previous=history), whole)
        assert replayed.summary["left_out"].get("repeated_rows", 0) == len(again)


def test_a_late_row_is_never_lost_in_silence():
    log = story().sort_values("time")
    history, whole = (track(rows, **DAILY) for rows in (log[log.time < 2.5], log))
    straggler = pd.DataFrame([("a0", "c0", 1.7)], columns=log.columns)
    for start in 0, 1.5, 2.5:
        rows = pd.concat([log[log.time >= start], straggler])
        with pytest.raises(InputError, match=r"history has closed.*--late.*rewind.* to 1 "):
            track(rows, previous=history)
        assert_same(dropped := track(rows, previous=history, late="drop"), whole)
        assert "1 row in closed windows dropped" in repr(dropped)
    with pytest.raises(InputError, match="would leave no row"):
        track(straggler, previous=history, late="drop")
    # The last window is still open.
    history = track(straggler.assign(time=2.1), previous=history)
    assert history.windows.rows.iloc[-1] == log.time.between(2, 2.5, "left").sum() + 1


def test_a_second_equal_payment_needs_a_key():
    log = story().astype({"time": int}).query("time < 2").assign(id=lambda rows: rows.index)
    second = log.tail(1).assign(id=999)
    with pytest.raises(InputError, match="key="):
        track(second, previous=track(log, **DAILY, weight=False))
    history = track(pd.concat([log, log[:3]]), **DAILY, weight=False, key="id")
    for _ in range(2):
        history = track(second.astype({"id": str}), previous=history)
        assert history.windows.rows.tolist() == [45, 61]
    for rows, options, message in [
        (pd.concat([second, second.assign(time=2)]), {}, "rows 1 and 2 of the data differ"),
        (second.assign(id=2.0**60), {}, "'id' of key=.*digits lost"),
        (second.assign(id=None), {}, "1 row has no key="),
        (second, {"key": ["id", "time"]}, "the history's is 'id'"),
    ]:
        with pytest.raises(InputError, match=message):
            track(rows, previous=history, **options)


def test_a_lone_correction_is_not_counted_as_a_new_row():
    log = payments(np.random.default_rng(0), 1000)
    history, corrected = track(log, **DAILY), log.tail(1).assign(weight=9)
    for rows in corrected, pd.concat([corrected, corrected.assign(time=3.5)]):
        with pytest.raises(InputError, match=r"or corrections.*rewind the history to 2 .*key="):
            track(rows, previous=history)
    assert track(corrected.assign(source=7), previous=history).windows.rows.sum() == 61


def test_a_key_with_the_time_is_the_same_however_a_file_spells_it(tmp_path):
    at = pd.to_datetime(["2024-05-01", "2024-05-01 09:00", "2024-05-01 09:00:00.5"], format="mixed")
    log = pd.DataFrame({"source": 1, "destination": 2, "at": at, "booked": at})
    log.to_csv(tmp_path / "log.csv", index=False)
    for column, whole in ("at", log), ("at", tmp_path / "log.csv"), ("booked", log):
        options = {"time": "at", "window": "1D", "key": ["source", column], "weight": False}
        history = track(log[:1], **options)
        for rows in log[:2], whole:
            history = track(rows, previous=history)
        assert history.windows.rows.tolist() == [3]


@pytest.mark.parametrize("day", [1, 5])
def test_a_corrected_day_is_neither_ignored_nor_counted_twice(day):
    log = story().astype({"time": int}).assign(weight=1.0)
    history, rows = track(log, **DAILY), log[log.time == day]
    for corrected in rows[1:], rows.assign(weight=2), rows.replace("a0", "x"):
        with pytest.raises(InputError, match=f"rewind the history to {day} "):
            track(pd.concat([corrected, log[log.time > day]]), previous=history)
    mended = pd.concat([rows.assign(weight=[2, *rows.weight[1:]]), log[log.time > day]])
    with pytest.raises(InputError, match=r"lack others|history has closed"):
        track(log, previous=track(mended, previous=history.rewind(day)))


@pytest.mark.parametrize("options", [{"window": "1D"}, {"window": "2D", "step": "1D"}], ids=str)
def test_a_skipped_day_is_filled_in_after_a_rewind(options, tmp_path):
    log, options = noisy_log(), options | {"time": "time", "remember": 3}
    whole = track(log, **options)
    for day in 28, 29:
        broken = track(log[log.time.dt.day != day], **options)
        broken.rewind("2024-03-29").save(tmp_path, overwrite=True)
        assert "Rewound" in repr(load(tmp_path))
        assert_same(track(log, previous=tmp_path), whole)
    for start in whole.windows.window:
        assert_same(track(log[log.time >= start], previous=whole.rewind(start)), whole)
    with pytest.raises(InputError, match="a rewound history has only"):
        _ = whole.rewind(start).latest
    # Rows that were taken back are simply left out.
    before = log[log.time < whole.windows.end.iloc[-2]]
    mended, fresh = track(before, previous=whole.rewind(start)), track(before, **options)
    assert_same(mended, fresh)
    assert mended.latest.vertices.equals(fresh.latest.vertices)
    assert "Rewound" not in repr(mended)


def test_a_stray_time_cannot_close_a_year_of_windows():
    log = story().assign(time=lambda rows: pd.to_datetime(rows.time, unit="D", origin="2020-01-01"))
    history, stray = track(log, time="time", window="1D"), log[:1].assign(time="2021-01-05")
    for rows, options, message in [
        (stray, {}, "after a long gap.*until="),
        (stray.assign(time="2100-01-01"), {}, "in the future.*until="),
        (stray, {"until": "2021-01-04"}, "1 row lies past until="),
    ]:
        with pytest.raises(InputError, match=message):
            track(rows, previous=history, **options)
    allowed = track(stray, previous=history, until="2021-01-05")
    assert len(allowed.windows) == 371
    pd.testing.assert_frame_equal(allowed.rewind("2021-01-05").windows, history.windows)


def test_two_jobs_cannot_undo_each_other(tmp_path):
    log = story()
    first, rival = (track(log[log.time < end], **DAILY, previous=tmp_path) for end in (1, 2))
    first.save(tmp_path)
    jobs = [track(log[log.time // 1 == day], previous=tmp_path) for day in (1, 2)]
    jobs[0].save(tmp_path)
    for loser in rival, jobs[1]:
        with pytest.raises(InputError, match="has changed since it was loaded"):
            loser.save(tmp_path)
    with pytest.raises(InputError, match="does not continue"):
        track(log, **DAILY).save(tmp_path)
    load(tmp_path).rewind(1).save(tmp_path)
    assert load(tmp_path).windows.rows.tolist() == [45]


@pytest.mark.parametrize(("name", "window"), [("history", 1), ("history-overlapping", 2)])
def test_a_history_of_format_2_goes_on(name, window, tmp_path):
    folder, log = shutil.copytree(SAVED / f"format-2-{name}", tmp_path / "job"), story()
    old = load(folder)
    for table in "windows", "vertices", "communities", "events", "flows":
        saved = pd.read_parquet(folder / f"{table}.parquet")
        pd.testing.assert_frame_equal(old.tables[table], saved, check_dtype=False)
    start, whole = old.windows.window.max(), track(log, time="time", window=window, step=1)
    with pytest.raises(InputError, match="no digests that old"):
        track(log, previous=old)

    track(log[log.time >= 2.5], previous=folder).save(folder)
    rewound = track(log[log.time >= start], previous=old.rewind(start))
    for history in load(folder), track(log, previous=old, late="drop"), rewound:
        assert history.windows.rows.equals(whole.windows.rows)
        columns = ["window", "event", "shared"]
        pd.testing.assert_frame_equal(history.events[columns], whole.events[columns])


def test_digests_never_change():
    row = {"source": ["ann"], "destination": ["7"], "weight": 2.5, "time": 1.5, "id": 12}
    digests = track(pd.DataFrame(row), **DAILY, key="id")._kept.digests
    assert (digests.digest[0], digests.key[0]) == (684243671919304649, 4187009184544235939)


def test_old_digests_are_forgotten_unless_the_job_passes_their_rows(monkeypatch):
    monkeypatch.setattr(_state, "MOST_DIGESTS", 70)
    log = story()
    first, whole = (track(rows, **DAILY) for rows in (log[log.time < 3], log))
    assert_same(track(log, previous=track(log, previous=first)), whole)
    history = track(log[log.time >= 3], previous=first)
    assert len(history._kept.digests) == (log.time >= 2).sum()
    with pytest.raises(InputError, match="no digests that old"):
        track(log, previous=history)
    assert_same(track(log[log.time >= 1], previous=history.rewind(1)), whole)


def test_years_before_1677_are_tracked_and_continued(tmp_path):
    log = pd.DataFrame({"source": 1, "destination": 2, "sent": ["1 May 1650", "3 June 1652"]})
    track(log[:1], time="sent", window="1Y").save(tmp_path)
    history = track(log[1:], previous=tmp_path)
    assert history.windows.rows.tolist() == [1, 0, 1]
    assert len(history.at("1652-01-01").vertices) == 2
