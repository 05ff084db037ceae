"""Trains the shipped encoders, from WordNet and unlabelled text only.

    python scripts/train_encoder.py INDEX WORK_DIRECTORY

It needs the `gpu` extra, runs on a CPU, and uses a GPU if there is one. A stopped run resumes.
Run `fit_weights.py` afterwards.
"""

import argparse
import shutil
from pathlib import Path

import numpy as np
from encoder_training.contrastive import load_pretrained_encoder, train_default_encoder
from encoder_training.data import SenseData, sample_sentences
from encoder_training.distillation import train_fast_encoder
from encoder_training.optimization import fit_ridge, save_arrays
from encoder_training.sense_table import embed_senses, write_sense_table

from kinsense.contextual.encoder.backends import get_device_name
from kinsense.contextual.encoder.encoder import Encoder
from kinsense.contextual.encoder.registry import (
    DATA_DIRECTORY,
    MINILM,
    MPNET,
    EncoderSpec,
    make_fine_tuned_spec,
)
from kinsense.contextual.encoder.transformer import TargetSpans
from kinsense.contextual.sense_space import SenseSpace, concatenate_word_layers
from kinsense.contextual.vectors import normalize_vectors
from kinsense.core import show_progress
from kinsense.indexer import CorpusIndex
from kinsense.lexicon import load_wordnet

_TOPIC_SENTENCE_COUNT = 2500
_USAGE_STRIDE = 4


def load_space(spec: EncoderSpec) -> SenseSpace:
    return SenseSpace(Encoder(spec, get_device_name()))


def embed_sentences(teacher: EncoderSpec, sentences: list[TargetSpans], path: Path) -> None:
    """Save the meaning of each target, and the topic of the first sentences.

    A sentence's topic is the vector that it would get as the description of a sense.
    """
    space = load_space(teacher)
    meanings = space.project_words(space.encoder.embed_passages(sentences))
    texts = [text for text, _ in sentences[:_TOPIC_SENTENCE_COUNT]]
    embeddings = load_pretrained_encoder(teacher).embed_texts(texts)
    with np.load(teacher.projections) as projections:
        text_map = projections["sense_map"][: embeddings.shape[1]].astype(np.float32)
    topics = normalize_vectors((embeddings - embeddings.mean(axis=0)) @ text_map)
    save_arrays(path, {"meanings": meanings, "topics": topics})


def fit_student_usages(
    student: EncoderSpec, data: SenseData, usages: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Regress the teacher's usage vectors of a sample of the examples on the student's layers."""
    passages = [example.passage for example in data.examples[::_USAGE_STRIDE]]
    inputs = concatenate_word_layers(Encoder(student, get_device_name()).embed_passages(passages))
    return fit_ridge(inputs, normalize_vectors(usages[::_USAGE_STRIDE]), 0.3)


def export_encoder(
    spec: EncoderSpec,
    usage_projection: tuple[np.ndarray, np.ndarray],
    sentences: list[TargetSpans],
    topics: np.ndarray,
    output_directory: Path,
) -> None:
    """Fit the map from a context embedding to its topic, and write the encoder's files."""
    passages = [(text, spans[len(spans) // 2 :][:1]) for text, spans in sentences[: len(topics)]]
    contexts = Encoder(spec, get_device_name()).embed_passages(passages)[:, -1]
    topic_map, topic_shift = fit_ridge(contexts, topics, 0.1)
    with np.load(spec.projections) as projections:
        arrays = {**projections, "topic_map": topic_map, "topic_shift": topic_shift}
    arrays["usage_map"], arrays["usage_shift"] = usage_projection
    shutil.copy(spec.models[0].updates, output_directory)
    save_arrays(output_directory / spec.projections.name, arrays)


def train_encoders(
    index: CorpusIndex,
    work_directory: Path,
    output_directory: Path,
    sentence_count: int,
    max_word_count: int | None = None,
) -> None:
    """Run each stage whose result is not in `work_directory` yet."""
    for directory in (work_directory, output_directory):
        directory.mkdir(parents=True, exist_ok=True)
    data = SenseData(load_wordnet(), max_word_count)
    teacher = make_fine_tuned_spec("mpnet", MPNET, work_directory)
    student = make_fine_tuned_spec("minilm", MINILM, work_directory)
    senses_path, sentences_path = (
        work_directory / f"{n}-vectors.npz" for n in ("sense", "sentence")
    )
    sentences = sample_sentences(index, data, sentence_count)

    if not teacher.projections.exists():
        train_default_encoder(teacher, data, work_directory)
    if not senses_path.exists():
        embed_senses(load_space(teacher), data, senses_path)
    write_sense_table(data, senses_path, output_directory / "senses.npz")
    if not sentences_path.exists():
        embed_sentences(teacher, sentences, sentences_path)
    with np.load(sentences_path) as arrays:
        meanings, topics = (normalize_vectors(arrays[name]) for name in ("meanings", "topics"))
    if not student.projections.exists():
        train_fast_encoder(student, data, senses_path, sentences, meanings, work_directory)
    with np.load(senses_path) as arrays:
        teacher_usage = arrays["usage_map"], arrays["usage_shift"]
        student_usage = fit_student_usages(student, data, arrays["usages"])
    for spec, usage_projection in ((teacher, teacher_usage), (student, student_usage)):
        export_encoder(spec, usage_projection, sentences, topics, output_directory)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("index", type=CorpusIndex, help="the index of an unlabelled corpus")
    parser.add_argument("work_directory", type=Path, help="for checkpoints and finished stages")
    parser.add_argument(
        "--out", type=Path, default=DATA_DIRECTORY, help="default: the package's data"
    )
    parser.add_argument("--sentences", type=int, default=7000, help="unlabelled sentences to use")
    parser.add_argument("--max-words", type=int, help="limit WordNet's words, for a trial run")
    options = parser.parse_args()
    with show_progress():
        train_encoders(
            options.index, options.work_directory, options.out, options.sentences, options.max_words
        )


if __name__ == "__main__":
    main()
