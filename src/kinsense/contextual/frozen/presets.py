"""The coefficients of the frozen encoders."""

from typing import NamedTuple


class FeatureWeights(NamedTuple):
    """The coefficient of each feature in a sense's logit, tuned on the development sets."""

    adapted_description: float
    adapted_examples: float
    description: float
    examples: float
    has_examples: float  # Offsets the baseline similarity of any two occurrences of a word.
    missing_capital: float
    sense_count: float  # Applied to the logarithm, like `synset_count`.
    synset_count: float


class Preset(NamedTuple):
    """The hyperparameters of a `FrozenWordModel`.

    Attributes:
        fast: Whether the coefficients are those of the small encoder.
        weights: Feature weights for WordNet senses.
        compound_bonus: Logit bonus for the senses of an enclosing compound or phrasal verb.
        definition_weights: Feature weights for senses without WordNet keys.
        unlisted_prior: Prior logit of a WordNet sense that a senses file omits.
        background_prior: Prior logit of each generic meaning that no inventory lists.
    """

    fast: bool
    weights: FeatureWeights
    compound_bonus: float = 0
    definition_weights: FeatureWeights = FeatureWeights(2, 12, 0, 14, 0, 0, 0, 0)
    unlisted_prior: float = -3
    background_prior: float = -5


def word_preset(fast: bool, pos: str) -> Preset:
    """Return the preset for individual target words, which tend to be highly polysemous.

    Args:
        fast: Whether the small encoder is used.
        pos: The word's part of speech. Verbs (`v`) have separate weights.

    Returns:
        The hyperparameters to pass to `FrozenWordModel`.
    """
    if fast:
        verb_weights = FeatureWeights(7.8, 12.2, 1.1, 2.2, -0.55, -1.4, 0.05, 0.25)
        other_weights = FeatureWeights(9.2, 13.4, 0.2, 7.3, -0.95, -1.3, 0.06, 0.38)
    else:
        verb_weights = FeatureWeights(7.8, 10.7, 3.3, 1.8, -0.5, -1.5, 0.04, 0.18)
        other_weights = FeatureWeights(10.7, 11.1, 2.7, 7.4, -1.25, -1.25, 0.06, 0.39)
    return Preset(fast, verb_weights, 2.4) if pos == "v" else Preset(fast, other_weights, 3.1)
