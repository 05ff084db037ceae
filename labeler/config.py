"""The configuration that determines a dataset's rows."""

from collections.abc import Iterator
from dataclasses import dataclass

from kinsense.core.errors import InputError
from kinsense.core.methods import CONTEXTUAL, Family, MethodSpec, get_method, list_methods

METHODS = list_methods("label")
BALANCES = ("wordnet", "corpus", "uniform")
DEFAULT_PER_SENSE = 1000

_UNLIMITED_ROWS = 10**9


@dataclass(frozen=True)
class LabelSettings:
    """The options of labelling. The constructor normalizes them and fills in the defaults.

    Attributes:
        method: One of `METHODS`.
        per_sense: The maximum number of rows of the largest sense. None takes every match.
        kinds: The kinds of row to generate, `relative` or `own`. Default: all that `method` has.
        balance: The sense distribution, one of `BALANCES`. Default: that of `method`.
        min_confidence: Rows with a lower confidence are dropped. For `contextual` only.
        seed: Seeds the order of sentences and all sampling.
        fast: Whether `contextual` uses the small encoder.

    Raises:
        InputError: An option is invalid. The message lists every invalid option.
    """

    method: str = CONTEXTUAL
    per_sense: int | None = DEFAULT_PER_SENSE
    kinds: tuple[str, ...] = ()
    balance: str | None = None
    min_confidence: float = 0
    seed: int = 0
    fast: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "min_confidence", float(self.min_confidence))
        try:
            spec = get_method(self.method, "label")
        except InputError as error:
            raise InputError("\n".join([str(error), *self._find_range_errors()])) from None
        kinds = [self.kinds] if isinstance(self.kinds, str) else self.kinds
        object.__setattr__(self, "method", spec.name)
        object.__setattr__(self, "kinds", tuple(sorted(set(kinds or spec.row_kinds), reverse=True)))
        object.__setattr__(self, "balance", self.balance or spec.default_balance)
        if errors := [*self._find_range_errors(), *self._find_capability_errors(spec)]:
            raise InputError("\n".join(errors))

    @property
    def family(self) -> Family:
        """The family of `method` in the method registry."""
        return get_method(self.method).family

    @property
    def max_rows_per_sense(self) -> int:
        """`per_sense`, with None replaced by a number that no corpus reaches."""
        return self.per_sense or _UNLIMITED_ROWS

    def _find_range_errors(self) -> Iterator[str]:
        if self.per_sense is not None and self.per_sense < 1:
            yield f"per_sense must be at least 1; got {self.per_sense}."
        if self.balance and self.balance not in BALANCES:
            yield f"Unknown balance {self.balance!r}. Choose from {', '.join(BALANCES)}."
        if not 0 <= self.min_confidence <= 1:
            yield f"min_confidence must be in [0, 1]; got {self.min_confidence}."

    def _find_capability_errors(self, spec: MethodSpec) -> Iterator[str]:
        for kind in self.kinds:
            if kind not in spec.row_kinds:
                choices = " or ".join(spec.row_kinds)
                yield f"kinds must be {choices} for method {spec.name}; got {kind!r}."
        if self.min_confidence and not spec.has_confidence:
            yield (
                f"min_confidence is {self.min_confidence}, but method {spec.name} computes no "
                "confidences. Omit min_confidence, or use method contextual."
            )
