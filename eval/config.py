"""The configuration of the methods under evaluation."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from kinsense.core.io.reading import StrPath
from kinsense.core.parallel import Workers
from kinsense.labeler.config import DEFAULT_PER_SENSE
from kinsense.lexicon.inventory import Inventory


@dataclass(frozen=True)
class EvaluationConfig:
    """The resources and options that methods receive. See `evaluate` for each field."""

    inventory: Inventory
    index: StrPath | None = None
    per_sense: int | None = DEFAULT_PER_SENSE
    fast: bool = False
    seed: int = 0
    workers: Workers = field(default_factory=Workers)
    tagger_options: Mapping[str, Any] = field(default_factory=dict)
