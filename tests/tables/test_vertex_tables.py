"""Attributes and lists of vertices, under the rules that edges are read by."""

import io
import uuid
import zipfile
from decimal import Decimal
from itertools import pairwise

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from reading import LETTERS

from gpucommunity import InputError, detect, read_graph, score, track
from gpucommunity.backend import PANDAS
from gpucommunity.cli import main
from gpucommunity.tables import read_vertex_table

STAFF = pd.DataFrame({"user_id": [40, 3, 2, 1, 7], "dept": ["ops", "hr", "hr", "it", "it"]})
EXPECTED = STAFF.to_numpy().tolist()
CLEAN = STAFF.to_csv(index=False)


@pytest.fixture
def read(tmp_path):
    def read(text, name="a.csv", **options):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_vertex_table(tmp_path / name, **options)

    return read


def rows(table):
    table = PANDAS.adopt(table).astype(object)
    return table.where(table.notna(), None).to_numpy().tolist()


def column(read, cells, **options):
    text = pd.DataFrame({"id": range(len(cells)), "a": cells}).to_csv(index=False)
    found = [value for _, value in rows(read(text, **options))]
    in_memory = read_vertex_table({"id": range(len(cells)), "a": cells}, **options)
    assert [value for _, value in rows(in_memory)] == found
    return found


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        STAFF.to_csv(),
        STAFF.set_axis([9, 4, 11, 2, 30]).to_csv(),
        STAFF.reset_index().to_csv(index=False),
        STAFF.rename(columns={"user_id": "kunde"}).to_csv(),
        pd.read_csv(io.StringIO(STAFF.to_csv())).to_csv(index=False),
        pd.read_csv(io.StringIO(STAFF.to_csv())).to_csv(),
        STAFF.set_axis([*"12345"]).to_csv(quoting=2),
        STAFF.set_axis([*"12345"]).to_csv(quoting=2, index_label=False, sep=" "),
        STAFF.to_csv(index=False, header=False, sep="\t"),
        STAFF.to_csv(index=False, header=False, sep=" "),
        STAFF.to_csv(index=False, sep=" "),
        STAFF.to_json(orient="records", lines=True),
        "Staff in May\n\n" + CLEAN,
        CLEAN.replace("2,hr", "USER_ID,DEPT\n2,hr"),
    ],
)
def test_the_ids_are_found_in_any_file(read, text):
    assert rows(read(text)) == EXPECTED


@pytest.mark.parametrize(
    "table",
    [
        STAFF,
        STAFF.set_index("user_id"),
        STAFF.set_axis([9, 4, 11, 2, 30]),
    ],
)
def test_the_ids_are_found_in_a_frame_and_in_its_parquet(device, table, tmp_path):
    table.to_parquet(tmp_path / "a.parquet")

    for given in device.frames.adopt(table), tmp_path / "a.parquet":
        assert rows(read_vertex_table(given)) == EXPECTED


@pytest.mark.parametrize(
    "hold", [pa.table, pl.from_pandas, lambda t: dd.from_pandas(t, 2), lambda t: t.to_dict("list")]
)
def test_the_ids_can_be_named(hold):
    table = read_vertex_table(hold(STAFF.assign(id=[*"abcde"]).iloc[:, ::-1]), "USER_ID")

    assert rows(table[["vertex", "dept"]]) == EXPECTED


@pytest.mark.parametrize(
    "table", [STAFF[["dept"]], STAFF.iloc[:, ::-1], STAFF.set_axis(["count", "dept"], axis=1)]
)
def test_row_numbers_are_ids_only_on_request(read, table):
    with pytest.raises(InputError, match=r"only number the rows.*--vertex"):
        read(table.to_csv())
    for found in read(table.to_csv(), vertex="index"), read_vertex_table(table, "index"):
        assert found.vertex.tolist() == [*range(5)]


def test_an_unnamed_index_of_integers_may_be_what_a_filter_left(read):
    table = STAFF.set_index("user_id").rename_axis(None)

    for given in lambda **o: read(table.to_csv(), **o), lambda **o: read_vertex_table(table, **o):
        with pytest.raises(InputError, match="only number the rows"):
            given()
        assert rows(given(vertex="index")) == EXPECTED


