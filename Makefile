PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bench pictures

demo: .venv/core
	mkdir -p build
	$(BIN)/python examples/export_digits.py build
	$(BIN)/novikoff train build/digits-train.csv -o build/digits.nvk
	$(BIN)/novikoff evaluate build/digits.nvk build/digits-test.csv

test: .venv/dev
	$(BIN)/pytest -n auto

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/bench
	$(BIN)/python -m benchmarks --write

pictures: .venv/dev
	$(BIN)/python docs/pictures/draw.py

# Each of these files records that one set of packages is installed.
.venv/core: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/dev .venv/bench: .venv/%: .venv/core
	$(BIN)/pip install --quiet --editable ".[$*]"
	touch $@
