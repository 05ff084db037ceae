import sys
import types

import pytest

from kinsense.allwords import Tagger, perl_token


@pytest.fixture
def tag():
    """Return a function that tags a text and formats its tokens as the Perl tool does."""

    def tag_text(text, method="lesk", **options):
        sentences = Tagger(method, **options)(text)
        return " ".join(perl_token(token) for sentence in sentences for token in sentence.tokens)

    return tag_text


@pytest.fixture
def passages(monkeypatch):
    """Stub the contextual method to select the last candidate, and record its passages."""
    recorded = []

    class StubContextualMethod:
        def __init__(self, inventory, index, fast):
            pass

        def score(self, passage):
            recorded.append(passage)
            candidate_counts = [
                sum(len(entry.senses) for entry in target.candidates.entries)
                + target.candidates.custom
                for target in passage.targets
            ]
            return [[0.4 / count] * (count - 1) + [0.6] for count in candidate_counts]

    module = types.SimpleNamespace(ContextualMethod=StubContextualMethod)
    monkeypatch.setitem(sys.modules, "kinsense.allwords.contextual", module)
    return recorded