def numbered(ids):
    """Return a path through some IDs, as the graph that a table is to be matched to."""
    return read_graph([*pairwise(ids)]).index


@pytest.mark.parametrize("counter", ["id", "rank", "No", "rownum", "record_id", "_c0"])
@pytest.mark.parametrize("ids", ["user_id", "matricule", "emp_no"])
@pytest.mark.parametrize("rows_left", [range(5), [1, 2, 4, 5, 8]])
def test_a_count_beside_a_column_that_names_as_many_vertices(read, counter, ids, rows_left):
    table = STAFF.rename(columns={"user_id": ids}).set_axis(rows_left).reset_index(names=counter)
    index = numbered(range(50))

    for given in read(table.to_csv(index=False)), read_vertex_table(table.astype({ids: float})):
        with pytest.raises(InputError, match=rf"'{counter}', '{ids}' holds the IDs.*--vertex"):
            index.codes_in(given)
    assert index.codes_in(read_vertex_table(table, ids)).tolist() == STAFF.user_id.tolist()


def test_the_graph_settles_which_integers_are_ids(read, device):
    table = STAFF.reset_index(names="id")
    for given in read(table.to_csv(index=False)), read_vertex_table(device.frames.adopt(table)):
        assert numbered([0, 1, 2, 3, 4]).codes_in(given).tolist() == [*range(5)]
    for name in "age", "rank":
        given = read_vertex_table(table.rename(columns={"user_id": name}))
        assert numbered(range(50)).codes_in(given).tolist() == [*range(5)]
    for text in (
        STAFF.set_axis([9, 4, 11, 2, 30]).to_csv(index_label="age"),
        STAFF.to_csv(header=False),
    ):
        with pytest.raises(InputError, match="holds the IDs"):
            numbered(range(50)).codes_in(read(text))


def test_an_index_is_not_passed_over_for_integers_that_name_fewer(read):
    given = read(STAFF.rename(columns={"user_id": "floor"}).to_csv())

    with pytest.raises(InputError, match="'index', 'floor' holds the IDs"):
        numbered(range(5)).codes_in(given)
    assert numbered(range(50)).codes_in(given).tolist() == STAFF.user_id.tolist()


def test_a_row_of_totals_hides_no_row_numbers(read):
    table = pd.concat([STAFF, pd.DataFrame({"dept": "all"}, ["Total"])])

    for given in read(table.to_csv()), read_vertex_table(table):
        assert numbered(range(50)).codes_in(given).tolist() == [*STAFF.user_id, -1]


def test_lists_and_tables_as_r_writes_them(read):
    assert rows(read('"","x"\n"1",40\n"2",3\n')) == [[40], [3]]
    assert rows(read("dept\tpay\nann\thr\t3\nbo\tit\t4\n")) == [["ann", "hr", 3], ["bo", "it", 4]]
    with pytest.raises(InputError, match="holds the IDs"):
        read('"","x"\n"1",2\n"2",2\n"3",1\n')


def test_the_index_of_a_dask_frame_holds_the_ids():
    table = read_vertex_table(dd.from_pandas(STAFF.set_index("user_id"), 2))

    assert rows(table) == sorted(EXPECTED)


def test_years_may_head_the_columns(read):
    assert read("name,2020\nann,3\n").to_dict("list") == {"vertex": ["ann"], "2020": [3]}
    with pytest.raises(InputError, match="is a header or an ID"):
        read("Kunde,2020\nu1,3\n")


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("ID\n7\n\n8\n", [7, 8]),
        ("account\n7\n8\n", [7, 8]),
        ("Konto\n7\n8\n", [7, 8]),
        ("account\nann\nbo\n", ["ann", "bo"]),
        ("Account ID\nu1\nu2\n", ["u1", "u2"]),
        ("vertex\nadmin\nu1\n", ["admin", "u1"]),
        ("7\n8\n", [7, 8]),
        ("7\n", [7]),
        ("Closed in May\n\nKonto\n7\n8\n", [7, 8]),
        ("Closed in May\nid\nann\n", ["ann"]),
        ("sep=,\naccount\n7\n-8\n", [7, -8]),
        ("account\n-\n7\n8\n", [7, 8]),
        ("user1\nuser2\n", ["user1", "user2"]),
        ("a\nb\n", ["a", "b"]),
        ("ann\nnode\nbo\n", ["ann", "node", "bo"]),
        ("Room 1\nRoom 2\n", ["Room 1", "Room 2"]),
        ("# the closed ones\n7,\n8,\n", [7, 8]),
        (",user\n0,7\n1,8\n", [7, 8]),
        ('Ann Lee\r\n"bo, jr"\r\n007\r\n', ["Ann Lee", "bo, jr", "007"]),
    ],
)
def test_a_list_of_vertices(read, text, ids):
    assert read(text).to_dict("list") == {"vertex": ids}


