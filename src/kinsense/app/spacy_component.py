"""`nlp.add_pipe("kinsense")`. Every `spacy.load` imports this module, so its imports are lazy."""

import os
import pickle
import sys
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from itertools import islice, tee
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc, Span, Token

if TYPE_CHECKING:
    from kinsense.allwords import Tagger
    from kinsense.classifier import Model
    from kinsense.core.parallel import ProcessPool

SPANS_KEY = "kinsense"
_EXTENSIONS = ("sense", "gloss", "sense_score")
_MODEL_FILE_NAME = "model.kinsense"

_has_inherited_jvm = False


def _detect_inherited_jvm() -> None:
    global _has_inherited_jvm
    _has_inherited_jvm = getattr(sys.modules.get("jnius_config"), "vm_running", False)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_detect_inherited_jvm)


class _SenseSpan(NamedTuple):
    start: int
    end: int
    sense: str
    gloss: str | None
    score: float | None


class SenseComponent:
    """Sets `token._.sense`, `._.gloss` and `._.sense_score`, and `doc.spans["kinsense"]`.

    It runs kinsense's own POS tagger on the document's text, so it works in a blank pipeline.

    Args:
        model: The path or the content of a model file. None tags all words.
        min_confidence: Tokens with a lower score get no sense.
        options: Keyword arguments of `Tagger`.
    """

    def __init__(
        self, model: str | bytes | None, min_confidence: float, options: dict[str, Any]
    ) -> None:
        self._model_source = model
        self._min_confidence = min_confidence
        self._options = options
        for name in _EXTENSIONS:
            if not Token.has_extension(name):
                Token.set_extension(name, default=None)

    def __reduce__(self) -> tuple[object, ...]:
        return SenseComponent, (self._model_source, self._min_confidence, self._options)

    # Both load on first use, so that `from_disk` or `from_bytes` can first replace the source.
    # spaCy reads an attribute named `model` as soon as the component is added.
    @cached_property
    def _model(self) -> "Model | None":
        from kinsense.classifier import load_model

        if isinstance(self._model_source, bytes):
            with TemporaryDirectory() as directory:
                (path := Path(directory, _MODEL_FILE_NAME)).write_bytes(self._model_source)
                return load_model(path)
        return load_model(self._model_source) if self._model_source else None

    @cached_property
    def tagger(self) -> "Tagger":
        from kinsense.allwords import Tagger

        return Tagger(**self._options)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 256) -> Iterator[Doc]:
        docs, lookahead_docs = tee(docs)
        texts = (doc.text for doc in lookahead_docs)
        if _has_inherited_jvm and self._options.get("index"):
            results = self._disambiguate_in_subprocess(texts, batch_size)
        else:
            results = self._disambiguate(texts, batch_size)
        for doc, sense_spans in zip(docs, results, strict=True):
            _annotate_doc(doc, sense_spans)
            yield doc

    def _disambiguate(self, texts: Iterator[str], batch_size: int) -> Iterator[list[_SenseSpan]]:
        if self._model:
            for predictions in self._model.pipe(texts, self._min_confidence, batch_size):
                yield [
                    _SenseSpan(item.start, item.end, item.sense, item.gloss, item.probability)
                    for item in predictions
                    if item.sense is not None
                ]
            return
        for sentences in self.tagger.pipe(texts):
            yield [
                _SenseSpan(token.start, token.end, token.sense, token.gloss, token.score)
                for sentence in sentences
                for token in sentence.tokens
                if token.sense is not None and (token.score or 0) >= self._min_confidence
            ]

    def _disambiguate_in_subprocess(
        self, texts: Iterator[str], batch_size: int
    ) -> Iterator[list[_SenseSpan]]:
        """Delegate to a spawned process: spaCy's `n_process` forks, and a forked JVM deadlocks."""
        pool, component = _get_process_pool(os.getpid()), pickle.dumps(self)
        while batch := list(islice(texts, batch_size)):
            yield from pool.get_result(pool.submit(_disambiguate_batch, (component, batch)))

    def to_disk(self, path: Path, exclude: Iterable[str] = ()) -> None:
        """Copy the model into a saved pipeline, so that the pipeline can be moved."""
        if self._model:
            self._model.save(Path(path, _MODEL_FILE_NAME))

    def from_disk(self, path: Path, exclude: Iterable[str] = ()) -> "SenseComponent":
        """Use the model that `to_disk` wrote to `path`."""
        model_path = Path(path, _MODEL_FILE_NAME).absolute()
        if self._model_source or model_path.exists():
            self._set_model_source(str(model_path))
        return self

    def to_bytes(self, exclude: Iterable[str] = ()) -> bytes:
        """Return the content of the model file, or no bytes if the component tags all words."""
        if not self._model:
            return b""
        with TemporaryDirectory() as directory:
            self.to_disk(Path(directory))
            return Path(directory, _MODEL_FILE_NAME).read_bytes()

    def from_bytes(self, data: bytes, exclude: Iterable[str] = ()) -> "SenseComponent":
        """Use the model that `to_bytes` returned."""
        if data:
            self._set_model_source(data)
        return self

    def _set_model_source(self, source: str | bytes) -> None:
        self._model_source = source
        self.__dict__.pop("_model", None)


