PYTHON ?= python3
BIN := .venv/bin
PYTEST := PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/pytest
INSTALL := $(BIN)/uv pip install --python $(BIN)/python

.PHONY: install demo lint check test benchmark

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

# The quick part of `test`: no broker, no download, no training, and one browser.
check: lint
	$(PYTEST) --ignore tests/kafka --ignore tests/training -m "not broker and not download and not training" \
		-k "not firefox" --numprocesses auto --maxprocesses 4 --dist loadfile

test: lint
	$(PYTEST)

benchmark: install
	$(INSTALL) --group benchmark
	$(BIN)/python -m benchmarks.speed --data $(DATA)
