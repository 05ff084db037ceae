"""Lesk's overlap score: shared phrases, longest first, each worth the square of its length.

Matching continues until no word is shared, so each word is matched min(count1, count2) times,
whatever the phrases are. The score is that total, which needs no search, plus n * n - n for each
shared run of n > 1 words, which must start at a shared bigram.
"""

import numpy as np

from kinsense.allwords.similarity.compiled import Kernel
from kinsense.allwords.similarity.ragged import Floats, Integers, Ragged

SEGMENT_END = -1
_NONE = -1
_INITIAL_RUN_CAPACITY = 2**16


def compute_overlap_scores(
    first: Integers, second: Integers, texts: Ragged, weights: Floats, scales: Floats
) -> Floats:
    """Compute the weighted overlap of pairs of senses.

    Args:
        first: The first sense of each pair, shape (pair_count,).
        second: The second sense of each pair, in ascending order.
        texts: Word ids, with `field_count` consecutive rows for each sense.
        weights: The weight of each pair of texts, shape (field_count, field_count).
        scales: A factor for each row of `texts`. Both texts' factors multiply their overlap.
    """
    max_length = int(np.diff(texts.starts[:: len(weights)]).max())
    vocabulary_size = int(texts.values.max(initial=0)) + 1
    arguments = first, second, *texts, weights, scales, max_length, vocabulary_size
    run_capacity = _INITIAL_RUN_CAPACITY
    while len(scores := _OVERLAP_KERNEL(len(first), *arguments, run_capacity)) < len(first):
        run_capacity *= 8
    return scores


def _compute_overlaps(
    first: Integers,
    second: Integers,
    starts: Integers,
    words: Integers,
    weights: Floats,
    scales: Floats,
    max_length: int,
    vocabulary_size: int,
    run_capacity: int,
) -> Floats:
    """Index each second sense once, then scan the texts of each first sense once.

    Returns an empty array if one text shares more than `run_capacity` runs.
    """
    field_count = len(weights)
    scores = np.zeros(len(first))
    # Level k of a word represents its k-th occurrence in a text. Its gain for each field is the
    # total weight of the second sense's texts that contain the word at least k times.
    first_level = np.full(vocabulary_size + 1, _NONE, np.int32)  # index -1 is SEGMENT_END
    next_level = np.zeros(max_length, np.int32)
    gains = np.zeros((max_length, field_count))
    current_level = np.zeros(max_length, np.int32)  # by first level; valid in this pass
    last_pass = np.zeros(max_length, np.int64)
    # A chained hash table from bigrams to their positions in the second sense, in order.
    buckets = np.zeros(8 * max_length + 1, np.int32)
    next_position = np.zeros(max_length, np.int32)
    field_at = np.zeros(max_length, np.int32)
    runs = np.empty((run_capacity, 3), np.int32)
    scaled_weights = np.zeros((field_count, field_count))  # times the second sense's scales
    matched = np.zeros((field_count + 1, max_length), np.int64)
    indexed_sense, low, high, mask, pass_id = _NONE, 0, 0, 0, 0

    for pair in range(len(first)):
        if second[pair] != indexed_sense:
            for position in range(low, high):
                first_level[words[position]] = _NONE
            indexed_sense = second[pair]
            low, high = (
                starts[indexed_sense * field_count],
                starts[indexed_sense * field_count + field_count],
            )
            level_count = 0
            for field in range(field_count):
                pass_id += 1
                text = indexed_sense * field_count + field
                for other_field in range(field_count):
                    scaled_weights[other_field, field] = weights[other_field, field] * scales[text]
                for position in range(starts[text], starts[text + 1]):
                    field_at[position - low] = field
                    if words[position] == SEGMENT_END:
                        continue
                    word_level = first_level[words[position]]
                    is_repeat = word_level != _NONE and last_pass[word_level] == pass_id
                    level = next_level[current_level[word_level]] if is_repeat else word_level
                    if level == _NONE:
                        level, level_count = level_count, level_count + 1
                        next_level[level] = _NONE
                        gains[level] = 0
                        if is_repeat:
                            next_level[current_level[word_level]] = level
                        else:
                            word_level = first_level[words[position]] = level
                    last_pass[word_level], current_level[word_level] = pass_id, level
                    for other_field in range(field_count):
                        gains[level, other_field] += scaled_weights[other_field, field]
            mask = _index_bigrams(words[low:high], buckets, next_position)

        for field in range(field_count):
            text = first[pair] * field_count + field
            start, end = starts[text], starts[text + 1]
            pass_id += 1
            total, run_count = 0.0, 0
            for position in range(start, end):
                word_level = first_level[words[position]]
                if word_level == _NONE:
                    continue
                level = (
                    current_level[word_level] if last_pass[word_level] == pass_id else word_level
                )
                if level != _NONE:
                    total += gains[level, field]
                    last_pass[word_level], current_level[word_level] = pass_id, next_level[level]
                if first_level[words[position + 1]] == _NONE:
                    continue
                match = buckets[_hash_bigram(words[position], words[position + 1]) & mask]
                while match != _NONE:
                    length = 0
                    while SEGMENT_END != words[position + length] == words[low + match + length]:
                        length += 1
                    if length > 1 and weights[field, field_at[match]] != 0:
                        if run_count == run_capacity:
                            return scores[:0]
                        runs[run_count, 0], runs[run_count, 1] = position - start, match
                        runs[run_count, 2] = length
                        run_count += 1
                    match = next_position[match]
            if run_count:
                total += _score_runs(
                    runs[:run_count], field_at, scaled_weights[field], matched, pass_id
                )
            scores[pair] += total * scales[text]
    return scores


def _hash_bigram(word: int, next_word: int) -> int:
    return (int(word) * 40503 + int(next_word)) * 2654435761 >> 12


def _index_bigrams(words: Integers, buckets: Integers, next_position: Integers) -> int:
    """Fill the bigram hash table, and return its bucket mask."""
    size = 1
    while size < 4 * len(words):
        size *= 2
    buckets[:size] = _NONE
    for position in range(len(words) - 2, -1, -1):
        if words[position] != SEGMENT_END and words[position + 1] != SEGMENT_END:
            bucket = _hash_bigram(words[position], words[position + 1]) & (size - 1)
            next_position[position], buckets[bucket] = buckets[bucket], position
    return size - 1


def _score_runs(
    runs: Integers, field_at: Integers, scaled_weights: Floats, matched: Integers, pass_id: int
) -> float:
    """Select non-overlapping runs, longest first, and return their extra score.

    Each row of `runs` is (first position, second position, length). `matched` has a row of the
    first text's positions for each text of the second sense, and a last row for that sense.
    """
    total = 0.0
    for length in range(int(runs[:, 2].max()), 1, -1):
        for run in range(len(runs)):
            if runs[run, 2] < length:
                continue
            first_start, second_start = runs[run, 0], runs[run, 1]
            field = field_at[second_start]
            # Selected runs are at least as long, so an overlapping one covers an endpoint.
            last = length - 1
            if pass_id in (
                matched[field, first_start],
                matched[field, first_start + last],
                matched[-1, second_start],
                matched[-1, second_start + last],
            ):
                continue
            for step in range(length):
                matched[field, first_start + step] = matched[-1, second_start + step] = pass_id
            total += scaled_weights[field] * length * last
    return total


_OVERLAP_KERNEL = Kernel(
    _compute_overlaps, _hash_bigram, _index_bigrams, _score_runs, interpreter_budget=1_000
)
