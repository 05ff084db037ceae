"""The configuration of `Tagger`, and its validation."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from os import PathLike
from typing import TYPE_CHECKING

from kinsense.allwords.stop_words import StopList
from kinsense.core.errors import InputError
from kinsense.core.io.reading import StrPath
from kinsense.core.methods import CONTEXTUAL, FIRST_SENSE, RANDOM, get_method, list_methods
from kinsense.lexicon.inventory import Inventory
from kinsense.lexicon.senses import POS_NAMES

if TYPE_CHECKING:
    from kinsense.indexer import CorpusIndex

METHODS = list_methods("tag")
FORMATS = ("raw", "tagged", "wntagged")
SCHEMES = ("normal", "fixed", "sense1", "random")
_SCHEME_METHODS = {"sense1": FIRST_SENSE, "random": RANDOM}

StopListSources = StrPath | StopList | Sequence[StrPath | StopList]


def list_stop_list_sources(sources: StopListSources | None) -> list[StrPath | StopList]:
    """Return the value of the `stoplist` option as a list."""
    if isinstance(sources, str | PathLike | StopList):
        return [sources]
    return list(sources or ())


@dataclass(frozen=True, eq=False)
class Settings:
    """The validated, immutable options of a `Tagger`, whose docstring describes each one.

    Attributes:
        method: The canonical method name. The schemes `sense1` and `random` override it.
        format, stoplist, compoundify: Preprocessing options.
        context_score, min_confidence, usemono, backoff: Sense selection options.
        trace, seed, senses: Options common to all methods.
        scheme, window, pair_score, forcepos, measure_for: SenseRelate options.
        config, ic, gloss_stoplist: Options of the relatedness measures.
        index, fast: Options of the `contextual` method.

    Raises:
        InputError: An option is invalid. The message lists every invalid option.
    """

    method: str = CONTEXTUAL
    _: KW_ONLY
    format: str = "raw"
    stoplist: StopListSources | None = None
    compoundify: bool = True
    context_score: float = 0
    min_confidence: float = 0
    usemono: bool = False
    backoff: bool = False
    trace: bool = False
    seed: int = 0
    senses: StrPath | Inventory | None = None
    scheme: str = "normal"
    window: int = 3
    pair_score: float = 0
    forcepos: bool = False
    measure_for: Mapping[str, str] = field(default_factory=dict)
    config: StrPath | None = None
    ic: StrPath | None = None
    gloss_stoplist: StrPath | None = None
    index: "StrPath | CorpusIndex | None" = None
    fast: bool = False

    def __post_init__(self) -> None:
        errors = []
        method, scheme, measure_for = self.method, self.scheme.lower(), {}
        try:
            method = get_method(method, "tag").name
        except InputError as error:
            errors.append(str(error))
        for pos, measure in self.measure_for.items():
            try:
                measure_for[pos.lower()] = get_method(measure, family="measure").name
            except InputError as error:
                errors.append(str(error))
        object.__setattr__(self, "method", _SCHEME_METHODS.get(scheme, method))
        object.__setattr__(self, "format", self.format.lower())
        object.__setattr__(self, "scheme", scheme)
        object.__setattr__(self, "measure_for", measure_for)
        errors += self._find_errors()
        if errors:
            raise InputError(" ".join(errors))

    def _find_errors(self) -> Iterator[str]:
        enumerated_options = [
            ("input format", self.format, FORMATS),
            ("scheme", self.scheme, SCHEMES),
            *(("part of speech", pos, tuple(POS_NAMES)) for pos in self.measure_for),
        ]
        for name, value, choices in enumerated_options:
            if value not in choices:
                yield f"Unknown {name} {value!r}. Choose from {', '.join(choices)}."
        if self.window < 2:
            yield f"window must be at least 2; got {self.window}."
        for name in ("pair_score", "context_score"):
            if math.isnan(getattr(self, name)):
                yield f"{name} must be a number; got nan."
        is_measure = self.method in list_methods(family="measure")
        if not 0 <= self.min_confidence <= 1:
            yield f"min_confidence must be in [0, 1]; got {self.min_confidence}."
        elif self.min_confidence and is_measure:
            yield (
                f"min_confidence is a probability, but the scores of {self.method} are sums of "
                "relatedness. Set context_score (--context-score) instead."
            )
        if not is_measure and (self.measure_for or self.scheme == "fixed"):
            yield (
                "scheme='fixed' and measure_for are SenseRelate options, but method is "
                f"{self.method!r}. Set method to a relatedness measure, such as lesk."
            )
