"""The encoders, each identified by the contents of its weights."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from kinsense.contextual.encoder.weights import Weights
from kinsense.core.errors import StoreError
from kinsense.core.io.headers import compute_fingerprint
from kinsense.core.io.writing import compute_file_digest
from kinsense.core.resources import get_model_directory

DATA_DIRECTORY = Path(__file__).parents[1] / "data"

_get_file_digest = cache(compute_file_digest)


@dataclass(frozen=True)
class Checkpoint:
    """A model on the Hugging Face hub, with its commit and the SHA-256 of its weights."""

    name: str
    revision: str
    sha256: str
    dimension: int


@dataclass(frozen=True)
class ModelSpec:
    """How one transformer embeds a word.

    Attributes:
        checkpoint: The pretrained weights.
        layers: The layers, from 1, whose hidden states are pooled.
        context: The word pieces that are kept before and after the word.
        updates: The file of low-rank updates, if the model is fine-tuned.
    """

    checkpoint: Checkpoint
    layers: tuple[int, ...]
    context: tuple[int, int] = (28, 22)
    updates: Path | None = None

    @property
    def weights_fingerprint(self) -> str:
        updates_digest = self.updates and _get_file_digest(self.updates)
        return compute_fingerprint(self.checkpoint.sha256, updates_digest)

    def fetch_weights(self) -> Weights:
        checkpoint = self.checkpoint
        directory = get_model_directory(checkpoint.name, checkpoint.revision, checkpoint.sha256)
        return Weights(directory, self.updates, self.weights_fingerprint)


@dataclass(frozen=True)
class EncoderSpec:
    """The weights of an encoder.

    Attributes:
        name: The encoder's name in model files and in weights.json.
        models: Its transformers. The last one also embeds sense descriptions.
        projections: The file of maps into the sense space, if the encoder is fine-tuned.
    """

    name: str
    models: tuple[ModelSpec, ...]
    projections: Path | None = None

    @property
    def embedding_fingerprint(self) -> str:
        """A hash of everything that determines the transformers' output."""
        return compute_fingerprint(
            [(m.weights_fingerprint, m.layers, m.context) for m in self.models]
        )

    @property
    def identity(self) -> str:
        """The name with a hash of all the weights. A trained model records it."""
        projections_digest = self.projections and _get_file_digest(self.projections)
        return f"{self.name}-{compute_fingerprint(self.embedding_fingerprint, projections_digest)}"


BERT = Checkpoint(
    "google-bert/bert-base-uncased",
    "86b5e0934494bd15c9632b12f734a8a67f723594",
    "68d45e234eb4a928074dfd868cead0219ab85354cc53d20e772753c6bb9169d3",
    768,
)
MPNET = Checkpoint(
    "sentence-transformers/all-mpnet-base-v2",
    "e8c3b32edf5434bc2275fc9bab85f82640a19130",
    "78c0197b6159d92658e319bc1d72e4c73a9a03dd03815e70e555c5ef05615658",
    768,
)
MINILM = Checkpoint(
    "sentence-transformers/all-MiniLM-L12-v2",
    "a50ef00143b4d5391434df20ae11632588ac25be",
    "d2d541e5f101695ae495eacd867a8d025ecfe8f9674fb23aa6cf93cdb60a5542",
    384,
)


def make_fine_tuned_spec(name: str, checkpoint: Checkpoint, directory: Path) -> EncoderSpec:
    model = ModelSpec(checkpoint, (6, 9, 12), (16, 12), directory / f"{name}-updates.npz")
    return EncoderSpec(name, (model,), directory / f"{name}-projections.npz")


_DEFAULT = make_fine_tuned_spec("mpnet", MPNET, DATA_DIRECTORY)
_FAST = make_fine_tuned_spec("minilm", MINILM, DATA_DIRECTORY)
_FROZEN_DEFAULT = EncoderSpec(
    "frozen-bert-mpnet", (ModelSpec(BERT, (7, 10)), ModelSpec(MPNET, (6, 12)))
)
_FROZEN_FAST = EncoderSpec("frozen-minilm", (ModelSpec(MINILM, (6, 12)),))


def get_encoder_spec(fast: bool) -> EncoderSpec:
    return _FAST if fast else _DEFAULT


def get_frozen_encoder_spec(fast: bool) -> EncoderSpec:
    """Return the encoder of a model of format version 1, which does not record one."""
    return _FROZEN_FAST if fast else _FROZEN_DEFAULT


def check_encoder_identity(recorded_identity: str, fast: bool) -> None:
    """Raise StoreError unless a model was trained with the installed encoder."""
    identity = get_encoder_spec(fast).identity
    if recorded_identity != identity:
        raise StoreError(
            f"The model was trained with the encoder {recorded_identity}, but this kinsense has "
            f"{identity}. Use the kinsense that trained it, or train it again."
        )
