"""Downloads from a loopback server that fails, throttles or stalls."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import threading
import time
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import nltk.data
import pytest

from kinsense.core import ResourceError, resources
from kinsense.core.resources import conda
from kinsense.core.resources.nltk_data import NLTK_CORPORA

PACKAGE_PATH = "/linux-64/nltk_data-2022.05.27-0.tar.bz2"
REVISION = "1" * 40
GET_ENCODER = """
import sys
from kinsense.core import ResourceError, resources
for revision in sys.argv[1:]:
    try:
        print((resources.get_model_directory("a/b", revision) / "model.safetensors").read_text())
    except ResourceError as error:
        print(error)
"""


class FaultyHandler(BaseHTTPRequestHandler):
    """Serves `server.files`, after the faults that `server.faults` lists for a method and path."""

    def do_GET(self):
        faults = self.server.faults[self.command, self.path]
        fault = faults.pop(0) if faults else None
        body = self.server.files.get(self.path)
        status = fault if isinstance(fault, int) else 404 if body is None else 200
        body = body if status == 200 else b""
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", hashlib.sha256(body).hexdigest())
        self.send_header("X-Repo-Commit", REVISION)
        self.end_headers()
        if fault == "stall":
            self.server.stopped.wait()
        elif fault == "slow":
            for start in range(0, len(body), step := len(body) // 12):
                self.wfile.write(body[start : start + step])
                time.sleep(0.25)
        elif self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("KINSENSE_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("NLTK_DATA", raising=False)
    monkeypatch.setattr(nltk.data, "path", [])
    for name in NLTK_CORPORA:
        (directory := tmp_path / "lib/nltk_data/corpora" / name).mkdir(parents=True)
        (directory / "README").write_text(name)
    package = Path(shutil.make_archive(tmp_path / "package", "bztar", tmp_path, "lib")).read_bytes()
    record = {"name": "nltk_data", "version": "2022.05.27", "build": "0", "build_number": 0}
    packages = {Path(PACKAGE_PATH).name: {**record, "sha256": hashlib.sha256(package).hexdigest()}}
    with ThreadingHTTPServer(("127.0.0.1", 0), FaultyHandler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.faults, server.stopped = defaultdict(list), threading.Event()
        server.files = {
            "/linux-64/repodata.json": json.dumps({"packages": packages}).encode(),
            "/noarch/repodata.json": b'{"packages": {}}',
            PACKAGE_PATH: package,
        }
        monkeypatch.setattr(conda, "_CHANNELS", [server.url])
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server
        server.stopped.set()
        server.shutdown()


def test_conda_download_retries_503_and_429(server):
    server.faults["GET", "/linux-64/repodata.json"] = [503]
    server.faults["GET", PACKAGE_PATH] = [503, 429]
    assert (resources.get_nltk_corpus("wordnet") / "README").read_text() == "wordnet"
    assert not any(server.faults.values())
    server.files.clear()
    assert (resources.get_nltk_corpus("abc") / "README").read_text() == "abc"


@pytest.mark.parametrize("path", ["/linux-64/repodata.json", PACKAGE_PATH])
def test_stalled_conda_download_times_out(server, monkeypatch, path):
    monkeypatch.setattr(conda, "_STALL_TIMEOUT_SECONDS", 1)
    server.faults["GET", path] = ["stall"]
    with pytest.raises(ResourceError, match="no data received for 1 seconds"):
        resources.get_nltk_corpus("wordnet")


def test_slow_conda_download_completes(server, monkeypatch):
    monkeypatch.setattr(conda, "_STALL_TIMEOUT_SECONDS", 1)
    server.faults["GET", PACKAGE_PATH] = ["slow"]
    assert (resources.get_nltk_corpus("wordnet") / "README").read_text() == "wordnet"


def test_corrupt_download_leaves_no_directory(server, tmp_path):
    server.files[PACKAGE_PATH] = b"BZh9 truncated"
    with pytest.raises(ResourceError, match=r"Missing WordNet.*SHA-256 mismatch.*NLTK_DATA"):
        resources.get_nltk_corpus("wordnet")
    assert not any(path.is_dir() for path in (tmp_path / "home").iterdir())


def test_hub_download_retries_and_never_substitutes_another_revision(server, tmp_path):
    prefix = f"/a/b/resolve/{REVISION}/"
    for name in ("config.json", "tokenizer.json", "model.safetensors"):
        server.files[prefix + name] = f"pinned {name}".encode()
    server.faults["HEAD", prefix + "model.safetensors"] = [503]
    server.faults["GET", prefix + "model.safetensors"] = [503, 429]
    server.faults["GET", prefix + "config.json"] = ["stall"]
    env = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    env |= {"HF_ENDPOINT": server.url, "HF_HOME": str(tmp_path), "HF_HUB_DOWNLOAD_TIMEOUT": "1"}
    command = [sys.executable, "-c", GET_ENCODER, REVISION, "2" * 40]
    weights, error = subprocess.check_output(command, env=env, text=True, timeout=120).splitlines()
    assert weights == "pinned model.safetensors"
    assert error.startswith("Missing the encoder a/b at revision 2222222222")
    assert not any(server.faults.values())
