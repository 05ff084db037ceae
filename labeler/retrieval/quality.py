"""Rejects headings, lists and boilerplate, by the standard of the sentence's own corpus."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

MIN_WORDS = 4
MAX_WORDS = 80  # Longer text is cut into windows.

_MIN_UNPUNCTUATED_WORDS = 7
_REGISTER_SHARE = 0.25  # A trait of this share of a corpus's sentences is not a defect there.
_BOILERPLATE = re.compile(
    r"©|\b(?:all rights reserved|click here|getty images|ap photo|hide caption|toggle caption"
    r"|read more:|sign up for our|subscribe to our|terms of use|terms of service|privacy policy"
    r"|contributed to this (?:report|story|article)|story continues below|must watch|just watched"
    r"|follow (?:him|her|us) on|isbn)(?!\w)"
)
_MARKUP = re.compile(r"[|<>{}]|==")
_ADDRESS = re.compile(r"https?://\S*|www\.\S*|\w@\w+\.\w\S*|(?<!\w)[@#]\w+")
_END = re.compile(r"[.!?…:][\"”'’)\]\s]*$")


class SentenceFilter:
    """Judges sentences against a sample of their corpus.

    Tweets, transcripts and text in capitals have traits that would be defects in edited prose.
    """

    def __init__(self, corpus_sample: Iterable[str]) -> None:
        traits = [set(_find_defects(text)) for text in corpus_sample]
        counts = Counter(trait for sentence_traits in traits for trait in sentence_traits)
        self._usual_traits = {t for t in counts if counts[t] >= _REGISTER_SHARE * len(traits)}

    def get_rejection_reason(self, text: str) -> str | None:
        if _BOILERPLATE.search(text.lower()):
            return "boilerplate"
        return next((d for d in _find_defects(text) if d not in self._usual_traits), None)


def _find_defects(text: str) -> Iterator[str]:
    text = _ADDRESS.sub(" ", text)
    words = text.split()
    if _MARKUP.search(text):
        yield "markup"
    long_words = [word for word in words if len(word) > 3 and word[0].isalpha()]
    capitalized_count = sum(word[0].isupper() for word in long_words)
    is_unpunctuated = not _END.search(text)
    if len(long_words) > 2 and capitalized_count > 0.8 * len(long_words) and is_unpunctuated:
        yield "heading"
    separator_count = text.count(", ") + text.count("; ")
    numeric_word_count = sum(any(map(str.isdigit, word)) for word in words)
    if any(
        count >= minimum and 2.5 * count > len(words)
        for count, minimum in ((separator_count, 6), (numeric_word_count, 4))
    ):
        yield "list or table"
    if len(words) < (_MIN_UNPUNCTUATED_WORDS if is_unpunctuated else MIN_WORDS):
        yield "fragment"