@cache
def _get_process_pool(_owner_pid: int) -> "ProcessPool":
    from multiprocessing.util import Finalize

    from kinsense.core.parallel import ProcessPool

    pool = ProcessPool(1)
    # A multiprocessing child skips atexit, and waits for its own children after its finalizers.
    Finalize(None, pool.close, exitpriority=100)
    return pool


_load_component = cache(pickle.loads)


def _disambiguate_batch(task: tuple[bytes, list[str]]) -> list[list[_SenseSpan]]:
    component, texts = task
    return list(_load_component(component)._disambiguate(iter(texts), len(texts)))


def _annotate_doc(doc: Doc, sense_spans: Iterable[_SenseSpan]) -> None:
    spans = []
    for start, end, sense, gloss, score in sense_spans:
        span: Span = doc.char_span(start, end, label=sense, alignment_mode="expand")
        spans.append(span)
        for token in span:
            token._.sense, token._.gloss, token._.sense_score = sense, gloss, score
    doc.spans[SPANS_KEY] = spans


@Language.factory(  # type: ignore[untyped-decorator]
    "kinsense",
    assigns=[*(f"token._.{name}" for name in _EXTENSIONS), "doc.spans"],
    default_config={
        "model": None,
        "method": None,
        "senses": None,
        "index": None,
        "fast": False,
        "min_confidence": 0.0,
        "options": {},
    },
)
def make_component(
    nlp: Language,
    name: str,
    model: str | None,
    method: str | None,
    senses: str | None,
    index: str | None,
    fast: bool,
    min_confidence: float,
    options: dict[str, Any],
) -> SenseComponent:
    """Create the `kinsense` pipeline component.

    Args:
        nlp: The pipeline, passed by spaCy.
        name: The component's name, passed by spaCy.
        model: The path of a trained model, whose words alone are tagged. None tags all words.
        method: The `Tagger`'s method.
        senses: The path of a senses file, for the `Tagger`.
        index: The index directory, for the `Tagger`.
        fast: Whether the `Tagger` uses the small encoder.
        min_confidence: Tokens with a lower score get no sense.
        options: Further keyword arguments of `Tagger`.

    Returns:
        The component. It loads its model or tagger on first use.

    Raises:
        InputError: `model` is combined with an option of `Tagger`.
    """
    named_options = {"method": method, "senses": senses, "index": index, "fast": fast}
    options = {**{key: value for key, value in named_options.items() if value}, **options}
    if model and options:
        from kinsense.core import InputError

        raise InputError(f"model {model!r} has its own settings. Omit {', '.join(options)}.")
    return SenseComponent(model, min_confidence, options)
