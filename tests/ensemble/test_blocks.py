import numpy as np
import pandas as pd
import pytest
from plain_blocks import PlainScore
from samples import exponential_noise

from gpucommunity import Ensemble, InputError, OutOfMemoryError
from gpucommunity.backend import PANDAS, select_device, to_host
from gpucommunity.ensemble import LouvainRuns, louvain_ensemble
from gpucommunity.ensemble.blocks import reduced_mutual_information
from gpucommunity.ensemble.blocks._refining import _SETTLED, _best_moves
from gpucommunity.ensemble.blocks._score import log_rising
from gpucommunity.ensemble.blocks._tables import Tables
from gpucommunity.graph import as_graph, datasets


def assembled(sizes, n_samples, n_communities, strays=0.0, seed=0):
    """Samples that deal whole blocks out to communities, but for some strays; and the blocks."""
    rng = np.random.default_rng(seed)
    blocks = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    labels = rng.integers(n_communities, size=(n_samples, len(sizes)))[:, blocks]
    stray = rng.random(labels.shape) < strays
    return np.where(stray, rng.integers(n_communities, size=labels.shape), labels), blocks


def labels_of(blocks):
    return to_host(blocks.block_of)


def same_division(a, b):
    return (pd.factorize(a)[0] == pd.factorize(b)[0]).all()


@pytest.mark.parametrize("z", [1, 1.5, 30, 1e6, 1e15])
def test_rising_factorials_keep_their_digits(z):
    expected = np.cumsum(np.log(z + np.arange(50)))

    assert log_rising(np.full(50, float(z)), np.arange(1, 51)) == pytest.approx(expected, abs=1e-10)


@pytest.mark.parametrize(
    ("a", "b", "log_tables"),
    [
        ([10, 6, 4], [8, 5, 4, 2, 1], 7.9134),
        ([10, 6, 4], [1] * 20, 17.4739),
        ([2, 11, 17, 22, 25], [2, 2, 2, 9, 11, 14, 16, 21], 32.7169),
    ],
)
def test_the_plain_score_counts_tables_as_published(a, b, log_tables):
    plain = PlainScore([np.repeat(np.arange(len(a)), a)])

    assert plain.log_tables(np.array(b)) == pytest.approx(log_tables, abs=1e-4)


@pytest.mark.parametrize("seed", range(4))
def test_information_equals_its_definition(device, seed):
    labels, blocks = assembled([9, 7, 4, 1, 1], 1 + 3 * seed, 2 + seed, strays=0.3, seed=seed)

    found = reduced_mutual_information(labels, blocks, device=device.name)

    assert found == pytest.approx(PlainScore(labels).information(blocks), abs=1e-10)


def test_one_block_and_singletons_tell_nothing(device):
    sample = list("aaabbbbcc")

    assert reduced_mutual_information(sample, [0] * 9, device=device.name) == 0
    assert reduced_mutual_information(sample, range(9), device=device.name) == 0
    assert reduced_mutual_information(pd.Series(sample), sample, device=device.name) > 0


@pytest.mark.parametrize("blocks", [[0, 1], [], [[0, 0, 1]] * 2, [0, None, 1], 3])
def test_information_needs_one_block_a_vertex(blocks):
    with pytest.raises(InputError, match="blocks"):
        reduced_mutual_information([0, 0, 1], blocks)


@pytest.mark.parametrize(("n_samples", "strays"), [(1, 0), (5, 0.1), (70, 0.3)])
def test_every_cut_has_the_information_on_the_curve(device, n_samples, strays):
    labels, _ = assembled([20, 15, 12, 8, 4, 1], n_samples, 4, strays)
    plain = PlainScore(labels)

    blocks = Ensemble.from_labels(labels, device=device.name).blocks()

    cuts = [labels_of(blocks.cut(q)) for q in range(1, 61)]
    assert blocks.curve.n_blocks.tolist() == [cut.max() + 1 for cut in cuts] == list(range(1, 61))
    expected = [plain.information(cut) for cut in cuts]
    assert blocks.curve.information.tolist() == pytest.approx(expected, abs=1e-8)
    assert blocks.information == pytest.approx(max(expected), abs=1e-8)
    assert all((np.diff(np.bincount(cut)) <= 0).all() for cut in cuts)


