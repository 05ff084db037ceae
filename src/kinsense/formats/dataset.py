"""The in-memory dataset, and its train/test split."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from kinsense.core.io.reading import StrPath
from kinsense.formats.dataset_header import flatten_metadata
from kinsense.formats.dataset_writer import ROW_FIELDS, get_row_values, write_rows
from kinsense.formats.rows import Row
from kinsense.formats.splitting import Splitter
from kinsense.lexicon.senses import Entry
from kinsense.lexicon.wordnet import WordNet
from kinsense.text.types import Occurrence

if TYPE_CHECKING:
    import pandas as pd


@dataclass
class Dataset:
    """Labeled rows with their provenance.

    Attributes:
        rows: The rows.
        header: Provenance, from `dataset_header`.
        entries: The labeled words. A file stores only custom and corrected entries.
        source: Name of the dataset in messages.
    """

    rows: list[Row] = field(repr=False)
    header: dict[str, Any] = field(default_factory=dict)
    entries: tuple[Entry, ...] = field(default=(), repr=False)
    source: str = field(default="The dataset", compare=False, repr=False)

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows)

    @property
    def occurrences(self) -> list[Occurrence]:
        """Each row's `(text, start, end)`: the `X` of an estimator."""
        return [row.occurrence for row in self.rows]

    @property
    def senses(self) -> list[str]:
        """Each row's sense: the `y` of an estimator."""
        return [row.sense for row in self.rows]

    def to_frame(self) -> "pd.DataFrame":
        """Return the rows as a pandas frame, with a column for each field of `Row`.

        Each metadata field is a column of its own, such as `metadata.date`.
        """
        import pandas as pd

        frame = pd.DataFrame(map(get_row_values, self.rows), columns=ROW_FIELDS)
        if any(row.metadata for row in self.rows):
            frame = frame.join(pd.DataFrame([flatten_metadata(row.metadata) for row in self.rows]))
        return frame.astype({"offset": "Int64", "confidence": "float64"})

    def split(self, test_share: float = 0.2, seed: int = 0) -> tuple["Dataset", "Dataset"]:
        """Split the rows by document, as `is_held_out` assigns them.

        Every sense keeps training rows: if all of its documents are held out, one is used for
        training. Oversampling is undone first, and then repeated on the training set alone.

        Args:
            test_share: Expected fraction of documents in the test set, in (0, 1).
            seed: Seed of the assignment.

        Returns:
            The training set and the test set, which share no document.

        Raises:
            InputError: `test_share` is out of range.
        """
        balance = self.header.get("settings", {}).get("balance")
        train, test = Splitter(self.rows, test_share, seed, balance).split_rows(self.rows)
        return replace(self, rows=train), replace(self, rows=test)

    def save(
        self, path: StrPath, *, wordnet: WordNet | None = None, overwrite: bool = False
    ) -> None:
        """Write the dataset with `write_rows`.

        Args:
            path: Output file. Its suffix selects the format.
            wordnet: Lemmatizes the context in a `.data.xml` export. By default `load_wordnet()`.
            overwrite: Allow replacing an edited dataset or a file that kinsense did not write, and
                replacing a dataset with an empty one.

        Raises:
            OutputError: The file cannot be written, or must not be replaced.
        """
        write_rows(path, self.rows, self.header, self.entries, wordnet=wordnet, overwrite=overwrite)
