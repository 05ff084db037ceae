"""The registry of disambiguation methods, with the capabilities of each."""

from dataclasses import dataclass
from typing import Literal

from kinsense.core.errors import InputError

Command = Literal["label", "train", "tag", "evaluate"]
Family = Literal["contextual", "thesis", "learner", "baseline", "measure"]

CONTEXTUAL = "contextual"
FIRST_SENSE = "first-sense"
RANDOM = "random"

_ALL_COMMANDS: tuple[Command, ...] = ("label", "train", "tag", "evaluate")
_THESIS_COMMANDS: tuple[Command, ...] = ("label", "train", "evaluate")
_LEARNERS = ("knn", "logistic", "bayes", "svm", "tree")
_MEASURES = ("path", "wup", "lch", "res", "lin", "jcn", "hso", "lesk", "vector", "vector_pairs")
_ALTERNATIVE_SPELLINGS = {"vector-pairs": "vector_pairs", "first_sense": FIRST_SENSE}


@dataclass(frozen=True)
class MethodSpec:
    """The capabilities of one method.

    Attributes:
        name: The canonical name.
        family: The group of methods that share an implementation.
        commands: The commands that accept the method.
        row_kinds: The kinds of dataset row that it generates.
        default_balance: The `balance` that labelling applies unless another is requested.
        needs_rows: Whether training requires labelled rows.
        has_confidence: Whether its dataset rows carry a confidence.
    """

    name: str
    family: Family
    commands: tuple[Command, ...]
    row_kinds: tuple[str, ...] = ()
    default_balance: str | None = None
    needs_rows: bool = False
    has_confidence: bool = False


_SPECS = (
    MethodSpec(CONTEXTUAL, "contextual", _ALL_COMMANDS, ("relative", "own"), has_confidence=True),
    MethodSpec("p1", "thesis", _THESIS_COMMANDS, ("relative",), "corpus", needs_rows=True),
    MethodSpec("p2", "thesis", _THESIS_COMMANDS, ("relative",), "wordnet", needs_rows=True),
    MethodSpec("p3", "thesis", _THESIS_COMMANDS, ("relative",), "wordnet", needs_rows=True),
    *(MethodSpec(name, "learner", ("train",), needs_rows=True) for name in _LEARNERS),
    MethodSpec(FIRST_SENSE, "baseline", _ALL_COMMANDS, ("own",)),
    MethodSpec(RANDOM, "baseline", _ALL_COMMANDS, ("own",)),
    *(MethodSpec(name, "measure", ("tag", "evaluate")) for name in _MEASURES),
)
_REGISTRY = {spec.name: spec for spec in _SPECS}


def list_methods(command: Command | None = None, family: Family | None = None) -> tuple[str, ...]:
    """Return the names of the methods that `command` accepts and that belong to `family`."""
    return tuple(
        spec.name
        for spec in _SPECS
        if command in (None, *spec.commands) and family in (None, spec.family)
    )


def get_method(
    name: str, command: Command | None = None, family: Family | None = None
) -> MethodSpec:
    """Look up a method by any spelling of its name.

    Args:
        name: A name in any letter case, or a Perl name such as `WordNet::Similarity::lesk`.
        command: If given, the method must be one that this command accepts.
        family: If given, the method must belong to this family.

    Raises:
        InputError: No such method exists.
    """
    normalized = name.strip().lower().removeprefix("wordnet::similarity::")
    normalized = _ALTERNATIVE_SPELLINGS.get(normalized, normalized)
    choices = list_methods(command, family)
    if normalized not in choices:
        raise InputError(
            f"Unknown {family or 'method'} {name!r}. Choose from {', '.join(choices)}."
        )
    return _REGISTRY[normalized]
