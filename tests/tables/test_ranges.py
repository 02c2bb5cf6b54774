import pandas as pd

from gpucommunity.tables import read_vertex_table


def test_parquet_holds_only_the_bounds_of_ids_that_are_a_range(tmp_path):
    pd.DataFrame({"floor": [2, 3, 1]}, pd.RangeIndex(1, 4, name="user")).to_parquet(
        tmp_path / "a.pq"
    )

    assert read_vertex_table(tmp_path / "a.pq").to_numpy().tolist() == [[1, 2], [2, 3], [3, 1]]
