"""The baselines, which ignore the context and give the selected sense a score of 1."""

import xxhash

from kinsense.allwords.tokens import Passage, Target


def _make_one_hot(index: int, target: Target) -> list[float]:
    scores = [0.0] * len(target.candidates)
    scores[index] = 1.0
    return scores


class FirstSense:
    def score(self, passage: Passage) -> list[list[float]]:
        return [
            _make_one_hot(target.candidates.first_sense_index, target) for target in passage.targets
        ]


class RandomSense:
    """Hashes the seed and the token's position, so results are independent of the workers."""

    def __init__(self, seed: int) -> None:
        self._seed = seed

    def score(self, passage: Passage) -> list[list[float]]:
        sentence_seeds = [
            xxhash.xxh3_64_intdigest(ascii((self._seed, sentence.offset, sentence.text)).encode())
            for sentence in passage.sentences
        ]
        scores = []
        for target in passage.targets:
            token_hash = xxhash.xxh3_64_intdigest(
                b"%d" % target.token.start, sentence_seeds[target.sentence_index]
            )
            scores.append(_make_one_hot(token_hash % len(target.candidates), target))
        return scores
