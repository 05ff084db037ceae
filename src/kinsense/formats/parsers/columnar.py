"""The parser of Parquet and Arrow files, and the file list of a saved Hugging Face dataset."""

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import BufferedReader, FileIO
from itertools import chain
from pathlib import Path
from typing import IO, Any

import orjson

from kinsense.core.errors import InputError
from kinsense.core.io.reading import StrPath, read_text
from kinsense.formats.parsers.types import ParsedRecord, normalize_column_name

COLUMNAR_FORMATS = ("parquet", "arrow")

_BATCH_SIZE = 256
_ARROW_FILE_MAGIC = b"ARROW1"


def parse_columnar(
    stream: IO[bytes], name: str, format: str, text_fields: Sequence[str] | None = None
) -> Iterator[ParsedRecord]:
    """Parse a Parquet file, or an Arrow stream or file, as records in file order.

    Args:
        stream: The binary input.
        name: File name for messages.
        format: One of `COLUMNAR_FORMATS`.
        text_fields: If given, columns with arrays or binary data, such as embeddings and images,
            are not decoded unless they contain one of these fields.

    Raises:
        InputError: The file is not in `format`, or is truncated or corrupt.
    """
    import pyarrow as pa

    read_batches = _read_parquet_batches if format == "parquet" else _read_arrow_batches
    try:
        with _open_seekable(stream) as file:
            batches = read_batches(file, text_fields)
            yield from enumerate(chain.from_iterable(batch.to_pylist() for batch in batches), 1)
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise InputError(
            f"{name}: not a valid {format.title()} file, or truncated ({error}). Get a fresh copy."
        ) from error


@contextmanager
def _open_seekable(stream: IO[bytes]) -> Iterator[IO[bytes]]:
    """Return a plain file as it is, and copy a pipe, an archive member or decompressed data."""
    if type(stream) is BufferedReader and type(stream.raw) is FileIO and stream.seekable():
        yield stream
        return
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(stream, copy)
        copy.seek(0)
        yield copy


def _read_parquet_batches(file: IO[bytes], text_fields: Sequence[str] | None) -> Iterator[Any]:
    import pyarrow.parquet as pq

    reader = pq.ParquetFile(file, buffer_size=2**20, page_checksum_verification=True)
    columns = _select_columns(reader.schema_arrow, text_fields)
    yield from reader.iter_batches(_BATCH_SIZE, columns=columns, use_threads=False)


def _read_arrow_batches(file: IO[bytes], text_fields: Sequence[str] | None) -> Iterator[Any]:
    from pyarrow import ipc

    is_file_format = file.read(len(_ARROW_FILE_MAGIC)) == _ARROW_FILE_MAGIC
    file.seek(0)
    reader = ipc.open_file(file) if is_file_format else ipc.open_stream(file)
    columns = _select_columns(reader.schema, text_fields)
    batches = map(reader.get_batch, range(reader.num_record_batches)) if is_file_format else reader
    for batch in batches:
        batch.validate(full=True)  # Arrow has no checksums, and corrupt offsets would crash.
        for start in range(0, batch.num_rows, _BATCH_SIZE):
            yield batch.select(columns).slice(start, _BATCH_SIZE)


def _select_columns(schema: Any, text_fields: Sequence[str] | None) -> list[str]:
    root_names = {normalize_column_name(name).partition(".")[0] for name in text_fields or ()}
    return [
        field.name
        for field in schema
        if text_fields is None
        or normalize_column_name(field.name) in root_names
        or _has_only_scalars(field.type)
    ]


def _has_only_scalars(data_type: Any) -> bool:
    from pyarrow import types

    if types.is_struct(data_type):
        return all(_has_only_scalars(field.type) for field in data_type)
    return not (types.is_nested(data_type) or "binary" in str(data_type))


def is_saved_dataset(path: StrPath) -> bool:
    """Return whether `path` is a directory written by Hugging Face's `save_to_disk`."""
    return Path(path, "dataset_dict.json").is_file() or (
        Path(path, "state.json").is_file() and Path(path, "dataset_info.json").is_file()
    )


def list_saved_dataset_files(directory: StrPath) -> list[Path]:
    """Return the Arrow files of one split of a saved Hugging Face dataset.

    Raises:
        InputError: `directory` has several splits, or its `state.json` is invalid.
    """
    state_path = Path(directory, "state.json")
    if not state_path.is_file():
        splits = sorted(path.parent for path in Path(directory).glob("*/state.json"))
        if len(splits) == 1:
            return list_saved_dataset_files(splits[0])
        raise InputError(
            f"{directory} has {len(splits)} splits. Pass one of them: "
            f"{', '.join(map(str, splits))}."
        )
    try:
        files = orjson.loads(read_text(state_path))["_data_files"]
        return [Path(directory, Path(file["filename"]).name) for file in files]
    except (orjson.JSONDecodeError, KeyError, TypeError):
        raise InputError(f"{state_path} lists no data files. Save the dataset again.") from None
