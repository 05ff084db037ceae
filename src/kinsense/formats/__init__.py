"""Datasets, record files and sense-tagged corpora: their types, readers and writers."""

from kinsense.formats.card import DatasetCard, card_path
from kinsense.formats.corpora.keys import read_key
from kinsense.formats.corpora.raganato import read_raganato
from kinsense.formats.corpora.semcor import read_semcor
from kinsense.formats.corpora.senseval import read_lexical_sample
from kinsense.formats.corpora.types import AnnotatedDocument, Instance
from kinsense.formats.dataset import Dataset
from kinsense.formats.dataset_header import dataset_header
from kinsense.formats.dataset_reader import GIVEN, read_dataset
from kinsense.formats.dataset_writer import DATASET_SUFFIXES, check_dataset_output, write_rows
from kinsense.formats.rows import OWN, RELATIVE, Row
from kinsense.formats.splitting import is_held_out
from kinsense.text.types import Occurrence

__all__ = [
    "DATASET_SUFFIXES",
    "GIVEN",
    "OWN",
    "RELATIVE",
    "AnnotatedDocument",
    "Dataset",
    "DatasetCard",
    "Instance",
    "Occurrence",
    "Row",
    "card_path",
    "check_dataset_output",
    "dataset_header",
    "is_held_out",
    "read_dataset",
    "read_key",
    "read_lexical_sample",
    "read_raganato",
    "read_semcor",
    "write_rows",
]
