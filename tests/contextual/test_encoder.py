from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinsense.contextual.descriptions import describe_sense, get_sense_examples
from kinsense.contextual.encoder.backends import CpuBackend, get_device_name
from kinsense.contextual.encoder.encoder import Encoder, load_encoder
from kinsense.contextual.encoder.registry import get_encoder_spec
from kinsense.contextual.encoder.transformer import Transformer
from kinsense.contextual.sense_embeddings import load_sense_embeddings
from kinsense.contextual.sense_space import compute_sense_digest, load_sense_space, load_sense_table
from kinsense.contextual.vectors import normalize_vectors, quantize_vectors
from kinsense.core import InputError
from kinsense.formats import Occurrence


def make_occurrence(text, word="bank"):
    return Occurrence(text, text.index(word), text.index(word) + len(word))


OCCURRENCES = [
    make_occurrence("They sat on the bank of the river."),
    make_occurrence(
        "Reeds grew along the muddy bank of the stream, where the herons fish at dawn."
    ),
    make_occurrence("The bank raised its interest rates."),
]


@pytest.mark.parametrize("fast", [True, False])
def test_the_8_bit_graph_agrees_with_transformers_and_has_the_updates(fast):
    pytest.importorskip("transformers")
    [spec] = get_encoder_spec(fast).models
    passages = [(text, [(start, end)]) for text, start, end in OCCURRENCES]
    quantized, reference, pretrained = (
        normalize_vectors(Transformer(model, device).embed_words(passages, lambda _: None))
        for model, device in (
            (spec, "cpu"),
            (spec, "float32"),
            (replace(spec, updates=None), "cpu"),
        )
    )
    assert np.einsum("nvd,nvd->nv", quantized, reference).min() > 0.97
    assert np.einsum("nvd,nvd->nv", quantized, pretrained).min() < 0.9


def test_occurrences_of_one_sense_are_more_similar():
    river, stream, money = load_encoder(fast=True).embed_words(OCCURRENCES).reshape(3, -1)
    assert river @ stream > river @ money


def test_neither_batches_nor_the_cache_change_a_vector(tmp_path, monkeypatch):
    encoder = load_encoder(fast=True)
    unbatched = np.vstack([encoder.embed_passages([(text, [span])]) for text, *span in OCCURRENCES])
    monkeypatch.setenv("KINSENSE_CACHE", str(tmp_path))
    assert np.array_equal(encoder.embed_words(OCCURRENCES), unbatched)
    monkeypatch.setattr(CpuBackend, "__call__", None)
    assert np.array_equal(
        Encoder(get_encoder_spec(True), "cpu").embed_words(OCCURRENCES[::-1]), unbatched[::-1]
    )


@given(st.text(min_size=1, max_size=60), st.integers(1, 400), st.data())
def test_any_span_of_any_text_gets_a_vector(text, repeats, data):
    text *= repeats
    start = data.draw(st.integers(0, len(text) - 1))
    end = data.draw(st.integers(start + 1, len(text)))
    embeddings = load_encoder(fast=True).embed_passages([(text, [(start, end)])])
    assert np.allclose(np.linalg.norm(embeddings, axis=-1), 1, atol=1e-3)


def test_a_target_far_into_a_long_text_keeps_its_own_context():
    encoder, filler = load_encoder(fast=True), "Nothing else was said that day. " * 300
    river, money = (
        encoder.embed_words([make_occurrence(filler + OCCURRENCES[n].text + filler)]).ravel()
        for n in (0, 2)
    )
    stream = encoder.embed_words([OCCURRENCES[1]]).ravel()
    assert river @ stream > money @ stream


def test_quantization_preserves_direction():
    vectors = normalize_vectors(np.random.default_rng(0).normal(size=(50, 384)).astype(np.float32))
    assert (
        np.einsum("nd,nd->n", normalize_vectors(quantize_vectors(vectors)), vectors).min() > 0.9999
    )


def test_unknown_device_raises(monkeypatch):
    monkeypatch.setenv("KINSENSE_DEVICE", "abacus")
    with pytest.raises(InputError, match="cpu, float32, cuda or mps"):
        get_device_name()


@pytest.mark.parametrize(("fast", "min_cosine"), [(False, 0.85), (True, 0.6)])
def test_the_shipped_table_agrees_with_the_encoder(fast, min_cosine, wordnet):
    senses, space = wordnet.get_senses("bank", "n")[:3], load_sense_space(fast)
    descriptions = space.embed_descriptions([describe_sense(wordnet, s) for s in senses], wordnet)
    examples = space.embed_example_groups([get_sense_examples(wordnet, s)[:3] for s in senses])
    shipped = load_sense_embeddings(wordnet, senses, fast)
    assert (shipped * np.concatenate([descriptions[:, None], examples], axis=1)).sum(
        axis=2
    ).min() > min_cosine


def test_the_shipped_table_covers_the_common_polysemous_senses(wordnet):
    senses = [
        sense
        for sense in np.flatnonzero(wordnet.sense_tag_counts)[::20].tolist()
        if len(
            wordnet.get_senses(wordnet.get_lemma(sense), wordnet.get_pos(wordnet.get_synset(sense)))
        )
        > 1
    ]
    digests = [compute_sense_digest(wordnet, s, describe_sense(wordnet, s)) for s in senses]
    assert len(digests) > 1000
    assert None not in map(load_sense_table().find_row, digests)