@pytest.mark.parametrize("names", ["name,dept,pay", "wer,wo,was"])
def test_a_header_of_two_lines_is_not_half_read(read, names):
    text = f"Details,,Values\n{names}\nann,hr,3\nbo,it,4\n"

    with pytest.raises(InputError, match="--skip-lines 1"):
        read(text)
    assert rows(read(text, skip_lines=1)) == [["ann", "hr", 3], ["bo", "it", 4]]


def test_a_title_like_the_names_below_is_in_doubt(read):
    with pytest.raises(InputError, match="'Closed in May' above the table could be a row"):
        read("Closed in May\nvertex\nAnn Lee\nbo\n")


def test_a_word_above_codes_is_in_doubt(read):
    with pytest.raises(InputError, match="'admin', is a header or an ID"):
        read("admin\nu1\nu2\n")


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["yes", "NA", "#N/A", "NULL"], ["yes", None, None, None]),
        (["TRUE", "NA", "false"], [True, None, False]),
        (["DE", "NA", "none"], ["DE", None, "none"]),
        (["EU", "NA", "APAC"], ["EU", "NA", "APAC"]),
        (["1.5", "-", "#DIV/0!", "?", "na"], [1.5, None, None, None, None]),
        (["$12.50", "-$3", "($1,200.00)", "$ -"], [12.5, -3, -1200, None]),
        (["yes", "-"], ["yes", None]),
        (["+", "-"], ["+", "-"]),
        (["USD 12.50", "3 USD"], [12.5, 3]),
        ([f"{n} kg" for n in range(12)], [*range(12)]),
        (["4G", "5G"], ["4G", "5G"]),
        (["12A", "12B", "Zone 1"], ["12A", "12B", "Zone 1"]),
        (["1.5", "02", "3", "4", "1.2.3"], [1.5, 2, 3, 4, None]),
        (["12%", "7.5 %"], [12, 7.5]),
        (["12,50 €", "1.200,00 €"], [12.5, 1200]),
        (["0123", "4567"], ["0123", "4567"]),
        (["10.0.0.1", "10.0.0.2"], ["10.0.0.1", "10.0.0.2"]),
        (["13.03.2024", "14.03.2024"], ["13.03.2024", "14.03.2024"]),
        (["1", "2", "graph_blocks"], ["1", "2", "graph_blocks"]),
    ],
)
def test_gaps_flags_and_amounts(read, cells, expected):
    assert column(read, cells) == expected


def test_words_among_amounts_are_named(read, caplog):
    cells = [*map(str, range(9)), "tbd"]

    assert column(read, cells) == [*range(9), None]
    assert "'a' holds amounts" in caplog.text
    assert "'tbd'" in caplog.text
    assert column(read, cells, categories=["a"]) == cells


@pytest.mark.parametrize("spelling", ["1.{}K", "{}.5%", "1,{}0,000", "Rs. {}", "{}0-", '="{}"'])
def test_amounts_that_are_not_read_are_neither_misread_nor_quiet(read, caplog, spelling):
    cells = [*(spelling.format(n) for n in range(1, 10)), "950", "0.5", "20"]

    assert column(read, cells) == cells
    assert f"'a' is taken for categories, as values such as {cells[0]!r}" in caplog.text


