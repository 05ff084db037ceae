"""The coefficients of `contextual`, which `scripts/fit_weights.py` fits. All words share them."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import orjson

from kinsense.contextual.encoder.registry import DATA_DIRECTORY, get_encoder_spec
from kinsense.contextual.vectors import Floats
from kinsense.core.io.headers import compute_fingerprint

WEIGHTS_PATH = DATA_DIRECTORY / "weights.json"


class Preset(NamedTuple):
    """The coefficients for one encoder and task.

    Attributes:
        fast: Whether the coefficients are those of the small encoder.
        task: `word`, `verb` or `running_text`.
        coefficients: Named coefficients, by group. docs/methods.md describes each group.
    """

    fast: bool
    task: str
    coefficients: Mapping[str, Mapping[str, float]]

    def get_weights(self, group: str, feature_names: Sequence[str]) -> Floats:
        return np.array([self.coefficients[group][name] for name in feature_names], np.float32)

    @property
    def fingerprint(self) -> str:
        """Identifies the coefficients and the encoder's weights, for cache keys."""
        return compute_fingerprint(get_encoder_spec(self.fast).identity, self.coefficients)


def word_preset(fast: bool, pos: str) -> Preset:
    """Return the preset for individual target words, which tend to be highly polysemous.

    Args:
        fast: Whether the small encoder is used.
        pos: The word's part of speech. Verbs (`v`) have separate weights.

    Returns:
        The coefficients to pass to `WordModel`.
    """
    return _build_preset(fast, "verb" if pos == "v" else "word")


def running_text_preset(fast: bool) -> Preset:
    """Return the preset for all-words disambiguation, where first senses are more frequent.

    Args:
        fast: Whether the small encoder is used.

    Returns:
        The coefficients to pass to `WordModel`.
    """
    return _build_preset(fast, "running_text")


def _build_preset(fast: bool, task: str) -> Preset:
    weights = _load_weights()[get_encoder_spec(fast).name]
    return Preset(fast, task, {**weights["shared"], **weights[task]})


@cache
def _load_weights() -> dict[str, Any]:
    weights: dict[str, Any] = orjson.loads(WEIGHTS_PATH.read_bytes())
    return weights
