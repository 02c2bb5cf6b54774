import pytest

from gpucommunity import read_graph


@pytest.fixture
def read(tmp_path):
    """Write a file and read it as a graph."""

    def read(content, name="edges.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_graph(path, **options)

    return read
