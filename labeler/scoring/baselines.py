"""The `first-sense` and `random` methods, which label occurrences of the target word."""

import random
from dataclasses import replace
from itertools import islice

from kinsense.core.methods import FIRST_SENSE
from kinsense.formats.rows import Row

from ..config import LabelSettings
from ..retrieval.extraction import InstanceExtractor


def label_by_baseline(extractor: InstanceExtractor, settings: LabelSettings) -> list[Row]:
    senses = extractor.entry.senses
    senses = senses[:1] if settings.method == FIRST_SENSE else senses
    rows = islice(extractor.extract_own_rows(), settings.max_rows_per_sense * len(senses))
    rng = random.Random(settings.seed)
    return [replace(row, sense=rng.choice(senses).id) for row in rows]
