PYTHON ?= python$(shell cat .python-version)
TORCH ?= torch==2.16.0
BIN := .venv/bin
# PyTorch's idle threads would spin on the other worker's core.
PYTEST := OMP_WAIT_POLICY=passive $(BIN)/pytest --numprocesses 2

.PHONY: demo test test-all lint

demo: .venv/.installed
	$(BIN)/frustrating fit --mode daume -o .venv/demo.model
	$(BIN)/frustrating tag .venv/demo.model --domain communication --text "Call home, please"
	$(BIN)/frustrating tag .venv/demo.model --domain places --text "How long will it take to drive home?"
	$(BIN)/frustrating compare

test: .venv/.developing
	$(PYTEST)

test-all: .venv/.everything
	$(BIN)/python -c "import torch, transformers"
	FRUSTRATING_DOWNLOAD=1 $(PYTEST)

lint: .venv/.everything
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

.venv/.installed: setup.cfg
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/.developing: .venv/.installed
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

.venv/.everything: .venv/.developing
	$(BIN)/pip install --quiet '$(TORCH)' --editable '.[all]'
	touch $@
