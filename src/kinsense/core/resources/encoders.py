"""Encoder checkpoints from the Hugging Face hub, pinned by revision and verified by content."""

import hashlib
import time
from contextlib import suppress
from pathlib import Path

from kinsense.core.config import get_resource_directory
from kinsense.core.errors import ResourceError
from kinsense.core.io.headers import compute_fingerprint
from kinsense.core.progress import is_progress_enabled, log_download
from kinsense.core.resources.errors import translate_download_errors

_WEIGHTS_FILENAME = "model.safetensors"
_MODEL_FILES = ("config.json", "tokenizer.json", _WEIGHTS_FILENAME)
_RETRY_DELAYS_SECONDS = (1, 2, 4, 8)
_TIMESTAMP_RESOLUTION_SECONDS = 2


def get_model_directory(name: str, revision: str | None = None, sha256: str | None = None) -> Path:
    """Return the directory of an encoder, downloading it if necessary.

    Args:
        name: A local directory, or a Hugging Face model id.
        revision: The commit hash of a hub model. No other revision is substituted for it.
            None selects the main branch.
        sha256: The expected hex digest of `model.safetensors`.

    Raises:
        ResourceError: The download failed, or the weights do not match `sha256`.
    """
    is_local = all(Path(name, filename).is_file() for filename in _MODEL_FILES)
    directory = Path(name) if is_local else _get_snapshot(name, revision)
    if sha256 and (actual_digest := get_weights_digest(directory)) != sha256:
        weights_path = (directory / _WEIGHTS_FILENAME).resolve()
        hint = "Restore that file." if is_local else "Delete that file to download it again."
        raise ResourceError(
            f"The encoder {name} has unexpected weights: the SHA-256 of {weights_path} is "
            f"{actual_digest}; expected {sha256}. {hint}"
        )
    return directory


def get_weights_digest(model_directory: Path) -> str:
    """Return the hex SHA-256 of a model's weights. The file is read again only after it changes."""
    path = (model_directory / _WEIGHTS_FILENAME).resolve()
    try:
        status = path.stat()
        # Unlike mtime, ctime cannot be restored after a write.
        key = compute_fingerprint(
            status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
        )
        memo_path = get_resource_directory() / "digests" / compute_fingerprint(ascii(path))
        with suppress(OSError, ValueError):
            memo_key, digest, checksum = memo_path.read_text().split()
            if (memo_key, checksum) == (key, compute_fingerprint(digest)):
                return digest
        # A write in the same clock tick as the previous one would leave the timestamps unchanged.
        is_stable = time.time() - status.st_ctime > _TIMESTAMP_RESOLUTION_SECONDS
        with path.open("rb") as stream:
            digest = hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError as error:
        raise ResourceError(f"Cannot read {path}: {error.strerror}. Restore that file.") from error
    if is_stable:
        with suppress(OSError):  # KINSENSE_HOME may be read-only.
            memo_path.parent.mkdir(parents=True, exist_ok=True)
            memo_path.write_text(f"{key} {digest} {compute_fingerprint(digest)}")
    return digest


def _get_snapshot(name: str, revision: str | None) -> Path:
    from huggingface_hub import constants, try_to_load_from_cache

    description = f"the encoder {name}" + (f" at revision {revision[:10]}" if revision else "")
    hint = f"run the same command elsewhere and copy {constants.HF_HUB_CACHE} here"
    with translate_download_errors(description, "the Hugging Face hub", hint):
        paths = [try_to_load_from_cache(name, file, revision=revision) for file in _MODEL_FILES]
        if all(isinstance(path, str) for path in paths):
            return Path(str(paths[0])).parent
        return _download_snapshot(name, revision, description)


def _download_snapshot(name: str, revision: str | None, description: str) -> Path:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.utils.tqdm import disable_progress_bars, enable_progress_bars

    (enable_progress_bars if is_progress_enabled() else disable_progress_bars)()
    weights = hf_hub_download(name, _WEIGHTS_FILENAME, revision=revision, dry_run=True)
    log_download(description, weights.file_size or 0)
    return [_download_file(name, file, revision) for file in _MODEL_FILES][-1].parent


def _download_file(name: str, filename: str, revision: str | None) -> Path:
    """Call `hf_hub_download`, which retries a 429 and a timeout, but not a 5xx reply to a GET."""
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import HfHubHTTPError

    for delay in _RETRY_DELAYS_SECONDS:
        try:
            return Path(hf_hub_download(name, filename, revision=revision))
        except HfHubHTTPError as error:
            if error.response.status_code < 500:
                raise
            time.sleep(delay)
    return Path(hf_hub_download(name, filename, revision=revision))
