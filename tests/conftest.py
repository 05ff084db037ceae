import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from typer.testing import CliRunner

from kinsense.app.cli.main import app
from kinsense.lexicon import load_wordnet

# A shell's background job ignores SIGINT, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

pytest_plugins = ["corpus_fixtures"]

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=60,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],  # A first run builds the Unicode tables.
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """Directory of external corpora and reference values, which the repository excludes."""
    directory = Path(__file__).resolve().parents[2] / "shared"
    if not (directory / "reference").is_dir():
        pytest.skip("requires the directory ../shared/reference")
    return directory


@pytest.fixture(scope="session")
def wordnet():
    return load_wordnet()


@pytest.fixture(scope="session")
def kinsense():
    """Run the installed command in a subprocess; assert its exit status and no traceback."""

    def run_command(*arguments, stdin="", status=0, env=None, cwd=None):
        result = subprocess.run(
            [Path(sys.executable).with_name("kinsense"), *map(str, arguments)],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            env={**os.environ, **(env or {})},
            cwd=cwd,
        )
        assert "Traceback" not in result.stderr, result.stderr
        assert result.returncode == status, result.stderr
        return result

    return run_command


@pytest.fixture(scope="session")
def invoke():
    """Run a command in-process, avoiding interpreter start-up, and return its stdout."""

    def run_command(*arguments, stdin=""):
        result = CliRunner().invoke(app, list(map(str, arguments)), stdin, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    return run_command
