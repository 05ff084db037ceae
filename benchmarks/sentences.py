"""Sentence splitting, scored on the boundaries of the all-words development sets."""

import time
from collections.abc import Callable, Iterable, Iterator

from benchmarks.harness import Context, Measurement, Run
from kinsense.core.resources import get_tagger_directory
from kinsense.eval.methods.end_to_end import join_sentences
from kinsense.formats.corpora.raganato import read_raganato
from kinsense.text.sentences import sentence_spans

DEVELOPMENT_SETS = ("semeval2007", "senseval2")
_NON_SENTER_COMPONENTS = ["tok2vec", "tagger", "parser", "attribute_ruler", "lemmatizer", "ner"]

Splitter = Callable[[str], Iterable[int]]  # Returns the start offset of each sentence.


def run(context: Context) -> Iterator[Measurement]:
    import spacy

    senter = spacy.load(get_tagger_directory(), exclude=_NON_SENTER_COMPONENTS)
    senter.enable_pipe("senter")
    parser = spacy.load(get_tagger_directory(), enable=["tok2vec", "parser"])
    splitters: dict[str, Splitter] = {
        "kinsense": lambda text: (start for start, _ in sentence_spans(text)),
        "spaCy senter": lambda text: (sentence.start_char for sentence in senter(text).sents),
        "spaCy parser": lambda text: (sentence.start_char for sentence in parser(text).sents),
    }
    for set_name in DEVELOPMENT_SETS:
        path = context.shared_directory / "data" / "all-words" / f"{set_name}.data.xml"
        documents = list(map(join_sentences, read_raganato(path)))
        for name, splitter in splitters.items():
            yield _score_splitter(f"{set_name}, {name}", splitter, documents)


def _score_splitter(
    name: str, splitter: Splitter, documents: list[tuple[str, list[int]]]
) -> Measurement:
    wall_start, cpu_start = time.perf_counter(), time.process_time()
    predictions = [list(splitter(text)) for text, _ in documents]
    timing = Run(time.perf_counter() - wall_start, time.process_time() - cpu_start)
    correct_count = predicted_count = gold_count = 0
    for (text, gold_offsets), offsets in zip(documents, predictions, strict=True):
        gold, predicted = _align_boundaries(text, gold_offsets), _align_boundaries(text, offsets)
        correct_count += len(gold & predicted)
        predicted_count += len(predicted)
        gold_count += len(gold)
    note = (
        f"precision {100 * correct_count / predicted_count:.1f}, "
        f"recall {100 * correct_count / gold_count:.1f}, "
        f"F1 {200 * correct_count / (predicted_count + gold_count):.1f}, {gold_count} boundaries"
    )
    word_count = sum(len(text.split()) for text, _ in documents)
    return Measurement(name, timing, word_count, "words", note=note)


def _align_boundaries(text: str, offsets: Iterable[int]) -> set[int]:
    """Move each inner boundary to the next word, so that the side of a quote mark is ignored."""
    word_offsets = [
        next((index for index in range(offset, len(text)) if text[index].isalnum()), len(text))
        for offset in offsets
    ]
    return set(word_offsets[1:]) - {len(text)}