def test_an_amount_in_doubt_is_named(read):
    with pytest.raises(InputError, match=r"column 'a'.*'1,200'.*--decimal"):
        column(read, ["1,200", "950"])
    assert column(read, ["1,200", "950"], decimal=".") == [1200, 950]


def test_uuids_and_decimals_are_ids(tmp_path):
    ids = [uuid.UUID(int=2**127 + n) for n in (1, 2)]
    packed = pa.array([each.bytes for each in ids], pa.binary(16))
    for stored, expected in [
        (packed, [*map(str, ids)]),
        (pa.ExtensionArray.from_storage(pa.uuid(), packed), [*map(str, ids)]),
        (pa.array([Decimal(7), Decimal(8)]), [7, 8]),
    ]:
        pq.write_table(pa.table({"id": stored, "photo": [b"\xff"] * 2}), tmp_path / "a.parquet")
        assert read_vertex_table(tmp_path / "a.parquet").vertex.tolist() == expected


def test_an_archive_from_a_mac(read):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name in "d/.DS_Store", "__MACOSX/d/._a.csv", "d/a.csv":
            archive.writestr(name, CLEAN)

    assert rows(read(packed.getvalue(), "a.zip")) == EXPECTED


def test_a_folder_gives_its_keys(tmp_path):
    for dept, part in STAFF.groupby("dept"):
        (folder := tmp_path / f"dept={dept}").mkdir()
        np.savetxt(folder / "0.csv", part.user_id, "%d", header="user_id", comments="")

    assert sorted(rows(read_vertex_table(tmp_path))) == sorted(EXPECTED)


def test_arrow_keeps_the_index_of_a_frame():
    assert rows(read_vertex_table(pa.table(STAFF.set_index("user_id")))) == EXPECTED


def test_parquet_holds_only_the_bounds_of_ids_that_are_a_range(tmp_path):
    table = pd.DataFrame({"floor": [2, 3, 1]}, pd.RangeIndex(1, 4, name="user"))
    table.to_parquet(tmp_path / "a.pq")

    assert rows(read_vertex_table(tmp_path / "a.pq")) == [[1, 2], [2, 3], [3, 1]]


@pytest.mark.parametrize("name", ["seniority", "manager_id"])
@pytest.mark.parametrize("index", [pd.RangeIndex(1, 6), [2, 1, 3, 5, 4]])
def test_an_index_from_1_beside_distinct_integers_is_in_doubt(tmp_path, name, index):
    table = pd.DataFrame({name: [5, 3, 1, 2, 4], "dept": STAFF.dept}).set_axis(index)
    table.to_csv(tmp_path / "a.csv")
    table.to_parquet(tmp_path / "a.parquet")

    for given in table, tmp_path / "a.csv", tmp_path / "a.parquet":
        with pytest.raises(InputError, match="holds the IDs"):
            read_vertex_table(given)
        assert rows(read_vertex_table(given, "index")) == rows(table.reset_index())


def test_an_amount_in_doubt_stops_no_other_column(read, caplog):
    table = read('id,pay,dept\n1,"1,200",hr\n2,950,it\n')

    assert rows(table) == [[1, None, "hr"], [2, None, "it"]]
    assert "column 'pay', the number '1,200'" in caplog.text


NAMED = [(u + "nn", v + "nn") for u, v, _ in LETTERS]
TEAMS = "ann,boss\nbnn,red\ncnn,red\ndnn,blue\nenn,blue\nfnn,blue\n"


def test_a_vertex_is_never_taken_for_a_header(tmp_path):
    (file := tmp_path / "a.csv").write_text(TEAMS)
    found = detect(NAMED)

    for use in found.profile, lambda file: score(NAMED, file):
        with pytest.raises(InputError, match="row of the vertex 'ann'"):
            use(file)
    file.write_text("kunde,gruppe\n" + TEAMS.replace("boss", "red"))
    assert score(NAMED, file) == 0.5
    assert found.profile(file)["size"].tolist() == [3, 3]


