PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --python $(BIN)/python

.PHONY: install demo test lint benchmark

install: .venv/installed

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv

# Enough to score on a CPU: no torch.
.venv/installed-light: pyproject.toml | $(BIN)/uv
	$(INSTALL) --editable .
	touch $@

.venv/installed: pyproject.toml | $(BIN)/uv
	$(INSTALL) --editable '.[train]' --group dev
	touch $@ .venv/installed-light

demo: .venv/installed-light
	$(BIN)/earmuff demo

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test: lint
	PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/pytest

benchmark: install
	$(INSTALL) --group benchmark
	$(BIN)/python -m benchmarks.speed --data $(DATA)
