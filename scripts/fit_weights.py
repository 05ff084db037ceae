"""Fits the coefficients and thresholds of `contextual` to the development sets.

    python scripts/fit_weights.py DATA_DIRECTORY INDEX [--fast]

Run it whenever an encoder or a feature changes. It rewrites that encoder's part of weights.json,
and prints each stage's results, cross-validated by word.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import orjson
from weight_fitting.coefficients import Coefficients
from weight_fitting.corpus_occurrences import fit_label_weights
from weight_fitting.development_sets import DevelopmentSets
from weight_fitting.single_occurrences import (
    fit_compound_weights,
    fit_corpus_weights,
    fit_discourse_weight,
    fit_listed_weights,
    fit_sense_weights,
)

from kinsense.contextual.encoder.registry import get_encoder_spec
from kinsense.contextual.presets import WEIGHTS_PATH
from kinsense.core.blas import limit_blas_threads
from kinsense.indexer import CorpusIndex


@limit_blas_threads()
def fit_coefficients(data: DevelopmentSets, index: CorpusIndex) -> Coefficients:
    coefficients, wordnet = Coefficients(data.fast), data.inventory.wordnet
    lexical_sample, all_words, custom = (
        data.load_lexical_sample(),
        data.load_all_words(),
        data.load_custom(),
    )
    reduced = [variant for word_set in custom for variant in data.omit_each_sense(word_set)]
    word_sets = [*lexical_sample, *all_words, *data.load_unlisted(), *custom, *reduced]
    fit_sense_weights(coefficients, word_sets)
    fit_listed_weights(coefficients, word_sets)
    fit_discourse_weight(coefficients, all_words)
    fit_compound_weights(coefficients, lexical_sample, wordnet)
    fit_corpus_weights(coefficients, lexical_sample, index, wordnet)
    with TemporaryDirectory() as work_directory:
        fit_label_weights(coefficients, data, Path(work_directory))
    return coefficients


def save_coefficients(coefficients: Coefficients) -> None:
    weights = orjson.loads(WEIGHTS_PATH.read_bytes()) if WEIGHTS_PATH.exists() else {}
    weights[get_encoder_spec(coefficients.fast).name] = coefficients.groups
    WEIGHTS_PATH.write_bytes(orjson.dumps(weights, option=orjson.OPT_INDENT_2) + b"\n")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("data_directory", type=Path, help="the directory of the development sets")
    parser.add_argument("index", type=CorpusIndex, help="the index of an unlabelled corpus")
    parser.add_argument("--fast", action="store_true", help="fit the small encoder's coefficients")
    options = parser.parse_args()
    data = DevelopmentSets(options.data_directory, options.fast)
    save_coefficients(fit_coefficients(data, options.index))


if __name__ == "__main__":
    main()