def test_replaying_the_merges_gives_each_cut(device):
    labels, _ = assembled([8, 6, 5, 3], 10, 3, strays=0.2)
    ids = [f"v{i}" for i in range(22)]
    ensemble = Ensemble.from_labels(pd.DataFrame(labels, columns=ids), device=device.name)
    blocks, names = ensemble.blocks(), pd.Series(ids, index=ids)

    for n_blocks, kept, absorbed, size in blocks.merges.itertuples(index=False):
        names[names == absorbed] = kept
        assert (names == kept).sum() == size
        assert same_division(names, blocks.cut(n_blocks).vertices.block)
    assert ensemble.blocks(n_blocks=7).vertices.equals(blocks.cut(7).vertices)


@pytest.mark.gpu
def test_a_giant_block_is_tabulated_as_any_other():
    labels, blocks = assembled([1100, 40, 1], 6, 9, strays=0.3)
    cpu, gpu = (
        Tables(device.asarray(labels, np.int32), device, 0, float).divide(device.asarray(blocks))
        for device in map(select_device, ("cpu", "gpu"))
    )
    assert np.array_equal(cpu.overlaps, to_host(gpu.overlaps))
    assert np.array_equal(cpu.table.lengths, to_host(gpu.table.lengths))


def test_a_move_gains_what_a_recount_finds(device):
    labels, _ = assembled([9, 7, 5, 3], 40, 3, strays=0.3)
    start = np.append(np.arange(23) % 4, 4)
    partitions = Ensemble.from_labels(labels, device=device.name)._data.partitions
    tables, plain = Tables(partitions, device, 0, lambda _: None), PlainScore(labels)

    _, gains = _best_moves(tables, tables.divide(device.asarray(start)), device.xp.arange(24))

    def gain(vertex, block):
        moved = np.where(np.arange(24) == vertex, block, start)
        return 24 * (plain.information(moved) - plain.information(start))

    best = [max(-_SETTLED, *(gain(v, h) for h in range(6) if h != start[v])) for v in range(24)]
    assert to_host(gains) == pytest.approx(best, abs=1e-3)


@pytest.mark.parametrize("resolution", [1, 2])
@pytest.mark.parametrize("name", ["karate", "lesmis", "random"])
def test_blocks_tell_as_much_as_a_plain_greedy_merge(name, resolution):
    random = datasets.planted(120, group_size=10, degree=6, mixing=1).edges
    graph = as_graph(random) if name == "random" else datasets.example(name)
    runs = LouvainRuns(1, exponential_noise, resolution)
    ensemble = louvain_ensemble(graph, runs, 50, select_device("cpu"))
    plain = PlainScore(ensemble.labels)

    found = [ensemble.blocks(random_state=seed).information for seed in range(3)]

    # Without structure the score is rugged, and single searches scatter from 99% to 105%.
    reached = np.mean(found) if name == "random" else min(found)
    assert reached >= 0.995 * plain.information(plain.greedy())


