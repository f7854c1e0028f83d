ifeq ($(OS),Windows_NT)
PYTHON ?= python
BIN := .venv/Scripts
else
PYTHON ?= python3
BIN := .venv/bin
endif
RUN := "$(BIN)/python" -m

.PHONY: sheets test

sheets: .venv/has-derivekit
	$(RUN) derivekit build

test: .venv/has-test-tools
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	"$(BIN)/lint-imports" --no-cache
	$(RUN) pytest -n auto

.venv/pyvenv.cfg:
	$(PYTHON) -m venv .venv

.venv/has-derivekit: pyproject.toml | .venv/pyvenv.cfg
	$(RUN) pip install --quiet --editable .
	echo installed > $@

.venv/has-test-tools: pyproject.toml | .venv/pyvenv.cfg
	$(RUN) pip install --quiet --editable ".[test]"
	echo installed > $@
