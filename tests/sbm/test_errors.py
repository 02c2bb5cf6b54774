"""The chains' errors and advice, against what other seeds and other settings give."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from gpucommunity import load
from gpucommunity.cli import main
from gpucommunity.graph.datasets import example, planted, ring_of_cliques
from gpucommunity.sbm import sample_sbm

SAVED = Path(__file__).parents[1] / "saved"
# The paper's step can hardly move a clique, so each chain keeps to its own arrangement of them.
STUCK = {"moves": "paper", "warmup": 60, "thin": 1, "device": "cpu"}


def advised(ensemble):
    return {name: int(value) for name, value in re.findall(r"(\w+)=(\d+)", repr(ensemble))}


def test_errors_are_the_scatter_between_seeds_though_no_chain_mixes():
    ring = ring_of_cliques(12, 6).edges
    runs = [sample_sbm(ring, n_samples=400, random_state=seed, **STUCK) for seed in range(30)]
    pairs = [(6 * i, 6 * j) for i in range(12) for j in range(i)]
    edges = np.array([run.coassignment(pairs)[["probability", "error"]] for run in runs])
    commonest = runs[0].samples.k.mode()[0]
    k = [run.diagnostics.k_posterior.set_index("k").reindex([commonest]).fillna(0) for run in runs]

    for found, tolerance in (edges, 0.1), (np.array(k), 0.3):
        scatter, claimed = found[..., 0].var(axis=0, ddof=1).mean(), (found[..., 1] ** 2).mean()
        assert np.sqrt(scatter / claimed) == pytest.approx(1, abs=tolerance)
    share = edges[..., 0].mean()
    assert edges[..., 1].mean() > 3 * np.sqrt(share * (1 - share) / 400)
    intervals = [run.diagnostics.k_interval for run in runs]
    assert np.mean([runs[0].samples.k.between(*each).mean() for each in intervals[1:]]) > 0.9


def test_the_error_of_k_is_that_of_the_chains_means(device):
    options = {"n_samples": 20, "chains": 5, "warmup": 2, "thin": 1, "device": device.name}
    ensemble = sample_sbm(example("karate"), **options)
    table, k = ensemble.diagnostics.k_posterior, ensemble.samples.k.to_numpy().reshape(5, 4)

    means = (k == table.k.to_numpy()[:, None, None]).mean(axis=2)
    assert table.error.to_numpy() == pytest.approx(means.std(axis=1, ddof=1) / np.sqrt(5))


def test_more_chains_are_advised_where_they_disagree_and_halve_the_errors():
    ring = ring_of_cliques(12, 6).edges
    first = sample_sbm(ring, n_samples=400, **STUCK)
    second = sample_sbm(ring, **advised(first), **STUCK)

    assert set(advised(first)) == {"chains", "n_samples"}
    before, after = ((each.coassignment().error ** 2).mean() ** 0.5 for each in (first, second))
    assert after / before == pytest.approx(0.5, abs=0.12)


def test_the_command_gives_that_advice_as_options_it_takes(tmp_path, capsys):
    ring_of_cliques(12, 6).edges.to_csv(path := tmp_path / "ring.csv", index=False)
    command = ["blocks", str(path), "--moves=paper", "--warmup=60", "--thin=1", "--device=cpu"]
    main([*command, "--n-samples=100"])
    (options,) = re.findall(r"try (.*)\.", capsys.readouterr().out)

    assert main([*command, *options.split()]) == 0
    assert "Drew 400 samples" in capsys.readouterr().out


def test_a_longer_warmup_is_advised_while_the_score_rises_and_raises_it():
    edges, options = planted(500).edges, STUCK | {"n_samples": 80, "warmup": 0}
    first = sample_sbm(edges, **options)
    second = sample_sbm(edges, **options | advised(first))

    assert set(advised(first)) == {"warmup"}
    assert second.samples.score.min() > first.samples.score.max()


def test_chains_that_are_one_or_were_copied_give_no_errors(tmp_path):
    summary = shutil.copytree(SAVED / "format-1-sbm", tmp_path / "old") / "summary.json"
    assert load(summary.parent).coassignment().error.notna().all()
    summary.write_text(summary.read_text().replace('"restarts": 0', '"restarts": 1'))

    for ensemble in load(summary.parent), sample_sbm(example("karate"), n_samples=9, chains=1):
        assert ensemble.coassignment().error.isna().all()
        assert ensemble.diagnostics.k_posterior.error.isna().all()
