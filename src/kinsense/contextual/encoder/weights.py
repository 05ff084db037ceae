"""Loads a pretrained checkpoint, and adds the low-rank updates of fine-tuning."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import orjson

from kinsense.contextual.vectors import Floats

# Normalizes the weight names of different architectures.
_WEIGHT_NAME_PATTERNS = {
    r"^(bert|roberta|mpnet)\.": "",
    r"\.gamma$": ".weight",
    r"\.beta$": ".bias",
    r"\.self\.([qkv])[a-z]+\.": r".attn.\1.",
    r"attention\.output\.dense": "attention.attn.o",
    r"attention\.output\.LayerNorm": "attention.LayerNorm",
}


class Weights(NamedTuple):
    """The files of one transformer.

    Attributes:
        directory: The pretrained checkpoint.
        updates: An archive with `NAME.up` and `NAME.down` for each fine-tuned matrix, or None.
        fingerprint: Identifies the contents of both.
    """

    directory: Path
    updates: Path | None
    fingerprint: str


def normalize_weight_name(name: str) -> str:
    for pattern, replacement in _WEIGHT_NAME_PATTERNS.items():
        name = re.sub(pattern, replacement, name)
    return name


def load_config(directory: Path) -> dict[str, Any]:
    config: dict[str, Any] = orjson.loads((directory / "config.json").read_bytes())
    return config


def load_weights(weights: Weights) -> dict[str, Floats]:
    """Return every parameter by its normalized name, with the updates added."""
    from safetensors.numpy import load_file

    parameters = {
        normalize_weight_name(name): values.astype(np.float32, copy=False)
        for name, values in load_file(weights.directory / "model.safetensors").items()
    }
    for name, update in load_weight_updates(weights):
        update += parameters[name]
        parameters[name] = update
    return parameters


def load_weight_updates(weights: Weights) -> Iterator[tuple[str, Floats]]:
    """Yield the normalized name and the full-size update of each fine-tuned matrix."""
    if weights.updates is None:
        return
    with np.load(weights.updates) as arrays:
        for name in (key.removesuffix(".up") for key in arrays if key.endswith(".up")):
            up, down = (arrays[f"{name}.{factor}"].astype(np.float32) for factor in ("up", "down"))
            yield f"{name}.weight", up @ down
