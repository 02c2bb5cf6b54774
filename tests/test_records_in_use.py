"""Records through the rest of the product, and their values kept out of all that is written."""

import json
import re

import numpy as np
import pandas as pd
import pytest

from gpucommunity import InputError, datasets, detect, load, read_records, track
from gpucommunity.backend import PANDAS
from gpucommunity.cli import main

COLUMNS = {"entity": "customer", "via": ["email", "card", "device", "ip"]}
FLAGS = "--entity", "customer", "--via", "email,card", "--via", "device,ip"
TRACES = r"example\.org", r"card-\d", r"device-\d", "unknown", r"10\.0\.\d"


@pytest.fixture(scope="module")
def table():
    return datasets.customers(500)


@pytest.fixture(scope="module")
def result(table):
    return detect(read_records(table, **COLUMNS))


@pytest.fixture
def run(table, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    table.drop(columns="ring").iloc[:, ::-1].to_csv("customers.csv", index=False)
    log_of(table).to_csv("log.csv", index=False)

    def run(*arguments, status=0):
        assert main([*arguments]) == status, capsys.readouterr().err
        return "".join(capsys.readouterr())

    return run


def log_of(table):
    return pd.concat([table.drop(columns="ring").assign(day=day) for day in (1, 2, 3)])


def ring_of(table, result):
    members = table["customer"][table["ring"] == 0]
    (number,) = result.vertices.set_index("vertex")["partition"][members].unique()
    return members, number


def traces_in(folder):
    texts = [
        pd.read_parquet(file).to_csv() if file.suffix == ".parquet" else file.read_text()
        for file in folder.rglob("*.*")
    ]
    return {trace for trace in TRACES if any(re.search(trace, text) for text in texts)}


def test_explain_and_shared_say_what_ties_a_ring(table, result):
    members, number = ring_of(table, result)
    device, size = table["device"][members.index[0]], np.count_nonzero(result.labels == number)
    why = result.explain(members.iloc[0], table)
    assert f"shares device {device} with {len(members) - 1} of its {size} members" in repr(why)
    sharing = why.neighbours["vertex"][why.neighbours["shares"].str.contains(device)]
    assert {*sharing} == {*members[1:]}
    first = result.shared.query("partition == @number").iloc[0].tolist()
    assert first == [number, "device", device, len(members), len(members)]


def test_explain_names_a_hub_as_no_link(table, result):
    holders = table["customer"][table["email"] == "none@example.org"]
    said = result.explain(holders.iloc[0], table).describe()
    assert any(f"no link: email none@example.org (held by {len(holders)})" in line for line in said)


def test_profile_takes_the_records_themselves(table, result):
    _, number = ring_of(table, result)
    once = table.drop(columns="ring").assign(chargeback=table["ring"] == 0)
    ranked = result.profile(pd.concat([once.assign(chargeback=False), once]).iloc[:, ::-1])
    assert {*ranked["attribute"]} == {"chargeback"}
    assert ranked[["partition", "count"]].iloc[0].tolist() == [number, once["chargeback"].sum()]


@pytest.mark.parametrize("keep_values", [False, True])
def test_predict_links_new_rows_to_the_old(table, keep_values, tmp_path):
    is_new = table.index.isin(table.index[table["ring"] == 0][-3:])
    earlier = detect(read_records(table[~is_new], **COLUMNS, keep_values=keep_values))
    tags = earlier.predict(table[is_new])
    assert tags["partition"].tolist() == [ring_of(table[~is_new], earlier)[1]] * 3
    earlier.save(tmp_path)
    loaded = load(tmp_path)
    pd.testing.assert_frame_equal(loaded.predict(table), tags)
    if keep_values:
        pd.testing.assert_frame_equal(loaded.predict(table[is_new]), tags)
        pd.testing.assert_frame_equal(loaded.shared, earlier.shared)
    else:
        with pytest.raises(InputError, match="pass the old rows together"):
            loaded.predict(table[is_new])


def test_a_chain_keeps_its_options_or_asks_for_those_that_were_not_saved(table, tmp_path):
    graph = read_records(table, **COLUMNS, max_shared={"ip": 2}, ignore=table["card"][:9])
    first = detect(graph)
    second = detect(table, previous=first)
    assert second.summary["fingerprint"] == first.summary["fingerprint"]
    assert (second.labels == first.labels).all()
    first.save(tmp_path)
    assert not traces_in(tmp_path)
    with pytest.raises(InputError, match=r"ignore= .* again"):
        detect(table, previous=tmp_path)


@pytest.mark.parametrize("keep_values", [False, True])
def test_a_history_goes_on_as_one_run(table, keep_values, tmp_path):
    log, options = log_of(table), {"time": "day", "window": 1, "keep_values": keep_values}
    whole = track(log, **COLUMNS, **options)
    ring_of(table, whole.latest)
    track(log[log["day"] < 3], **COLUMNS, **options).save(tmp_path)
    assert bool(traces_in(tmp_path)) == keep_values
    continued = track(log[log["day"] == 3], previous=tmp_path)
    pd.testing.assert_frame_equal(continued.vertices, whole.vertices)


def test_the_commands_print_values_and_write_none(run, table, tmp_path):
    writing = "--attributes", "customers.csv", "--report", "--format", "csv"
    ignore, member = ("--ignore", "device=device-5"), table["customer"][table["ring"].argmax()]
    said = run("detect", "customers.csv", *FLAGS, *ignore, *writing, "-o", "out/detect")
    assert "'none@example.org' (held by" in said
    assert "chargeback" in said
    why = json.loads(run("explain", "out/detect", member, "customers.csv", *ignore, "--json"))
    assert why["shared"][0]["column"] == "device"
    run("profile", "out/detect", "customers.csv", "-o", "out/profile")
    run("predict", "out/detect", "customers.csv", *ignore, "-o", "out/predict")
    run("export", "out/detect", "customers.csv", *ignore, "-o", "out/graph.gexf")
    run("louvain", "customers.csv", *FLAGS, "-o", "out/louvain")
    run("track", "log.csv", *FLAGS, "--time", "day", "--window", "1", *writing, "-o", "out/track")
    assert "shares device" in run("explain", "out/track", member, "log.csv")
    assert not traces_in(tmp_path / "out")


def test_a_job_survives_a_retry_and_a_day_without_rows(run, table, tmp_path, no_charts):
    (tmp_path / "job").mkdir()
    log_of(table)[:0].to_csv("quiet.csv", index=False)
    daily = *FLAGS, "--time", "day", "--window", "1", "--previous", "job", "-o", "job", "--report"
    for file in "log.csv", "log.csv", "quiet.csv":
        run("track", file, *daily)
        assert load("job").windows["rows"].tolist() == [len(table)] * 3


def test_a_log_of_records_is_read_by_the_rules_of_a_table():
    def edges(*cards, dtype=None):
        log = pd.DataFrame({"account": [1, 2, 3], "card": pd.Series(cards, dtype=dtype), "day": 1})
        options = {"entity": "account", "via": "card", "time": "day", "window": 1}
        return track(log[1:], previous=track(log[:1], **options)).windows["n_edges"].item()

    assert edges(7.0, 7, None, dtype=object) == edges(7, 7, 1.5, dtype="category") == 1
    assert edges(*pd.to_datetime(["1990-01-01 00:00"] * 2 + ["1990-01-01 09:30"])) == 1
    with pytest.raises(InputError, match=r"'card' of via=.*digits lost"):
        edges(4111111111111111111.0, 4111111111111111122.0, None)


def test_a_value_cannot_be_found_again_from_a_digest():
    """Of all the phone numbers that a row could have had, many give the digest that is saved."""
    phones = pd.DataFrame({"account": 1, "phone": np.arange(2000), "day": 1})
    digests = track(phones, entity="account", via="phone", time="day", window=1)._kept.digests
    assert 1940 < digests["digest"].nunique() < 1990  # 16 bits give 1,970 on average


def test_values_are_kept_if_asked_for(run, tmp_path, no_charts):
    run("detect", "customers.csv", *FLAGS, "--keep-values", "--report", "-o", "out")
    assert "none@example.org" in (tmp_path / "out/report.html").read_text()
    assert len(load("out").shared)


def test_limits_on_the_command_line(run):
    said = run(
        "louvain", "customers.csv", *FLAGS, "--max-shared", "9", "--max-shared", "ip=auto", "--json"
    )
    limits = json.loads(said)["input"]["records"]["max_shared"]
    assert limits == {"email": 9, "card": 9, "device": 9}
    assert "--source is for edges" in run(
        "louvain", "customers.csv", *FLAGS, "--source", "ip", status=2
    )


@pytest.mark.rapids
def test_cudf_tables_stay_in_cudf(tmp_path):
    import cudf

    table = datasets.customers(100)
    on_gpu, member = cudf.from_pandas(table), table["customer"][table["ring"].argmax()]
    answers = []
    for rows in table, on_gpu:
        result = detect(read_records(rows[:95], **COLUMNS, keep_values=True), device="cpu")
        result.save(tmp_path)
        tables = result.shared, result.explain(member, rows).shared, result.predict(rows[95:])
        assert all(isinstance(each, type(rows)) for each in tables)
        answers.append([PANDAS.adopt(each).round(6).to_dict() for each in tables])
    assert answers[0] == answers[1]
