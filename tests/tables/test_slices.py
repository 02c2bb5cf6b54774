"""A slice of a text file is read by the layout of the whole."""

import pytest

from gpucommunity import InputError
from gpucommunity.graph.readers import ReadOptions, rows_of_files
from gpucommunity.tables import Slice, _slices, slices_of


@pytest.mark.parametrize("head", ["", "src,dst\n", "# src,dst\n", "# A title\n# from,to\n"])
@pytest.mark.parametrize("line", ["oops", "Calls in May", "1,2,3", "# a note", ","])
def test_the_first_line_of_a_slice_is_like_any_other(tmp_path, monkeypatch, head, line):
    start = head + "10,20\n" * 18
    monkeypatch.setattr(_slices, "_BYTES_A_SLICE", len(start) - 8)
    (path := tmp_path / "a.csv").write_text(f"{start}{line}\n" + "20,30\n" * 9)
    _, later = slices_of(Slice(path, {}), options := ReadOptions())
    assert later.span.start == len(start)

    if line in ("# a note", ","):
        rows = rows_of_files([later.open(options)], options)
        assert (rows.source.tolist(), rows.facts["skipped_lines"]) == ([20] * 9, line != ",")
    else:
        with pytest.raises(InputError, match=f"the line '{line}'"):
            rows_of_files([later.open(options)], options)
