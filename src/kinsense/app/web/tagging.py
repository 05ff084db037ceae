"""The web API for all-words disambiguation."""

import re
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Response
from pydantic import AfterValidator, Field

from kinsense.allwords import SCHEMES, TaggedSentence, Tagger, perl_token
from kinsense.allwords.stop_words import StopList
from kinsense.app.web.jobs import JOB_SUBMISSION_RESPONSES, JobQueueDependency, WaitSeconds
from kinsense.app.web.workspace import (
    RequestModel,
    Seed,
    ShortString,
    Workspace,
    WorkspaceDependency,
)
from kinsense.core.methods import CONTEXTUAL, list_methods
from kinsense.indexer import CorpusIndex
from kinsense.lexicon import Inventory
from kinsense.lexicon.wordnet import to_lemma

MAX_TEXT_LENGTH = 50_000

router = APIRouter(prefix="/api", tags=["Tagging"])


def _validate_stop_word(word: str) -> str:
    # Patterns are not supported, because one could cause catastrophic backtracking.
    if re.fullmatch("/.+/i?", word.strip()):
        raise ValueError("must be plain words, as /patterns/ need `kinsense tag --stoplist FILE`")
    return word


StopWord = Annotated[str, Field(max_length=200), AfterValidator(_validate_stop_word)]
InformationContentName = Literal[
    "semcor", "semcor-add1", "semcorraw", "semcorraw-add1", "brown", "brown-add1",
    "bnc", "bnc-add1", "treebank", "treebank-add1", "shaks", "shaks-add1",
]  # fmt: skip


class TagOptions(RequestModel):
    """The options of `kinsense tag`, with its defaults, except those that name files."""

    method: ShortString = Field(CONTEXTUAL, description=f"One of {', '.join(list_methods('tag'))}.")
    format: Literal["raw", "tagged", "wntagged"] = "raw"
    stoplist: Literal["english"] | None = None
    stop_words: tuple[StopWord, ...] = Field(
        (), description="Skipped as well as those of `stoplist`."
    )
    compoundify: bool = True
    context_score: float = 0
    min_confidence: float = Field(0, ge=0, le=1, description="Not for SenseRelate.")
    usemono: bool = False
    backoff: bool = False
    scheme: ShortString = Field("normal", description=f"One of {', '.join(SCHEMES)}.")
    window: int = Field(3, ge=2, le=50)
    pair_score: float = 0
    forcepos: bool = False
    measure_for: dict[ShortString, ShortString] = Field({}, description='Such as {"n": "jcn"}.')
    ic: InformationContentName | None = None
    gloss_stoplist: Literal["english"] | None = None
    trace: bool = False
    seed: Seed = 0
    fast: bool | None = Field(None, description="Defaults to the server's --fast option.")


class TagRequest(TagOptions):
    text: str = Field(max_length=MAX_TEXT_LENGTH)


@dataclass(frozen=True)
class TaggedText:
    """Spans count Unicode code points. `perl` has each sentence as `word#pos#n` tokens."""

    sentences: list[TaggedSentence]
    perl: list[str]


@router.post("/tag", response_model=TaggedText, responses=JOB_SUBMISSION_RESPONSES)
async def tag_text(
    request: TagRequest,
    workspace: WorkspaceDependency,
    jobs: JobQueueDependency,
    wait: WaitSeconds = None,
) -> Response:
    """Disambiguate all the words of a text. `trace` adds the score of every candidate sense."""
    return await jobs.submit(partial(_run_tagging, request, workspace), wait)


def _run_tagging(request: TagRequest, workspace: Workspace) -> TaggedText:
    fast = workspace.fast if request.fast is None else request.fast
    options_json = request.model_copy(update={"fast": fast}).model_dump_json(exclude={"text"})
    tagger = _get_tagger(
        options_json, workspace.get_inventory(), workspace.find_index(), workspace.config
    )
    sentences = tagger(request.text)
    perl_lines = [" ".join(map(perl_token, sentence.tokens)) for sentence in sentences]
    return TaggedText(sentences, perl_lines)


@lru_cache(4)
def _get_tagger(
    options_json: str, inventory: Inventory, index: CorpusIndex | None, config: Path | None
) -> Tagger:
    """Build a tagger. The options are passed as JSON, which is hashable for the cache."""
    settings = TagOptions.model_validate_json(options_json).model_dump()
    stop_lists = [settings["stoplist"]] if settings["stoplist"] else []
    if stop_words := settings.pop("stop_words"):
        stop_lists.append(StopList(frozenset(map(to_lemma, stop_words))))
    settings["stoplist"] = stop_lists or None
    return Tagger(**settings, senses=inventory, index=index, config=config)