def test_a_command_takes_no_vertex_for_a_header(tmp_path, capsys):
    (tmp_path / "a.csv").write_text(TEAMS)
    (tmp_path / "e.csv").write_text("src,dst\n" + "".join(f"{u},{v}\n" for u, v in NAMED))

    assert main(["detect", str(tmp_path / "e.csv"), "--attributes", str(tmp_path / "a.csv")]) == 2
    assert "row of the vertex 'ann'" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "added"),
    [
        ("kunde\nann\nbnn\nzoe\n", None),
        ("Kunde\nyan\nzoe\n", None),
        ("mitglied\nYan Li\nZoe Ng\n", None),
        ("vertex\nkunde\nann\n", ["kunde"]),
        ("ann\nbnn\nzoe\n", ["zoe"]),
        ("yan\nzoe\n", ["yan", "zoe"]),
    ],
)
def test_an_unknown_word_above_names_is_no_vertex_unasked(read, device, text, added):
    options = {"vertices": read(text)["vertex"], "device": device.name}
    if added is None:
        with pytest.raises(InputError, match="may be a header or a vertex"):
            read_graph(NAMED, **options)
    else:
        ids = PANDAS.adopt(read_graph(NAMED, **options).index.ids)
        assert sorted({*ids} - {*np.ravel(NAMED)}) == added


@pytest.mark.parametrize("labels", [("1.1", "1.10"), ("1,200", "2"), ("$1", "1"), ("true", "TRUE")])
def test_the_labels_of_a_partition_are_no_amounts(tmp_path, labels):
    table = pd.DataFrame({"vertex": [*"abcdef"], "partition": np.repeat(labels, 3)})
    table.to_csv(tmp_path / "a.csv", index=False)

    assert score(LETTERS, tmp_path / "a.csv") == 0.5


def test_pairs_of_a_vertex_and_its_label_are_no_communities():
    assert score(LETTERS, [*zip("abcdef", [0, 0, 0, 1, 1, 1], strict=True)]) == 0.5


@pytest.mark.parametrize(
    ("edges", "listed", "added"),
    [
        ("1,2", "Id,Label\n1,ann\n9,zoe\n", [9]),
        ("ann,bo", "user,age\nann,3\nzoe,4\n", ["zoe"]),
        ("7,bo", "7\n8\n", ["8"]),
        ("1,2", "id\n1\n9\nTotal\n", "lists 'Total'"),
        ("1,2", " id\n----\n  9\n(1 row)\n", "lists '(1 row)'"),
        ("1,2", "name,user_id\nann,1\nzoe,9\n", "lists 'ann'"),
        ("ann,bo", "id,name\n1,ann\n2,zoe\n", "lists '1'"),
        ("1,2", "id,user_id\n1,2\n2,9\n", "call the column of IDs vertex"),
        ("u1,u2", "admin\nu1\nu9\n", "--header is for the graph's file"),
    ],
)
def test_a_command_lists_only_vertices(tmp_path, monkeypatch, capsys, edges, listed, added):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "e.csv").write_text(f"src,dst\n{edges}\n")
    (tmp_path / "v.csv").write_text(listed)

    status = main(["louvain", "e.csv", "--vertices", "v.csv", "-o", "out"])

    if isinstance(added, str):
        assert (status, added in capsys.readouterr().err) == (2, True)
    else:
        found = pd.read_parquet("out/vertices.parquet").vertex
        assert [each for each in found if str(each) not in edges.split(",")] == added


def test_the_decimal_mark_that_an_error_asks_for_is_taken(tmp_path, capsys):
    (tmp_path / "a.csv").write_text('id,pay\nann,"$1,200"\nbnn,$950\n')
    (tmp_path / "e.csv").write_text("src,dst,day\n" + "".join(f"{u},{v},1\n" for u, v in NAMED))
    command = ["detect", f"{tmp_path}/e.csv", "--unweighted", "--attributes", f"{tmp_path}/a.csv"]

    assert main(command) == 2
    assert "--decimal" in capsys.readouterr().err
    assert main([*command, "--decimal", "."]) == 0
    history = track(tmp_path / "e.csv", time="day", window=1)
    for found in history, history.latest:
        assert found.profile(tmp_path / "a.csv", decimal=".")["mean"].tolist() == [1075]
