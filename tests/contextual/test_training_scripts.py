"""The scripts that train the encoders and fit the weights, at a small scale."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from kinsense.contextual.encoder.registry import get_encoder_spec
from kinsense.contextual.encoder.transformer import Transformer
from kinsense.contextual.encoder.weights import Weights, load_weight_updates
from kinsense.contextual.vectors import normalize_vectors, softmax

PASSAGES = [
    ("They sat on the bank of the river.", [(16, 20)]),
    ("The bank lent us money for a car.", [(4, 8)]),
]


@pytest.fixture(autouse=True)
def _import_scripts(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "scripts")


def test_conditional_logit_recovers_its_weights():
    from weight_fitting.regression import Choices, fit_choices

    rng, expected = np.random.default_rng(0), np.array([2.0, -1.0])
    groups = []
    for candidate_count in (2, 5):
        features = rng.normal(size=(3000, candidate_count, 2))
        is_gold = rng.multinomial(1, softmax(features @ expected)).astype(bool)
        groups.append(Choices("word", features, is_gold))
    assert fit_choices(groups) == pytest.approx(expected, abs=0.1)


def test_training_resumes_and_exports_the_network_that_it_trained(tmp_path):
    torch = pytest.importorskip("torch")
    from encoder_training.network import LowRankNetwork
    from encoder_training.optimization import optimize, save_arrays

    spec = replace(get_encoder_spec(fast=True).models[0], layers=(11, 12), updates=None)

    def train_network(visited_steps):
        torch.manual_seed(0)
        network = LowRankNetwork(spec, frozen_layer_count=11, rank=4)
        windows = network.frozen_layers.build_windows(PASSAGES)

        def compute_loss(step):
            visited_steps.append(step)
            return network(windows).prod(dim=0).sum()

        groups = [{"params": network.parameters(), "lr": 0.1}]
        optimize(torch.nn.ModuleList([network]), groups, compute_loss, 12, tmp_path / "state.pt")
        return network, network(windows).detach().numpy().reshape(2, 2, -1)

    first_steps, resumed_steps = [], []
    (_, embeddings), (network, resumed) = train_network(first_steps), train_network(resumed_steps)
    assert (len(first_steps), resumed_steps) == (12, [])
    assert np.allclose(embeddings, resumed)
    save_arrays(path := tmp_path / "updates.npz", network.export_updates())
    assert all(update.any() for _, update in load_weight_updates(Weights(tmp_path, path, "")))
    exported = Transformer(replace(spec, updates=path), "float32").embed_words(
        PASSAGES, lambda _: None
    )
    assert (normalize_vectors(exported[:, :2]) * embeddings).sum(axis=2).min() > 0.97
