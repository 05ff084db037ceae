"""The competition between a verbal expression and its parts, as in "ran into".

The verb's token lists the expression in `Token.others`, so both lemmas are scored together. If a
sense of the expression is selected, the verb's result is extended over the remaining words.
"""

from collections.abc import Sequence

from kinsense.allwords.tokens import Passage, Sentence, TaggedToken, Token
from kinsense.lexicon.wordnet import to_lemma

# Multiplies the odds of an expression's senses against those of the bare verb. The verb's prior
# counts all of its uses, of which only a fraction precede this preposition.
EXPRESSION_WEIGHT = 5.0


def weight_expressions(
    passage: Passage, scores: Sequence[Sequence[float]]
) -> list[Sequence[float]]:
    """Apply `EXPRESSION_WEIGHT` to the scores of each target, preserving their sum."""
    weighted_scores = list(scores)
    for index, (_, token, candidates) in enumerate(passage.targets):
        if (expressions := _get_expressions(token)) and not candidates.custom:
            weighted = [
                score * (EXPRESSION_WEIGHT if candidates[column].lemma in expressions else 1)
                for column, score in enumerate(scores[index])
            ]
            scale = sum(scores[index]) / (sum(weighted) or 1)
            weighted_scores[index] = [score * scale for score in weighted]
    return weighted_scores


def merge_expressions(sentence: Sentence, results: Sequence[TaggedToken]) -> list[TaggedToken]:
    """Extend each verb that received an expression's sense over the expression's other words.

    Args:
        sentence: The tokenized sentence.
        results: One result for each of its tokens. An extended result is modified in place.

    Returns:
        The results, without those of the words that an expression absorbed.
    """
    merged = []
    next_index = 0
    for index, (token, result) in enumerate(zip(sentence.tokens, results, strict=True)):
        if index < next_index:
            continue
        merged.append(result)
        if token.others and result.sense and result.lemma in _get_expressions(token):
            words = result.lemma.split("_")[len(result.text.split()) :]
            following = results[index + 1 : index + 1 + len(words)]
            if words and [to_lemma(other.text) for other in following] == words:
                next_index = index + 1 + len(words)
                result.end = following[-1].end
                result.text = sentence.text[token.start : sentence.tokens[next_index - 1].end]
    return merged


def _get_expressions(token: Token) -> list[str]:
    """Return the multiword verbs that are longer than the token, and compete with its lemma."""
    separator_count = (token.lemma or "").count("_")
    return [
        lemma for lemma, pos in token.others if pos == "v" and lemma.count("_") > separator_count
    ]
