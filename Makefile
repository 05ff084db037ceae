PYTHON ?= python3
BIN = .venv/bin
PIP_INSTALL = $(BIN)/pip install --quiet --no-compile --constraint constraints.txt
# pip would compile on one core. A few packages hold files that are not meant to compile.
COMPILE = $(BIN)/python -m compileall -qq -j 0 -x '/tests/' .venv/lib src indexer labeler classifier eval || true
# GPU=1 adds PyTorch to the runtime installation, and GPU=0 omits it.
GPU ?= $(shell { nvidia-smi -L | grep -q '^GPU' || [ "$$(uname -sm)" = 'Darwin arm64' ]; } 2>/dev/null && echo 1)

.PHONY: install install-runtime demo test lint benchmark

install: .venv/installed

install-runtime: .venv/installed-runtime $(if $(filter 1,$(GPU)),.venv/installed-gpu)

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(PIP_INSTALL) --editable '.[dev]'
	@$(COMPILE)
	touch .venv/installed-runtime .venv/installed-gpu $@

# Only pyserini's Lucene bridge is used, which needs none of its large requirements.
.venv/installed-runtime: pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(PIP_INSTALL) --no-warn-conflicts --requirement requirements.txt
	$(PIP_INSTALL) --no-deps --editable . 'pyserini>=1.6,<3'
	@$(COMPILE)
	touch $@

.venv/installed-gpu: .venv/installed-runtime constraints.txt
	$(PIP_INSTALL) --no-warn-conflicts 'torch>=2.9' 'transformers>=5'
	@$(COMPILE)
	touch $@

demo: install-runtime
	$(BIN)/kinsense demo

test: install
	$(BIN)/kinsense setup
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy

benchmark: install
	$(BIN)/python -m benchmarks
