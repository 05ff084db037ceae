"""The relatedness of two senses or words, and files of such pairs."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice, product

import numpy as np

from kinsense.allwords.candidates import WORD_CACHE_SIZE
from kinsense.allwords.similarity.config import load_measure_config
from kinsense.allwords.similarity.measures import build_measure
from kinsense.core.batching import batch_by_weight
from kinsense.core.errors import InputError, UnknownWordError
from kinsense.core.io.reading import StrPath, get_display_name, read_lines
from kinsense.core.methods import get_method
from kinsense.lexicon.inventory import Inventory
from kinsense.lexicon.senses import POS_NAMES
from kinsense.lexicon.wordnet import WordNet, load_wordnet, to_lemma

_BATCH_SIZE = 5000
_NUMBERED_SENSE = re.compile(r"(.+[#.][nvars])[#.]\d+")
_HEADER = re.compile(r"\W*(?:sense|synset|word|key|concept|[sw])[ _]?[12]\b", re.IGNORECASE)
_MAX_HEADER_LINES = 10  # lines searched for a header
_TWO_SENSES = re.compile(r"\S+[#%.]\S+ +\S+[#%.]")


@dataclass(slots=True)
class ScoredPair:
    """The relatedness of two senses.

    Attributes:
        first: The first sense, as `word#pos#n`.
        second: The second sense, as `word#pos#n`.
        score: Their relatedness, or None if the measure is undefined for the pair.
    """

    first: str
    second: str
    score: float | None


class Similarity:
    """A relatedness measure over WordNet senses.

    A sense is written as `dog#n#1`, a sense key or a synset name. `dog#n` and `dog` denote all
    their senses, over which the maximum is taken.

    Args:
        method: One of `MEASURES`, or its Perl name.
        config: A WordNet::Similarity configuration file.
        ic: An information content file, or the name of one of NLTK's, such as `brown`.
        gloss_stoplist: Words that the gloss measures skip: `english`, or a file.
        wordnet: The database. Defaults to `load_wordnet()`.

    Attributes:
        method: The canonical name of the measure.

    Raises:
        InputError: `method` is unknown, or a file cannot be parsed.
    """

    def __init__(
        self,
        method: str,
        *,
        config: StrPath | None = None,
        ic: StrPath | None = None,
        gloss_stoplist: StrPath | None = None,
        wordnet: WordNet | None = None,
    ) -> None:
        self.method = get_method(method, family="measure").name
        self._wordnet = wordnet or load_wordnet()
        settings = load_measure_config(config, ic, gloss_stoplist)
        self._measure = build_measure(self.method, self._wordnet, settings)
        self._get_senses = lru_cache(WORD_CACHE_SIZE)(self._find_senses)
        self._get_sense_name = lru_cache(WORD_CACHE_SIZE)(self._wordnet.get_sense_name)

    def __call__(self, first: str, second: str) -> float | None:
        """Score one pair.

        Args:
            first: A sense or word.
            second: Another sense or word.

        Returns:
            The maximum relatedness, or None if the measure is undefined for the pair.

        Raises:
            UnknownWordError: WordNet lacks a word or sense.
        """
        return next(self.pipe([(first, second)])).score

    def pipe(self, pairs: Iterable[tuple[str, str]]) -> Iterator[ScoredPair]:
        """Score many pairs in batches.

        Args:
            pairs: Pairs of senses or words.

        Yields:
            The most related senses of each pair, in input order.

        Raises:
            UnknownWordError: WordNet lacks a word or sense.
        """
        sense_pairs = (self._expand_pair(*pair) for pair in pairs)
        for batch in batch_by_weight(sense_pairs, len, _BATCH_SIZE):
            yield from self._select_best_pairs(batch)

    def all_senses(self, first: str, second: str) -> list[ScoredPair]:
        """Score every sense of one word against every sense of another.

        Args:
            first: A sense or word.
            second: Another sense or word.

        Returns:
            One result for each pair of senses, ordered by the first sense.

        Raises:
            UnknownWordError: WordNet lacks a word or sense.
        """
        return list(self._select_best_pairs([[pair] for pair in self._expand_pair(first, second)]))

    def score_file(
        self, path: StrPath, encoding: str = "utf-8"
    ) -> Iterator[tuple[str, ScoredPair | None]]:
        """Score the first two fields of each line of a file.

        Args:
            path: The file, or `-` for standard input.
            encoding: Its text encoding.

        Yields:
            Each line with its result, which is None for a header, comment or blank line.

        Raises:
            InputError: A line has fewer than two fields, or an unknown word or sense.
        """
        lines = self._read_pairs(path, encoding)
        for batch in batch_by_weight(lines, lambda line: 1 + len(line[1]), _BATCH_SIZE):
            scored = self._select_best_pairs(
                [sense_pairs for _, sense_pairs in batch if sense_pairs]
            )
            yield from (
                (line, next(scored) if sense_pairs else None) for line, sense_pairs in batch
            )

    def _read_pairs(
        self, path: StrPath, encoding: str
    ) -> Iterator[tuple[str, list[tuple[int, int]]]]:
        lines = read_lines(path, encoding)
        first_lines = list(islice(lines, _MAX_HEADER_LINES))
        header_line = max(
            (n for n, line in enumerate(first_lines, 1) if _HEADER.match(line)), default=0
        )
        for line_number, line in enumerate(chain(first_lines, lines), 1):
            try:
                sense_pairs = self._parse_line(line)
            except InputError as error:
                if line_number > header_line:
                    raise InputError(
                        f"{get_display_name(path)}, line {line_number}: {error}"
                    ) from None
                sense_pairs = []
            yield line, sense_pairs

    def _parse_line(self, line: str) -> list[tuple[int, int]]:
        fields = _split_fields(line)
        if not fields or fields[0].startswith(("#", "sep=")):
            return []
        if len(fields) < 2:
            raise InputError("expected two senses, such as `dog#n#1 cat#n#1`.")
        return self._expand_pair(*fields[:2])

    def _expand_pair(self, first: str, second: str) -> list[tuple[int, int]]:
        return list(product(self._get_senses(first), self._get_senses(second)))

    def _select_best_pairs(self, batch: list[list[tuple[int, int]]]) -> Iterator[ScoredPair]:
        pairs = np.array([pair for sense_pairs in batch for pair in sense_pairs], np.int32).reshape(
            -1, 2
        )
        scores = self._measure.compute_scores(pairs[:, 0], pairs[:, 1])
        sortable_scores = np.nan_to_num(scores, nan=-math.inf).tolist()
        start = 0
        for sense_pairs in batch:
            group_scores = sortable_scores[start : start + len(sense_pairs)]
            start += len(sense_pairs)
            best_score = max(group_scores)
            first, second = map(self._get_sense_name, sense_pairs[group_scores.index(best_score)])
            yield ScoredPair(first, second, best_score if best_score > -math.inf else None)

    def _find_senses(self, name: str) -> list[int]:
        wordnet, lemma = self._wordnet, to_lemma(name)
        if (sense := wordnet.find_sense(lemma)) is not None:
            return [sense]
        pos_match = re.fullmatch(r"(.+)[#.]([nvar])", lemma)
        word, allowed_pos = pos_match.groups() if pos_match else (lemma, "".join(POS_NAMES))
        forms = [(form, pos) for pos in allowed_pos for form in wordnet.get_base_forms(word, pos)]
        if forms:
            return [sense for form in forms for sense in wordnet.get_senses(*form)]
        if "%" in lemma:
            raise UnknownWordError(f"WordNet {wordnet.version} has no sense key {name!r}.")
        number_match = _NUMBERED_SENSE.fullmatch(lemma)
        entry = Inventory(wordnet=wordnet).entry(number_match[1] if number_match else lemma)
        entry_name = f"{entry.word}#{entry.pos}"
        raise UnknownWordError(
            f"WordNet has no sense {name!r}. "
            f"It has {entry_name}#1 to {entry_name}#{len(entry.senses)}."
        )


def _split_fields(line: str) -> list[str]:
    """Split at tabs, semicolons or commas if the line has any, else at spaces."""
    separator = next((delimiter for delimiter in "\t;," if delimiter in line), None)
    fields = [field.strip().strip('"').strip() for field in line.split(separator)]
    fields = [field for field in fields if field]
    is_space_separated = len(fields) == 1 or (fields and _TWO_SENSES.match(fields[0][:200]))
    return fields[0].split() if is_space_separated else fields
