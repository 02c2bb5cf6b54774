"""The kernels that number IDs, against plain Python."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from reading import ids_of, rows_of

from gpucommunity import UnavailableError, read_graph
from gpucommunity.backend import _select, to_host
from gpucommunity.graph import _hashing

# Each length around a word's, with texts that differ only in their last byte or by trailing zeros.
WORDS = [stem * n + end for stem in "aé" for n in range(19) for end in ("x", "y", "x\0")]


def in_chunks(texts):
    """Return slices of one buffer, an empty one among them, and a buffer of its own."""
    whole = pa.array(texts, pa.large_string())
    return pa.chunked_array([whole[:7], whole[7:7], whole[7:-3], pa.array(texts[-3:], whole.type)])


def drawn(values, count):
    return [values[at] for at in np.random.default_rng(0).integers(len(values), size=count)]


@pytest.mark.parametrize(("n_rows", "n_keys"), [(1, 1), (300, 2), (300, 2**63), (30_000, 5000)])
def test_equal_keys_have_one_representative(device, n_rows, n_keys):
    keys = np.random.default_rng(0).integers(n_keys, size=n_rows, dtype=np.uint64)

    representatives, is_representative = map(
        to_host, _hashing.deduplicate(device.asarray(keys), device)
    )

    assert (keys[representatives] == keys).all()
    assert is_representative[representatives].all()
    assert sorted(keys[is_representative]) == sorted(set(keys))


def test_a_hash_depends_on_all_of_its_text_and_nothing_else(device):
    texts = drawn(WORDS, 1000)

    hashes = to_host(_hashing.hash_texts(in_chunks(texts), device)).tolist()

    assert len({*zip(texts, hashes, strict=True)}) == len({*texts}) == len({*hashes})


@pytest.mark.parametrize("other", [None, "aaaaaaaaay", "aaaaaaaaax\0", "baaaaaaaax"])
def test_one_wrong_text_is_noticed(device, other):
    texts = [*drawn(WORDS, 200), "aaaaaaaaax"]
    codes = device.asarray(np.array([*map(WORDS.index, texts)], np.int32))
    texts[-1] = other or texts[-1]

    ids = pa.array(WORDS, pa.large_string())
    assert _hashing.texts_match(in_chunks(texts), codes, ids, device) == (other is None)


@pytest.mark.parametrize("prefix", ["", "é", "https://example.org/"])
@pytest.mark.parametrize("texts", [WORDS, ["", "é", "è", "z", "\U0001f600", "\uffff"], ["x"]])
def test_texts_sort_as_in_python(device, texts, prefix):
    texts = [prefix + text for text in texts]

    order = _hashing.sorting_order(pa.array(texts, pa.large_string()), device)

    assert [texts[at] for at in order] == sorted(texts)


def no_compiler():
    raise UnavailableError("no compiler")


@pytest.mark.parametrize("hindrance", [None, "no kernels", "equal hashes"])
@pytest.mark.parametrize(
    ("ids", "kind"),
    [
        (WORDS, "string[pyarrow]"),
        (WORDS, "string[python]"),
        (WORDS, object),
        ([word for word in WORDS if "\0" not in word], "category"),  # pandas stops at a NUL
        ([-(2**63), -1, 0, 2**53 + 1, 2**63 - 1], "int64"),
        ([0, 2**63, 2**64 - 1], "uint64"),
        ([-128, -1, 127], "int8"),
    ],
)
def test_ids_are_numbered_in_sorted_order(ids, kind, hindrance, monkeypatch):
    if hindrance == "no kernels":
        monkeypatch.setattr(_select, "host_library", no_compiler)
    if hindrance == "equal hashes":
        monkeypatch.setattr(_hashing, "hash_texts", lambda texts, _: np.ones(len(texts), np.uint64))
    ends = drawn(ids, 400)
    frame = pd.DataFrame(
        {"a": pd.Series(ends[:200], dtype=kind), "b": pd.Series(ends[200:], dtype=kind)}
    )

    graph = read_graph(frame[50:], directed=True, device="cpu")

    assert ids_of(graph) == sorted({*ends[50:200], *ends[250:]})
    assert [row[:2] for row in rows_of(graph.arcs)] == sorted({*rows_of(frame[50:])})
