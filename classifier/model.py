"""A trained model: one estimator per entry, applied to spans or raw text."""

from collections import ChainMap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from kinsense.core.batching import batch_by_weight
from kinsense.core.errors import InputError, UnknownWordError
from kinsense.core.io.headers import get_wordnet_fields
from kinsense.core.io.reading import StrPath
from kinsense.core.messages import format_truncated_list
from kinsense.core.methods import CONTEXTUAL
from kinsense.lexicon.senses import NONE_OF_THESE, Entry, ScoredSense
from kinsense.lexicon.senses_file import parse_pos
from kinsense.lexicon.wordnet import WordNet, load_wordnet, to_lemma
from kinsense.text.types import Occurrence

from .mentions import Mention, MentionFinder, make_mention_at_span, select_entries
from .occurrences import to_occurrences
from .prediction import Estimator, Prediction
from .serialization import LazyEstimators, write_model

BATCH_SIZE = 1024
_MAX_BATCH_CHARACTERS = 2**19
_MAX_WORDS_IN_MESSAGE = 20
_METADATA_FIELDS = ("method", "wordnet", "corpus", "settings", "rows")


class Query(NamedTuple):
    """A text to predict, with optional restrictions.

    Attributes:
        text: The text.
        span: The `(start, end)` of a single target. If None, the whole text is searched.
        word: Restricts the entries to this word, in any form or as `bank.n`.
        pos: Restricts the entries to this part of speech.
    """

    text: str
    span: tuple[int, int] | None = None
    word: str | None = None
    pos: str | None = None


