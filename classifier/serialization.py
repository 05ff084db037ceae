"""The model file format: a zip of `model.json` and one NumPy archive per entry, with no code."""

import io
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from importlib import import_module
from typing import Any

import numpy as np
import orjson

from kinsense.core.errors import KinsenseError, StoreError
from kinsense.core.io.artifacts import MODEL
from kinsense.core.io.checksums import make_checksum_placeholder
from kinsense.core.io.headers import check_wordnet, make_header, parse_header
from kinsense.core.io.reading import StrPath
from kinsense.core.io.writing import InputPaths, write_atomically
from kinsense.formats.dataset_header import decode_entry
from kinsense.lexicon.senses import Entry
from kinsense.lexicon.wordnet import WordNet

from .prediction import Estimator

# Version 2 adds the estimators' `encoder` parameter and the WordNet fingerprint. The parameters
# of version 1 are passed on unchanged.
FORMAT_VERSION = 2
MAX_MEMBER_BYTES = 2**31

_HEADER_FILENAME = "model.json"
# The allowlist of estimator classes. Each module is imported on first use.
_ESTIMATOR_MODULES = {
    "FirstSense": "baselines",
    "RandomSense": "baselines",
    "ThesisClassifier": "thesis",
    "SenseClassifier": "sense_classifier",
    "ContextualClassifier": "contextual",
}
# Supplied when a model is loaded, so they are not stored as estimator parameters.
_RUNTIME_PARAMETERS = ("entry", "wordnet")
_CORRUPTION_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError)


def write_model(
    path: StrPath,
    estimators: Mapping[Entry, Estimator],
    metadata: Mapping[str, object],
    inputs: InputPaths = (),
    overwrite: bool = False,
) -> None:
    words = []
    with (
        write_atomically(path, MODEL, inputs=inputs, overwrite=overwrite) as temporary_path,
        zipfile.ZipFile(temporary_path, "w") as archive,
    ):
        archive.comment = make_checksum_placeholder(MODEL).encode()
        for index, (entry, estimator) in enumerate(estimators.items()):
            parameters = {
                name: value
                for name, value in estimator.get_params().items()
                if name not in _RUNTIME_PARAMETERS
            }
            class_name = type(estimator).__name__
            words.append(
                {"entry": asdict(entry), "estimator": class_name, "parameters": parameters}
            )
            arrays = io.BytesIO()
            np.savez_compressed(arrays, allow_pickle=False, **estimator.to_arrays())
            # A bare ZipInfo has a constant timestamp, which keeps the file deterministic.
            archive.writestr(zipfile.ZipInfo(f"{index}.npz"), arrays.getvalue())
        header = make_header("model", FORMAT_VERSION, **metadata, words=words)
        archive.writestr(zipfile.ZipInfo(_HEADER_FILENAME), orjson.dumps(header, default=str))


class LazyEstimators(Mapping[Entry, Estimator]):
    """The estimators of a validated model file, each deserialized on first access."""

    def __init__(self, path: StrPath, wordnet: WordNet) -> None:
        self._path = path
        self._wordnet = wordnet
        self._estimators: dict[Entry, Estimator] = {}
        with _translate_read_errors(path), zipfile.ZipFile(path) as archive:
            _check_member_sizes(archive, path)
            self.header = parse_header(
                archive.read(_HEADER_FILENAME), path, "model", FORMAT_VERSION
            )
            check_wordnet(self.header, path, wordnet)
            self._serialized = {
                decode_entry(record["entry"]): (record, archive.read(f"{index}.npz"))
                for index, record in enumerate(self.header.pop("words"))
            }

    def __iter__(self) -> Iterator[Entry]:
        return iter(self._serialized)

    def __len__(self) -> int:
        return len(self._serialized)

    def __getitem__(self, entry: Entry) -> Estimator:
        if entry not in self._estimators:
            record, npz_bytes = self._serialized[entry]
            with _translate_read_errors(self._path):
                self._estimators[entry] = self._deserialize(entry, record, npz_bytes)
        return self._estimators[entry]

    def _deserialize(self, entry: Entry, record: Mapping[str, Any], npz_bytes: bytes) -> Estimator:
        class_name = record["estimator"]
        estimator_class = getattr(
            import_module(f".estimators.{_ESTIMATOR_MODULES[class_name]}", __package__), class_name
        )
        runtime_parameters = (
            {"wordnet": self._wordnet} if class_name == "ContextualClassifier" else {}
        )
        with np.load(io.BytesIO(npz_bytes), allow_pickle=False) as arrays:
            _check_member_sizes(arrays.zip, self._path)
            estimator: Estimator = estimator_class(
                entry, **record["parameters"], **runtime_parameters
            ).load_arrays(dict(arrays))
        return estimator


def _check_member_sizes(archive: zipfile.ZipFile, path: StrPath) -> None:
    if any(member.file_size > MAX_MEMBER_BYTES for member in archive.infolist()):
        raise StoreError(
            f"{path} has an archive member above the {MAX_MEMBER_BYTES >> 30} GiB limit. "
            "Train the model on fewer rows."
        )


@contextmanager
def _translate_read_errors(path: StrPath) -> Iterator[None]:
    try:
        yield
    except KinsenseError:
        raise
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError) as error:
        raise StoreError(
            f"{path}: {error.strerror}. Pass a model file written by `kinsense train`."
        ) from error
    except (*_CORRUPTION_ERRORS, OSError, RuntimeError) as error:
        raise StoreError(
            f"{path} is damaged, or is not a kinsense model. Create one with `kinsense train`."
        ) from error
