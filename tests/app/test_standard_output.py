import subprocess
import sys
from pathlib import Path

import pytest

resource = pytest.importorskip("resource")
MODEL = Path(__file__).parents[1] / "data/release-0.1.0/p3.model"
# A file size limit fails writes as a full disk does. Only standard output reaches it.
SCRIPT = """
import os, resource, sys
os.lseek(1, 2**40, os.SEEK_SET)
resource.setrlimit(resource.RLIMIT_FSIZE, (2**40, 2**40))
from kinsense.app.cli.main import main
main()
"""


@pytest.mark.parametrize(
    ("arguments", "line_count"),
    [(["predict", MODEL], 1), (["predict", MODEL], 200), (["tag", "--method=first-sense"], 1)],
    ids=["at exit", "while running", "tag"],
)
def test_full_standard_output_gives_one_error(tmp_path, arguments, line_count):
    with (tmp_path / "out").open("wb") as stream:
        result = subprocess.run(
            [sys.executable, "-c", SCRIPT, *arguments],
            input="The plant hired welders.\n" * line_count,
            stdout=stream,
            stderr=subprocess.PIPE,
            text=True,
        )
    assert result.returncode == 1
    [line] = result.stderr.splitlines()
    assert line.startswith("Error: Cannot write to standard output")
