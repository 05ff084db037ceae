"""The per-process tagging pipeline: tokenize, look up candidates, score and select."""

import os
import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from itertools import chain, islice

from kinsense.allwords.baselines import FirstSense, RandomSense
from kinsense.allwords.candidates import WORD_CACHE_SIZE, CandidateLookup
from kinsense.allwords.config import Settings, StopListSources, list_stop_list_sources
from kinsense.allwords.preprocessing.expressions import merge_expressions, weight_expressions
from kinsense.allwords.preprocessing.preprocessor import Preprocessor
from kinsense.allwords.selection import SenseSelector
from kinsense.allwords.senserelate import readers
from kinsense.allwords.senserelate.algorithm import SenseRelate
from kinsense.allwords.similarity.config import load_measure_config
from kinsense.allwords.similarity.measures import MEASURES, build_measure
from kinsense.allwords.stop_words import StopList, read_stop_list
from kinsense.allwords.tokens import (
    BatchMethod,
    Method,
    Passage,
    Reason,
    Sentence,
    TaggedSentence,
    TaggedToken,
    Target,
)
from kinsense.core.batching import batch_by_weight
from kinsense.core.errors import InputError
from kinsense.core.io.headers import compute_fingerprint
from kinsense.core.io.writing import compute_file_digest
from kinsense.core.methods import CONTEXTUAL, RANDOM
from kinsense.lexicon.inventory import Inventory, as_inventory
from kinsense.lexicon.senses import POS_NAMES
from kinsense.text.chunking import Block, NormalizedText

Chunk = Block | Sequence[Sentence]
Advance = Callable[[float], None]
_BlockReader = Callable[[Sequence[Block]], Iterator[Iterable[Sentence]]]

_MAX_PASSAGE_SENTENCES = 40
_MAX_PASSAGE_CHARACTERS = 6000


def get_chunk_size(chunk: Chunk) -> int:
    """Return the number of characters in `chunk`."""
    return len(chunk.text) if isinstance(chunk, Block) else sum(len(s.text) for s in chunk)


def split_into_passages(sentences: Iterable[Sentence]) -> Iterator[list[Sentence]]:
    """Group consecutive sentences into passages, the units within which context is shared."""
    return batch_by_weight(sentences, _get_sentence_weight, _MAX_PASSAGE_CHARACTERS)


