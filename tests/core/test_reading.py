import bz2
import gzip
import io
import lzma
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinsense.core import InputError
from kinsense.core.io import reading
from kinsense.core.io.decoding import decode_blocks
from kinsense.core.io.reading import read_lines, read_text, split_lines

LINES = ["café one", "", "two"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_encodings_and_line_endings_are_normalized(tmp_path, encoding, line_end):
    path = tmp_path / "saved.txt"
    path.write_bytes(line_end.join(LINES).encode(encoding))
    assert list(read_lines(path)) == LINES
    assert read_text(path) == "\n".join(LINES)


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compressed_file_is_read_and_truncation_is_rejected(tmp_path, suffix, module):
    path = tmp_path / f"text.{suffix}"
    data = module.compress("\n".join(LINES).encode())
    path.write_bytes(data)
    assert list(read_lines(path)) == LINES
    path.write_bytes(data[:-9])
    with pytest.raises(InputError, match="truncated"):
        list(read_lines(path))


def decode(data, encoding="utf-8"):
    return "".join(decode_blocks(io.BytesIO(data), "input", encoding))


@pytest.mark.parametrize("text", ["NESTLÉ’S", "café", "wouldn’t", "£5", "JOSÉ’s café", "“CAFÉ”…"])
@pytest.mark.parametrize("stored_encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_utf8_and_windows_1252_are_distinguished(text, stored_encoding, encoding):
    text = f"The word is {text} here.\r\n"
    assert decode(text.encode(stored_encoding), encoding) == text


@pytest.mark.parametrize("word", ["∞", "OH−", "9\xa0MeV", "TNFα", "μm", "ERDOĞAN", "IRMÃ", "阿"])
def test_utf8_with_one_rare_character_stays_utf8(word):
    assert decode(f"It is {word} now.".encode()) == f"It is {word} now."


def test_encoding_is_selected_after_a_long_ascii_prefix():
    text = "plain\n" * 400_000 + "café"
    assert decode(text.encode("cp1252")) == text


@pytest.mark.parametrize("encoding", ["utf-16le", "koi8-r", "shift_jis", "iso2022_jp"])
def test_named_encoding_is_used(encoding):
    assert decode("a Москва b".encode(encoding), encoding) == "a Москва b"


def test_mixed_encodings_in_one_file_are_rejected():
    with pytest.raises(InputError, match=r"line 2: the text is not utf-8.*--encoding"):
        decode("café\n".encode() + "café\n".encode("cp1252"))
    with pytest.raises(InputError, match="line 400002: the text is utf-8 here and cp1252 above"):
        decode(b"caf\xe9\n" + b"plain\n" * 400_000 + "café".encode())


def test_damaged_gzip_is_reported_without_isal(tmp_path):
    path = tmp_path / "text.gz"
    path.write_bytes(gzip.compress(b"text")[:10] + b"\xff" * 30)
    with pytest.raises(InputError, match="damaged"):
        read_text(path)
    script = "import sys; sys.modules['isal'] = None; import kinsense.core.io.reading as r; "
    process = subprocess.run(
        [sys.executable, "-c", script + "r.read_text(sys.argv[1])", path], capture_output=True
    )
    assert b"InputError" in process.stderr.splitlines()[-1]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("café\ncaf".encode() + b"\xc3\n", "line 2: the text is not utf-8"),
        (b"one\ntwo\n\x81", "line 3: the text is not cp1252"),
        (b"\xef\xbb\xbfone\n\xe9 two", "line 2: the text is not utf-8"),
        ("no byte-order mark".encode("utf-16le"), "not a text file"),
    ],
)
def test_undecodable_bytes_raise_input_error(tmp_path, data, message):
    (tmp_path / "invalid.txt").write_bytes(data)
    with pytest.raises(InputError, match=f"{message}. Save it as UTF-8"):
        read_text(tmp_path / "invalid.txt")


def test_missing_file_error_includes_path(tmp_path):
    with pytest.raises(InputError, match=r"absent\.txt"):
        read_text(tmp_path / "absent.txt")


def test_line_over_length_limit_is_rejected(monkeypatch):
    monkeypatch.setattr(reading, "MAX_LINE_CHARACTERS", 10)
    with pytest.raises(InputError, match="line 2"):
        list(split_lines(iter(["ok\n123456", "789012"]), "input"))


@given(st.lists(st.text("aé€😀 ", min_size=1)), st.integers(1, 7))
def test_output_is_independent_of_block_size(lines, block_size):
    class ShortReadStream(io.BytesIO):
        def read1(self, _):
            return self.read(block_size)

    text = "\r\n".join(lines)
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        blocks = list(decode_blocks(ShortReadStream(text.encode(encoding)), "input"))
        assert list(split_lines(iter(blocks), "input")) == lines
        assert list(split_lines(iter(blocks), "input", keep_ends=True)) == text.splitlines(True)
