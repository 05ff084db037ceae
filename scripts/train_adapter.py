"""Trains the shipped adapters: `python scripts/train_adapter.py [--fast]`.

The contrastive loss ranks the description of each WordNet example's synset against the other
senses of its word, and against all synsets in its batch. WordNet is the only training data.
"""

import sys
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn.functional import cross_entropy, normalize

from kinsense.contextual.adapter import Adapter, build_synset_features, get_adapter_path
from kinsense.contextual.descriptions import describe_synset, get_sense_examples
from kinsense.contextual.encoder.backends import Floats
from kinsense.contextual.encoder.encoder import Encoder, load_encoder
from kinsense.core.batching import split_into_chunks
from kinsense.core.progress import show_progress, track_progress
from kinsense.lexicon.wordnet import WordNet, load_wordnet
from kinsense.text.types import Occurrence

OUTPUT_DIMENSION = 384
_WORD_COMPONENTS = 1024
_DESCRIPTION_COMPONENTS = 512
_WHITENING_EXPONENT = 0.125
_SYNSET_FEATURE_SCALE = 3
_LOGIT_SCALE = 12
_BATCH_LOSS_WEIGHT = 2
_SUBSTITUTED_EXAMPLE_WEIGHT = 0.5
_DROPOUT = 0.1
_EPOCH_COUNT = 3
_BATCH_SIZE = 512


class TrainingExample(NamedTuple):
    """An occurrence, its gold synset, its word's candidate synsets, and its loss weight."""

    occurrence: Occurrence
    synset: int
    candidate_synsets: Sequence[int]
    weight: float


def collect_examples(wordnet: WordNet, entries: Iterable[str]) -> list[TrainingExample]:
    """Return the training examples of `entries`, each written `lemma#pos`."""
    examples = []
    for entry in entries:
        senses = wordnet.get_senses(entry[:-2], entry[-1])
        candidate_synsets = [wordnet.get_synset(sense) for sense in senses]
        for sense, synset in zip(senses, candidate_synsets, strict=True):
            for occurrence in get_sense_examples(wordnet, sense):
                if occurrence.text.rstrip(".") in wordnet.glosses[synset]:
                    examples.append(TrainingExample(occurrence, synset, candidate_synsets, 1))
                elif len(candidate_synsets) > 1:
                    examples.append(
                        TrainingExample(
                            occurrence, synset, candidate_synsets, _SUBSTITUTED_EXAMPLE_WEIGHT
                        )
                    )
    return examples


def train_adapter(
    examples: Sequence[TrainingExample],
    wordnet: WordNet,
    encoder: Encoder,
    epoch_count: int = _EPOCH_COUNT,
) -> Adapter:
    torch.manual_seed(0)
    synsets = sorted({synset for example in examples for synset in example.candidate_synsets})
    descriptions = encoder.embed_texts([describe_synset(wordnet, synset) for synset in synsets])
    embeddings = encoder.embed_words([example.occurrence for example in examples]).reshape(
        len(examples), -1
    )
    word_tower = _Tower(embeddings, _WORD_COMPONENTS, np.zeros((len(embeddings), 0), np.float32))
    sense_tower = _Tower(
        descriptions, _DESCRIPTION_COMPONENTS, build_synset_features(wordnet, synsets)
    )

    parameters = [*word_tower.linear.parameters(), *sense_tower.linear.parameters()]
    optimizer = torch.optim.AdamW(parameters, weight_decay=0.05)
    rng = np.random.default_rng(0)
    order = np.concatenate([rng.permutation(len(examples)) for _ in range(epoch_count)]).tolist()
    batches = list(split_into_chunks(order, _BATCH_SIZE))
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer,
        2e-3,
        len(batches) + 1,
        pct_start=0.1,
        anneal_strategy="linear",
        cycle_momentum=False,
    )
    for batch in track_progress(batches, "Training the adapter"):
        batch_examples = [examples[index] for index in batch]
        batch_synsets = np.unique(
            [synset for example in batch_examples for synset in example.candidate_synsets]
        )
        logits = (
            _LOGIT_SCALE
            * word_tower(batch)
            @ sense_tower(np.searchsorted(synsets, batch_synsets)).T
        )
        optimizer.zero_grad()
        _compute_loss(logits, batch_examples, batch_synsets).backward()
        optimizer.step()
        schedule.step()
    return Adapter(*word_tower.export_affine_map(), *sense_tower.export_affine_map())


def _compute_loss(
    logits: Any, examples: Sequence[TrainingExample], batch_synsets: NDArray[np.int64]
) -> Any:
    targets = torch.tensor(np.searchsorted(batch_synsets, [example.synset for example in examples]))
    candidate_mask = np.full(logits.shape, -1e4, np.float32)
    for row, example in zip(candidate_mask, examples, strict=True):
        row[np.searchsorted(batch_synsets, example.candidate_synsets)] = 0
    candidate_loss = cross_entropy(logits + torch.tensor(candidate_mask), targets, reduction="none")
    batch_loss = cross_entropy(logits, targets, reduction="none")
    weights = torch.tensor([float(example.weight) for example in examples])
    return (weights * (candidate_loss + _BATCH_LOSS_WEIGHT * batch_loss)).mean()


class _Tower:
    """A linear map over partially whitened principal components and raw synset features."""

    def __init__(self, vectors: Floats, component_count: int, synset_features: Floats) -> None:
        self._mean = torch.tensor(vectors.mean(axis=0))
        centered = torch.from_numpy(vectors) - self._mean
        sample = centered[:: 1 + len(centered) // 30_000]
        variances, axes = torch.linalg.eigh(sample.T @ sample / len(sample))
        variances, axes = variances[-component_count:].clamp(1e-8), axes[:, -component_count:]
        scales = variances**-_WHITENING_EXPONENT
        self._basis = axes * scales / (variances * scales**2).mean().sqrt()
        self._inputs = torch.cat(
            [centered @ self._basis, _SYNSET_FEATURE_SCALE * torch.tensor(synset_features)], 1
        )
        self.linear = torch.nn.Linear(self._inputs.shape[1], OUTPUT_DIMENSION)
        self.linear.weight.data *= 0.3

    def __call__(self, rows: Any) -> Any:
        inputs = self._inputs[rows]
        return normalize(self.linear(inputs * (torch.rand_like(inputs) > _DROPOUT)))

    def export_affine_map(self) -> tuple[Floats, Floats]:
        """Fold centering, whitening and the linear layer into one matrix and one bias."""
        weights, component_count = self.linear.weight.data.T, self._basis.shape[1]
        projection = self._basis @ weights[:component_count]
        matrix = torch.cat([projection, _SYNSET_FEATURE_SCALE * weights[component_count:]])
        return matrix.numpy(), (self.linear.bias.data - self._mean @ projection).numpy()


def main(fast: bool) -> None:
    wordnet = load_wordnet()
    with show_progress():
        examples = collect_examples(wordnet, wordnet.entries)
        adapter = train_adapter(examples, wordnet, load_encoder(fast))
    arrays: dict[str, Any] = {k: v.astype(np.float16) for k, v in adapter._asdict().items()}
    np.savez_compressed(get_adapter_path(fast), **arrays)


if __name__ == "__main__":
    main("--fast" in sys.argv)