@pytest.mark.parametrize(
    "sizes", [[12] * 20, pytest.param([40] * 150 + [15] * 50, marks=pytest.mark.heavy)]
)
def test_planted_blocks_are_found_among_strays(device, sizes):
    labels, planted = assembled(sizes, 40, len(sizes) // 2, strays=0.1)

    blocks = Ensemble.from_labels(labels, device=device.name).blocks()

    assert same_division(labels_of(blocks), planted)


def test_isolated_vertices_and_small_components_stay_apart():
    labels, planted = assembled([100] * 10, 20, 30, strays=0.05)
    apart = np.append(np.arange(2000), 2000 + np.arange(900) // 3) + 30
    labels = np.hstack([labels, np.tile(apart, (20, 1))])

    blocks = Ensemble.from_labels(labels).blocks()

    assert (
        blocks.information >= reduced_mutual_information(labels, np.append(planted, apart)) - 1e-8
    )
    assert same_division(labels_of(blocks)[1000:], apart)


@pytest.mark.parametrize("labels", [[[0]], [[0, 0]], [[0] * 60] * 3])
def test_samples_that_tell_nothing_give_one_block(device, labels):
    blocks = Ensemble.from_labels(labels, device=device.name).blocks()

    assert (blocks.n_blocks, blocks.information) == (1, 0)
    assert len(blocks.merges) == len(labels[0]) - 1


@pytest.mark.parametrize("n_vertices", [2, 150])
def test_vertices_that_never_meet_are_not_merged(device, n_vertices):
    blocks = Ensemble.from_labels([range(n_vertices)] * 2, device=device.name).blocks()

    assert (blocks.n_blocks, blocks.information) == (n_vertices, 0)


def test_the_history_is_the_same_on_any_device_and_grid(device, monkeypatch):
    labels, _ = assembled([6] * 20, 37, 8, strays=0.4)
    expected = Ensemble.from_labels(labels, device="cpu").blocks()
    monkeypatch.setattr(device, "blocks", lambda items, **_: min(items, 5))

    blocks = Ensemble.from_labels(labels, device=device.name).blocks()

    assert blocks.merges.equals(expected.merges)
    assert blocks.curve.equals(expected.curve)


def test_the_simple_estimate_keeps_vertices_that_never_part(device):
    labels, _ = assembled([10, 8, 6, 6], 9, 3, strays=0.2)

    blocks = Ensemble.from_labels(labels, device=device.name).blocks(together_in=[1, 4, 8])

    expected = np.unique(labels[[1, 4, 8]], axis=1, return_inverse=True)[1].ravel()
    assert same_division(labels_of(blocks), expected)
    assert blocks.information == pytest.approx(PlainScore(labels).information(expected), abs=1e-8)


def test_a_sample_is_assembled_from_blocks_and_misfits(device):
    ids = list("abcdefghi")
    labels = [[0, 0, 0, 0, 1, 1, 1, 2, 2], [0, 0, 0, 1, 1, 1, 1, 0, 0]]
    graph = device.frames.table({"source": pd.Series(ids[:-1]), "destination": pd.Series(ids[1:])})
    ensemble = Ensemble.from_labels(labels, graph=graph, device=device.name)

    assembly = ensemble.blocks(together_in=[0]).assemble(1)

    assert PANDAS.adopt(assembly.blocks).to_dict("list") == {
        "block": [0, 1, 2],
        "partition": [0, 1, 0],
        "size": [4, 3, 2],
        "misfits": [1, 0, 0],
    }
    misfits = PANDAS.adopt(assembly.misfits).to_dict("records")
    assert misfits == [{"vertex": "d", "block": 0, "partition": 1}]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda e: e.blocks(n_blocks=0), "n_blocks is 0"),
        (lambda e: e.blocks(n_blocks=2.5), "n_blocks is 2.5"),
        (lambda e: e.blocks().cut(4), "from 1 to 3"),
        (lambda e: e.blocks(together_in=[]), "one or more"),
        (lambda e: e.blocks(together_in=1), "a list"),
        (lambda e: e.blocks(together_in=[2]), "from 0 to 1"),
        (lambda e: e.blocks().assemble(-1), "sample is -1"),
    ],
)
def test_bad_options_are_refused(call, message):
    with pytest.raises(InputError, match=message):
        call(Ensemble.from_labels([[0, 0, 1], [0, 1, 1]]))


def test_tables_that_cannot_fit_are_refused(device, monkeypatch):
    ensemble = Ensemble.from_labels([[0, 0, 1]], device=device.name)
    monkeypatch.setattr(device, "free_bytes", lambda: 10)

    with pytest.raises(OutOfMemoryError, match="fewer samples"):
        ensemble.blocks()
