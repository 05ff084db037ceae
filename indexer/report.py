"""The result of `build_index`."""

from dataclasses import dataclass, field
from pathlib import Path

from kinsense.core.messages import format_truncated_list


@dataclass(frozen=True)
class IndexReport:
    """The contents of an index after `build_index`, and the work that the call did.

    Attributes:
        path: The index directory.
        fingerprint: Hash of the documents' ids and texts.
        documents: Number of documents in the index.
        text_bytes: Size of the stored documents.
        left_out: Number of skipped records for each reason.
        problems: File, location and cause of each unreadable record, up to 1,000.
        files: Number of source files.
        files_read: Number of source files that this call read.
        documents_added: Number of documents that this call added.
        documents_removed: Number of documents that this call removed.
        up_to_date: Whether the index needed no change.
        repaired: Whether this call repaired a missing or corrupt file of the index.
        artifacts: The kind of each skipped output of kinsense, such as a dataset, by path.
        missing_sources: Earlier sources that are no longer on disk. Their documents were kept.
        metadata_fields: Names of the documents' metadata fields, most frequent first.
    """

    path: Path
    fingerprint: str
    documents: int
    text_bytes: int
    left_out: dict[str, int]
    problems: list[str]
    files: int
    files_read: int = 0
    documents_added: int = 0
    documents_removed: int = 0
    up_to_date: bool = True
    repaired: bool = False
    artifacts: dict[str, str] = field(default_factory=dict)
    missing_sources: list[str] = field(default_factory=list)
    metadata_fields: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        counts = {"documents": self.documents}
        if self.documents_added != self.documents or self.documents_removed:
            counts |= {"added": self.documents_added, "removed": self.documents_removed}
        counts |= {f"left out: {reason}": count for reason, count in self.left_out.items()}
        state = "is up to date, with" if self.up_to_date else "holds"
        if self.repaired:
            state = "was damaged, and is repaired. It holds"
        files = "1 file" if self.files == 1 else f"{self.files:,} files"
        megabytes = self.text_bytes / 1e6
        size = f"{megabytes:,.1f} MB" if megabytes >= 1 else f"{1000 * megabytes:.1f} kB"
        title = f"{self.path} {state} {size} of text from {files}."
        lines = [title, *(f"{count:>12,}  {label}" for label, count in counts.items() if count)]
        if self.metadata_fields:
            lines.append(f"Metadata fields: {format_truncated_list(self.metadata_fields, 12)}.")
        if self.artifacts:
            lines.append(f"Skipped kinsense's own outputs: {describe_artifacts(self.artifacts)}.")
        if self.missing_sources:
            names = format_truncated_list(self.missing_sources)
            lines.append(f"Kept the documents of sources that are no longer on disk: {names}.")
        return "\n".join(lines)


def describe_artifacts(artifacts: dict[str, str]) -> str:
    """List the file names and kinds of the first few `artifacts`."""
    return format_truncated_list(
        [f"{Path(path).name} ({kind})" for path, kind in artifacts.items()]
    )
