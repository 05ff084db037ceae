"""The method names that an evaluation accepts: the registry's, and one extra baseline."""

from kinsense.core.errors import InputError
from kinsense.core.methods import FIRST_SENSE, RANDOM, get_method, list_methods

FIRST_SENSE_COMPOUNDS = "first-sense-compounds"
BASELINES = (FIRST_SENSE, FIRST_SENSE_COMPOUNDS, RANDOM)
MEASURES = list_methods(family="measure")


def normalize_method_name(name: str) -> str:
    """Return the canonical spelling of `name`, or raise `InputError` if it is unknown."""
    if name.strip().lower() == FIRST_SENSE_COMPOUNDS:
        return FIRST_SENSE_COMPOUNDS
    try:
        return get_method(name, "evaluate").name
    except InputError as error:
        raise InputError(f"{error} The baseline {FIRST_SENSE_COMPOUNDS} is also valid.") from None
