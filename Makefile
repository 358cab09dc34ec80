PYTHON ?= python3
BIN := .venv/bin

.PHONY: reports audit test lint mutants

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	$(BIN)/python -m compileall -q verify proofs
	touch $@

audit: .venv/installed
	$(BIN)/verify audit lemmas

reports: .venv/installed
	$(BIN)/python reports/regenerate.py

test: .venv/installed
	$(BIN)/pytest -q -n 2

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

mutants: .venv/installed
	$(BIN)/mutmut run --max-children 2
	$(BIN)/mutmut results
