"""Corpus counts of the taxonomy's nodes, from which information content is computed."""

import re
from pathlib import Path

import numpy as np

from kinsense.allwords.similarity.compiled import CachedTables
from kinsense.allwords.similarity.ragged import Floats
from kinsense.allwords.similarity.taxonomy import Taxonomy
from kinsense.core.errors import InputError
from kinsense.core.io.reading import read_lines
from kinsense.core.io.writing import compute_file_digest
from kinsense.core.resources import get_nltk_corpus
from kinsense.lexicon.wordnet import WordNet

_COUNT_LINE = re.compile(r"(\d+)([nv])\s+(\d+\.?\d*(?:e[-+]?\d+)?)(?:\s+root)?", re.IGNORECASE)


def find_counts_file(name: str) -> Path:
    """Resolve the path of a counts file, or the name of one of NLTK's, such as `brown`."""
    if Path(name).is_file():
        return Path(name).resolve()
    files = {
        file.stem.removeprefix("ic-"): file for file in get_nltk_corpus("wordnet_ic").glob("*.dat")
    }
    short_name = name.lower().removeprefix("ic-").removesuffix(".dat")
    if short_name not in files:
        raise InputError(
            f"No information content file {name!r}. Set ic to a path, or to one of: "
            f"{', '.join(sorted(files))}."
        )
    return files[short_name]


def load_node_counts(wordnet: WordNet, taxonomy: Taxonomy, path: Path | None) -> Floats:
    """Return each node's count. A virtual root has the total of its part of speech.

    If `path` is None, WordNet 3.0 uses NLTK's SemCor counts, and other versions their own counts.
    """
    file = path or (find_counts_file("semcor") if wordnet.version == "3.0" else None)

    def build_tables() -> dict[str, Floats]:
        return {
            "counts": _read_counts(wordnet, file) if file else _propagate_counts(wordnet, taxonomy)
        }

    key = wordnet.fingerprint, file and compute_file_digest(file)
    return CachedTables("information-content", key, build_tables).load_array("counts")


def _read_counts(wordnet: WordNet, path: Path) -> Floats:
    locations = zip(wordnet.synset_pos.tolist(), wordnet.synset_offset.tolist(), strict=True)
    synsets = {location: synset for synset, location in enumerate(locations)}
    counts = np.zeros(len(synsets) + 2)
    for line_number, line in enumerate(map(str.strip, read_lines(path)), 1):
        if not line or line.lower().startswith("wnver::"):
            continue
        if not (match := _COUNT_LINE.fullmatch(line)):
            raise InputError(
                f"{path}, line {line_number}: expected an offset and a count, "
                "such as `1930n 69661`."
            )
        pos = "nv".index(match[2].lower())
        if (pos, int(match[1])) not in synsets:
            raise InputError(
                f"{path}, line {line_number}: WordNet {wordnet.version} has no synset "
                f"{match[1]}{match[2]}. Use a file that was made for this version."
            )
        counts[synsets[pos, int(match[1])]] = float(match[3])
        if line.lower().endswith("root"):
            counts[len(synsets) + pos] += float(match[3])
    if not counts[len(synsets) :].any():
        raise InputError(
            f"{path} has no counts marked ROOT. Set ic to an information content file."
        )
    return counts


def _propagate_counts(wordnet: WordNet, taxonomy: Taxonomy) -> Floats:
    node_count = len(taxonomy.depths)
    descendants, ancestors = np.divmod(
        np.unique(taxonomy.chains.row_indices * node_count + taxonomy.chains.values), node_count
    )
    return np.bincount(ancestors, wordnet.synset_tag_counts[descendants], node_count).astype(
        np.float64
    )