def _get_sentence_weight(sentence: Sentence) -> int:
    return max(len(sentence.text), _MAX_PASSAGE_CHARACTERS // _MAX_PASSAGE_SENTENCES)


class _Progress:
    """Reports at most `size` characters, in whole numbers so that they add up exactly."""

    def __init__(self, advance: Advance, size: int) -> None:
        self._advance = advance
        self._size = self._remaining_size = size

    def advance_by_fraction(self, fraction: float) -> None:
        amount = min(int(fraction * self._size), self._remaining_size)
        self._remaining_size -= amount
        self._advance(amount)

    def finish(self) -> None:
        self.advance_by_fraction(1)


class Engine:
    """Reads the option files eagerly and builds the method lazily. It is picklable."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.inventory = as_inventory(settings.senses)
        self._index = None
        self._stop_list = _merge_stop_lists(settings.stoplist) if settings.stoplist else None
        self._measure_settings = load_measure_config(
            settings.config, settings.ic, settings.gloss_stoplist
        )
        if settings.method in MEASURES:
            _require_wordnet_keys(self.inventory)
        elif settings.method == CONTEXTUAL and settings.index is not None:
            from kinsense.indexer.index import open_index

            self._index = open_index(settings.index)
        # Keeps a long-lived worker from reusing a cached engine that had equal settings.
        self._instance_id = os.urandom(8)
        self._state = dict(vars(self))

    def __reduce__(self) -> tuple[object, tuple[bytes]]:
        return _restore_engine, (self._pickled_state,)

    @cached_property
    def _pickled_state(self) -> bytes:
        return pickle.dumps(self._state)

    @cached_property
    def _lookup(self) -> CandidateLookup:
        return CandidateLookup(self.inventory)

    @cached_property
    def _is_stop_word(self) -> Callable[[str, str | None], bool] | None:
        return lru_cache(WORD_CACHE_SIZE)(self._stop_list.matches_word) if self._stop_list else None

    @cached_property
    def _selector(self) -> SenseSelector:
        return SenseSelector(self.settings, self.inventory.wordnet)

    @cached_property
    def _read_blocks(self) -> _BlockReader:
        settings = self.settings
        reader: readers.Reader
        if settings.format == "wntagged":
            reader = readers.read_wntagged
        elif settings.method == CONTEXTUAL:
            preprocessor = Preprocessor(
                self._lookup, settings.compoundify and settings.format == "raw"
            )
            if settings.format == "raw":
                return preprocessor.read_raw_blocks
            reader = partial(readers.read_tagged, tokenize=preprocessor.build_tokens)
        elif settings.format == "tagged":
            reader = readers.read_tagged
        else:
            reader = partial(readers.read_raw, self.inventory.wordnet, settings.compoundify)
        return lambda blocks: map(reader, blocks)

    @cached_property
    def _method(self) -> Method:
        settings, wordnet = self.settings, self.inventory.wordnet
        if settings.method == CONTEXTUAL:
            from kinsense.allwords.contextual import ContextualMethod

            return ContextualMethod(self.inventory, self._index, settings.fast)
        if settings.method not in MEASURES:
            return RandomSense(settings.seed) if settings.method == RANDOM else FirstSense()
        measure_names = {pos: settings.measure_for.get(pos, settings.method) for pos in POS_NAMES}
        measures = {
            name: build_measure(name, wordnet, self._measure_settings)
            for name in {*measure_names.values()}
        }
        return SenseRelate(
            wordnet,
            {pos: measures[name] for pos, name in measure_names.items()},
            window=settings.window,
            pair_score=settings.pair_score,
            forcepos=settings.forcepos,
            fixed_rule=self._selector.rule if settings.scheme == "fixed" else None,
        )

    def compute_fingerprint(self) -> str:
        """Hash the options, and the contents of the files and models that they name."""
        from kinsense import __version__

        measure_settings = self._measure_settings
        counts_path, gloss_stop_list = (
            measure_settings.information_content,
            measure_settings.stop_list,
        )
        models: tuple[str, ...] = ()
        if self.settings.method == CONTEXTUAL:
            from kinsense.contextual.encoder.backends import get_device_name
            from kinsense.contextual.presets import running_text_preset
            from kinsense.text.pos_tagger import get_tagger_fingerprint

            preset = running_text_preset(self.settings.fast)
            models = get_device_name(), preset.fingerprint, get_tagger_fingerprint()
        return compute_fingerprint(
            __version__,
            repr(replace(self.settings, stoplist=None, senses=None, index=None)),
            repr(replace(measure_settings, stop_list=None)),
            counts_path and compute_file_digest(counts_path),
            [stop_list and stop_list.cache_key for stop_list in (self._stop_list, gloss_stop_list)],
            self.inventory.wordnet.fingerprint,
            self.inventory.custom_entries,
            self._index and self._index.fingerprint,
            models,
        )

    def tag(self, chunks: Sequence[Chunk], advance: Advance) -> list[list[TaggedSentence]]:
        """Return the tagged sentences of each chunk. No chunk affects another's results.

        Args:
            chunks: Parts of one or more documents. Short ones are scored in shared batches.
            advance: Receives the number of characters tagged, after each passage or batch.
        """
        texts = {i: NormalizedText(c.text) for i, c in enumerate(chunks) if isinstance(c, Block)}
        block_sentences = self._read_blocks(
            [c._replace(text=texts[i].text) for i, c in enumerate(chunks) if isinstance(c, Block)]
        )
        passages = (
            (chunk_index, sentences)
            for chunk_index, chunk in enumerate(chunks)
            for sentences in split_into_passages(
                next(block_sentences) if isinstance(chunk, Block) else chunk
            )
        )
        results: list[list[TaggedSentence]] = [[] for _ in chunks]
        remaining_size = sum(map(get_chunk_size, chunks))
        for batch in batch_by_weight(
            passages, lambda item: sum(map(_get_sentence_weight, item[1])), _MAX_PASSAGE_CHARACTERS
        ):
            size = sum(get_chunk_size(sentences) for _, sentences in batch)
            progress = _Progress(advance, size)
            tagged = iter(self._tag_passages([sentences for _, sentences in batch], progress))
            for chunk_index, sentences in batch:
                results[chunk_index] += islice(tagged, len(sentences))
            remaining_size -= size
            progress.finish()
        for index, chunk in enumerate(chunks):
            if isinstance(chunk, Block) and chunk.text != texts[index].text:
                _restore_spans(chunk, texts[index], results[index])
        advance(remaining_size)
        return results

    def _tag_passages(
        self, sentence_groups: list[list[Sentence]], progress: _Progress
    ) -> list[TaggedSentence]:
        """Tag each group of sentences as a passage, and return the results of all in order."""
        sentences = list(chain.from_iterable(sentence_groups))
        if self.settings.method != CONTEXTUAL:
            sentence_groups = [sentences]  # These methods have no context beyond the sentence.
        tagged_sentences: list[TaggedSentence] = []
        passages, pending_results = [], []
        for group in sentence_groups:
            targets: list[Target] = []
            results: list[TaggedToken] = []
            tagged_sentences += [
                self._prepare_sentence(*item, targets, results) for item in enumerate(group)
            ]
            if targets:
                # Tagged input joins compounds with underscores, but the encoder expects spaces.
                plain_sentences = [s._replace(text=s.text.replace("_", " ")) for s in group]
                passages.append(Passage(plain_sentences, targets))
                pending_results.append(results)
        scores = self._score_passages(passages, progress) if passages else []
        for passage, results, passage_scores in zip(passages, pending_results, scores, strict=True):
            self._assign_senses(
                passage, results, weight_expressions(passage, passage_scores), progress
            )
        for sentence, tagged in zip(sentences, tagged_sentences, strict=True):
            tagged.tokens = merge_expressions(sentence, tagged.tokens)
        return tagged_sentences

    def _score_passages(
        self, passages: list[Passage], progress: _Progress
    ) -> Sequence[Sequence[Sequence[float]]]:
        method = self._method
        if isinstance(method, SenseRelate):
            # A wide window makes one passage slow, so each of its batches reports progress.
            pass_count = 2 if self.settings.trace else 1  # `explain` repeats the scoring.
            return [
                method.score(
                    passage, lambda fraction: progress.advance_by_fraction(fraction / pass_count)
                )
                for passage in passages
            ]
        if isinstance(method, BatchMethod):
            return method.score_passages(passages)
        return list(map(method.score, passages))

    def _assign_senses(
        self,
        passage: Passage,
        results: list[TaggedToken],
        scores: Sequence[Sequence[float]],
        progress: _Progress,
    ) -> None:
        selector, method, has_trace = self._selector, self._method, self.settings.trace
        evidence = None
        if has_trace and isinstance(method, SenseRelate):
            evidence = method.explain(
                passage, lambda fraction: progress.advance_by_fraction(fraction / 2)
            )
        for index, (result, target) in enumerate(zip(results, passage.targets, strict=True)):
            selector.assign_sense(result, target.candidates, scores[index])
            if has_trace:
                target_evidence = evidence[index] if evidence else None
                result.trace = selector.build_trace(
                    target.candidates, scores[index], target_evidence
                )

    def _prepare_sentence(
        self,
        sentence_index: int,
        sentence: Sentence,
        targets: list[Target],
        pending_results: list[TaggedToken],
    ) -> TaggedSentence:
        """Create a sentence's results, and extend `targets` and `pending_results` in step."""
        text, tokens, offset, line = sentence
        find_candidates, is_stop_word = self._lookup.find_candidates, self._is_stop_word
        results = []
        for token in tokens:
            start, end, lemma, pos, reason, others, proper, excluded_senses = token
            word = text[start:end]
            result = TaggedToken(word, offset + start, offset + end, offset, lemma, pos)
            results.append(result)
            if is_stop_word and reason is not Reason.CONTEXT and is_stop_word(word, pos):
                reason = Reason.STOP_WORD
            if reason is not None:
                result.reason = reason
            elif candidates := find_candidates(
                lemma or word, lemma is not None, pos, others, proper, excluded_senses
            ):
                targets.append(Target(sentence_index, token, candidates))
                pending_results.append(result)
            else:
                result.reason = Reason.NOT_IN_WORDNET
        return TaggedSentence(text, offset, line, results)


@lru_cache(maxsize=2)
def _restore_engine(state: bytes) -> Engine:
    """Unpickle an engine. The cache lets a worker reuse it across tasks."""
    engine = object.__new__(Engine)
    engine._state = pickle.loads(state)
    vars(engine).update(engine._state)
    return engine


def _restore_spans(
    block: Block, normalized: NormalizedText, sentences: list[TaggedSentence]
) -> None:
    """Convert the results for `normalized.text` to results for `block.text`."""

    def restore_span(text: str, offset: int) -> tuple[str, int, int]:
        start = normalized.to_original(offset - block.offset)
        end = normalized.to_original(offset - block.offset + len(text))
        # Other texts are kept, since a sentence of tagged input has spaces in place of its tags.
        if end - start != len(text) or "\n" in text:
            text = block.text[start:end]
        return text, block.offset + start, block.offset + end

    for sentence in sentences:
        sentence.text, sentence.offset, _ = restore_span(sentence.text, sentence.offset)
        for token in sentence.tokens:
            token.text, token.start, token.end = restore_span(token.text, token.start)
            token.sentence_start = sentence.offset


def _merge_stop_lists(sources: StopListSources) -> StopList:
    stop_lists = [
        source if isinstance(source, StopList) else read_stop_list(source)
        for source in list_stop_list_sources(sources)
    ]
    return StopList(
        frozenset(word for stop_list in stop_lists for word in stop_list.words),
        tuple(pattern for stop_list in stop_lists for pattern in stop_list.patterns),
    )


def _require_wordnet_keys(inventory: Inventory) -> None:
    senses = (sense for entry in inventory.custom_entries for sense in entry.senses)
    if unmapped_ids := [sense.id for sense in senses if not sense.keys]:
        raise InputError(
            f"Relatedness measures require WordNet sense keys, but {unmapped_ids[0]} lists none. "
            "Add `wordnet` keys to each sense in the senses file, or use method='contextual'."
        )
