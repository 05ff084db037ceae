"""The exception hierarchy. Each message includes a remedy."""

from collections.abc import Sequence


class KinsenseError(Exception):
    """Base class of all kinsense exceptions."""


class InputError(KinsenseError, ValueError):
    """An input file or parameter is invalid."""


class UnknownWordError(InputError):
    """A word is not in the sense inventory.

    Args:
        message: The error message.
        suggestions: Similar words that the inventory contains, best match first.

    Attributes:
        suggestions: The `suggestions` argument as a list.
    """

    def __init__(self, message: str, suggestions: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.suggestions = list(suggestions)


class ResourceError(KinsenseError):
    """Java, WordNet, a model or a worker is unavailable."""


class StoreError(KinsenseError):
    """An index, dataset or model is missing, corrupt, too new, or built with another WordNet."""


class OutputError(KinsenseError):
    """An output file or cache cannot be written."""
