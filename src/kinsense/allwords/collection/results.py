"""The results of tagging a collection, and their conversion to a data frame."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from kinsense.allwords.tokens import TaggedSentence, TaggedToken

if TYPE_CHECKING:
    import pandas as pd

TOKEN_COLUMNS = tuple(item.name for item in fields(TaggedToken) if item.name != "trace")
# The columns that are not strings, with type names that Arrow and pandas both accept.
TOKEN_COLUMN_TYPES = {
    **dict.fromkeys(("start", "end", "sentence_start", "number"), "int64"),
    "score": "float64",
    "fallback": "bool",
}


@dataclass(slots=True)
class TaggedDocument:
    """The results for one record of a collection.

    Attributes:
        id: The record's id, or its file name and line number if it has none.
        text: The record's text exactly as stored, which the tokens' spans index.
        fields: The fields that `keep` named, by output name. A missing one is None.
        sentences: The tagged sentences, in order.
    """

    id: str
    text: str
    fields: dict[str, Any]
    sentences: list[TaggedSentence]

    @property
    def tokens(self) -> list[TaggedToken]:
        """The tokens of all the sentences."""
        return [token for sentence in self.sentences for token in sentence.tokens]

    def to_frame(self) -> "pd.DataFrame":
        """Return a data frame with one row for each token, as `to_frame` does."""
        return to_frame([self])


@dataclass
class TaggingReport:
    """The counts of a run of `Tagger.write_collection`.

    Attributes:
        document_count: The documents tagged.
        token_count: Their tokens.
        tagged_count: The tokens that have a sense.
        resumed_token_count: The tokens that an interrupted run had already processed.
        skipped_counts: The records that were not tagged, by reason.
        paths: The files written.
    """

    document_count: int = 0
    token_count: int = 0
    tagged_count: int = 0
    resumed_token_count: int = 0
    skipped_counts: dict[str, int] = field(default_factory=dict)
    paths: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        summary = (
            f"Documents: {self.document_count:,}. Tokens: {self.token_count:,}, "
            f"of which {self.tagged_count:,} have a sense."
        )
        if self.skipped_counts:
            counts = (f"{count:,} ({reason})" for reason, count in self.skipped_counts.items())
            summary += f" Skipped: {', '.join(counts)}."
        return f"{summary} Wrote {' and '.join(self.paths)}." if self.paths else summary


_Result = TaggedDocument | TaggedSentence | Sequence[TaggedSentence]


def to_frame(results: Iterable[_Result]) -> "pd.DataFrame":
    """Convert a tagger's results to a data frame with one row for each token.

    Args:
        results: The output of calling a `Tagger`, or of its `stream`, `pipe` or `tag_collection`.

    Returns:
        A column for each attribute of `TaggedToken` except `trace`. Documents add `id` and their
        kept fields. For `pipe`, `id` is the document's index.
    """
    import pandas as pd

    get_values = attrgetter(*TOKEN_COLUMNS)
    rows, record_rows, token_counts = [], [], []
    for record, sentences in _iterate_records(results):
        token_rows = [get_values(token) for sentence in sentences for token in sentence.tokens]
        rows += token_rows
        record_rows.append(record)
        token_counts.append(len(token_rows))
    tokens = pd.DataFrame(rows, columns=TOKEN_COLUMNS)
    tokens["reason"] = tokens["reason"].map(str, na_action="ignore")
    tokens = tokens.astype({**TOKEN_COLUMN_TYPES, "number": "Int64"})
    records = pd.DataFrame(record_rows, dtype=object)
    for name in records:  # Unlike `convert_dtypes`, this keeps 64-bit integers exact beside nulls.
        records[name] = pd.array(records[name].to_numpy())
    records = records.loc[records.index.repeat(token_counts)].reset_index(drop=True)
    return pd.concat([records.iloc[:, :1], tokens, records.iloc[:, 1:]], axis=1)


def _iterate_records(
    results: Iterable[_Result],
) -> Iterator[tuple[Mapping[str, object], Sequence[TaggedSentence]]]:
    for index, result in enumerate(results):
        if isinstance(result, TaggedDocument):
            yield {"id": result.id, **result.fields}, result.sentences
        elif isinstance(result, TaggedSentence):
            yield {}, [result]
        else:
            yield {"id": index}, result