@dataclass(eq=False)
class Model:
    """A set of per-entry estimators. Obtain one from `train` or `load_model`.

    Attributes:
        estimators: The fitted estimator of each entry.
        method: The canonical name of the training method.
        wordnet: The WordNet version that the sense ids refer to.
        corpus: The fingerprint of the corpus that supplied the training data, if any.
        settings: The training options.
        rows: Training row counts, by entry name and sense id.
        wordnet_database: The database used for prediction; not serialized. None selects the
            default WordNet.
        input_paths: The files that the model was trained from, which `save` never replaces; not
            serialized.
    """

    estimators: Mapping[Entry, Estimator] = field(repr=False)
    method: str = CONTEXTUAL
    wordnet: str = field(default_factory=lambda: load_wordnet().version)
    corpus: str | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    rows: Mapping[str, Mapping[str, int]] = field(default_factory=dict, repr=False)
    wordnet_database: WordNet | None = field(default=None, repr=False, kw_only=True)
    input_paths: tuple[StrPath, ...] = field(default=(), repr=False, kw_only=True)

    @classmethod
    def merge(cls, models: Iterable["Model"]) -> "Model":
        """Combine models. If several contain an entry, the last one takes precedence.

        Args:
            models: One or more models. The result has the metadata of the last.

        Raises:
            InputError: `models` is empty, or their WordNets differ.
        """
        models = list(models)
        versions = {model.wordnet for model in models}
        if len(versions) != 1:
            raise InputError(
                f"models must be non-empty and share one WordNet version; got {sorted(versions)}."
            )
        fingerprints = {m.wordnet_database.fingerprint for m in models if m.wordnet_database}
        if len(fingerprints) > 1:
            raise InputError(
                f"models must share one WordNet edition; got fingerprints {sorted(fingerprints)}."
            )
        sources_by_name = {
            entry.name: (entry, model) for model in models for entry in model.entries
        }
        return replace(
            models[-1],
            estimators={
                entry: model.estimators[entry] for entry, model in sources_by_name.values()
            },
            rows=dict(ChainMap(*(dict(model.rows) for model in reversed(models)))),
            input_paths=tuple(path for model in models for path in model.input_paths),
        )

    @property
    def entries(self) -> list[Entry]:
        """The entries that the model has estimators for."""
        return list(self.estimators)

    def save(self, path: StrPath, *, overwrite: bool = False) -> None:
        """Write the model atomically. Equal models produce identical bytes.

        Args:
            path: The output file. An earlier model there is replaced.
            overwrite: Also allow replacing a file that kinsense did not write.

        Raises:
            OutputError: The file cannot be written, or must not be replaced.
        """
        metadata = {name: getattr(self, name) for name in _METADATA_FIELDS}
        if self.wordnet_database:
            metadata |= get_wordnet_fields(self.wordnet_database)
        write_model(path, self.estimators, metadata, self.input_paths, overwrite)

    def entry(self, word: str, pos: str | None = None) -> Entry:
        """Return the model's entry for a word.

        Args:
            word: Any form of the word, or a name such as `bank.n`.
            pos: If given, the entry's part of speech.

        Raises:
            UnknownWordError: The model has no such entry.
        """
        if entries := self._find_entries(word, pos):
            return entries[0]
        raise UnknownWordError(f"The model has no word {word!r}. It has {self.describe_words()}.")

    def describe_words(self) -> str:
        """Return a truncated list of the entry names, for messages."""
        return format_truncated_list(
            [entry.name for entry in self.estimators], _MAX_WORDS_IN_MESSAGE
        )

    def answer(
        self,
        entry: Entry | str,
        occurrences: Iterable[Any],
        min_confidence: float = 0,
        *,
        compounds: bool = True,
    ) -> list[Prediction]:
        """Predict given occurrences of one word.

        Args:
            entry: An entry of the model, or any form of its word.
            occurrences: `(text, start, end)` triples, rows, a data frame or raw sentences.
            min_confidence: The probability below which the model abstains.
            compounds: Whether a sense of an enclosing WordNet compound may be predicted.

        Returns:
            One prediction per occurrence, in input order.

        Raises:
            UnknownWordError: The model has no such entry.
            InputError: An item is not an occurrence of the word.
        """
        entry = self.entry(entry.name if isinstance(entry, Entry) else entry)
        mentions = [
            Mention([entry], occurrence, 0) for occurrence in to_occurrences(occurrences, entry)
        ]
        return self._classify_mentions(entry, mentions, min_confidence, compounds)

    def predict(
        self, text: str | Occurrence | Query, min_confidence: float = 0
    ) -> list[Prediction]:
        """Predict every occurrence of the model's words in one text.

        Args:
            text: Raw text, an `Occurrence` or a `Query`.
            min_confidence: The probability below which the model abstains.

        Returns:
            The predictions, ordered by span.

        Raises:
            InputError: `min_confidence` is outside [0, 1].
        """
        return next(self.pipe([text], min_confidence))

    __call__ = predict

    def pipe(
        self,
        texts: Iterable[str | Occurrence | Query],
        min_confidence: float = 0,
        batch_size: int = BATCH_SIZE,
    ) -> Iterator[list[Prediction]]:
        """Apply `predict` to many texts lazily and in batches, which is much faster.

        Args:
            texts: Raw texts, occurrences or queries.
            min_confidence: The probability below which the model abstains.
            batch_size: The maximum number of texts per batch.

        Yields:
            The predictions for each text, in input order.

        Raises:
            InputError: `texts` is a string, or `min_confidence` is outside [0, 1].
        """
        if not 0 <= min_confidence <= 1:
            raise InputError(f"min_confidence must be in [0, 1]; got {min_confidence}.")
        if isinstance(texts, str):
            raise InputError("texts must be an iterable of texts; got one string. Use `predict`.")
        # The minimum weight limits a batch of short texts to `batch_size` items.
        min_weight = -(-_MAX_BATCH_CHARACTERS // max(1, batch_size))
        queries = map(_to_query, texts)
        for batch in batch_by_weight(
            queries, lambda query: max(len(query.text), min_weight), _MAX_BATCH_CHARACTERS
        ):
            yield from self._predict_batch(batch, min_confidence)

    @cached_property
    def _finder(self) -> MentionFinder:
        return MentionFinder(self.estimators)

    @cached_property
    def _entries_by_name(self) -> dict[str, list[Entry]]:
        entries_by_name: dict[str, list[Entry]] = {}
        for entry in self.estimators:
            for name in (entry.word, entry.name, f"{entry.word}#{entry.pos}"):
                entries_by_name.setdefault(to_lemma(name), []).append(entry)
        return entries_by_name

    def _find_entries(self, word: str, pos: str | None) -> list[Entry]:
        entries = self._entries_by_name.get(to_lemma(word)) or self._finder.find_entries(word)
        return _filter_by_pos(entries, pos)

    def _find_mentions(self, query: Query) -> list[Mention]:
        entries = self._find_entries(query.word, query.pos) if query.word else None
        if query.span:
            start, end = query.span
            if entries is None:
                entries = self._find_entries(query.text[start:end], query.pos)
            return [make_mention_at_span(entries, query.text, start, end)] if entries else []
        if entries is None:
            mentions = self._finder.find_mentions(query.text)
            return [
                mention._replace(entries=matching_entries)
                for mention in mentions
                if (matching_entries := _filter_by_pos(mention.entries, query.pos))
            ]
        return MentionFinder(entries).find_mentions(query.text)

    def _predict_batch(
        self, queries: Sequence[Query], min_confidence: float
    ) -> list[list[Prediction]]:
        indexed_mentions = [
            (query_index, mention)
            for query_index, query in enumerate(queries)
            for mention in self._find_mentions(query)
        ]
        span_given = [queries[query_index].span is not None for query_index, _ in indexed_mentions]
        mentions_by_entry: dict[Entry, list[tuple[int, Mention]]] = {}
        entries = select_entries(
            [mention for _, mention in indexed_mentions],
            span_given,
            self.wordnet_database or load_wordnet(),
        )
        for entry, item in zip(entries, indexed_mentions, strict=True):
            if entry:
                mentions_by_entry.setdefault(entry, []).append(item)
        results: list[list[Prediction]] = [[] for _ in queries]
        for entry, items in mentions_by_entry.items():
            predictions = self._classify_mentions(
                entry, [mention for _, mention in items], min_confidence
            )
            for (query_index, _), prediction in zip(items, predictions, strict=True):
                results[query_index].append(prediction)
        return [sorted(result, key=lambda p: (p.start, p.end)) for result in results]

    def _classify_mentions(
        self,
        entry: Entry,
        mentions: Sequence[Mention],
        min_confidence: float,
        compounds: bool = True,
    ) -> list[Prediction]:
        occurrences = [mention.occurrence for mention in mentions]
        answers = self.estimators[entry].answer(occurrences, compounds) if mentions else []
        return [
            _make_prediction(entry, mention, answer, min_confidence)
            for mention, answer in zip(mentions, answers, strict=True)
        ]


def load_model(path: StrPath, wordnet: WordNet | None = None) -> Model:
    """Read a model file. No code from the file is executed.

    Args:
        path: A file written by `Model.save` or `kinsense train`.
        wordnet: The database to predict with. Defaults to `load_wordnet()`.

    Returns:
        The model. Each estimator is deserialized on first use.

    Raises:
        StoreError: The file is missing, corrupt, too new, or for another WordNet.
    """
    wordnet = wordnet or load_wordnet()
    estimators = LazyEstimators(path, wordnet)
    return Model(
        estimators,
        **{name: estimators.header[name] for name in _METADATA_FIELDS if name in estimators.header},
        wordnet_database=wordnet,
    )


def _filter_by_pos(entries: Iterable[Entry], pos: str | None) -> list[Entry]:
    pos = parse_pos(pos) if pos else None
    return [entry for entry in entries if pos in (None, entry.pos)]


def _make_prediction(
    entry: Entry, mention: Mention, answer: ScoredSense, min_confidence: float
) -> Prediction:
    sentence, start, end = mention.occurrence
    sense = answer.sense
    sense_id, gloss = (sense.id, sense.gloss) if sense else (NONE_OF_THESE, "none of these")
    abstained = bool(answer.probability < min_confidence)
    return Prediction(
        word=entry.word,
        pos=entry.pos,
        form=sentence[start:end],
        start=mention.offset + start,
        end=mention.offset + end,
        sense=None if abstained else sense_id,
        gloss=None if abstained else gloss,
        probability=float(answer.probability),
        fallback=answer.fallback,
        abstained=abstained,
        sentence=sentence,
    )


def _to_query(item: str | Occurrence | Query) -> Query:
    if isinstance(item, Query):
        return item
    if isinstance(item, str):
        return Query(item)
    [(text, start, end)] = to_occurrences([item], None)
    return Query(text, (start, end))
