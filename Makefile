PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo test lint pytest notebooks

install: .venv/with-train

demo: .venv/with-train
	$(BIN)/pandaspin train --algo maskable-ppo --players 2 --opponents greedy --minutes 3 --evaluate random greedy

test: lint pytest

lint: .venv/with-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

pytest: .venv/with-test
	$(BIN)/pytest -n 2 --dist loadfile

notebooks: .venv/with-train .venv/with-notebooks
	$(BIN)/jupyter lab notebooks

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "pandaspin needs Python 3.11 or later: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

# .venv/with-EXTRA marks that the extra is installed. Most of pip's time would go on compiling modules
# with one core. Like pip, this passes over those written for another Python.
.venv/with-%: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --no-compile --constraint constraints.txt --editable ".[$*]"
	@$(BIN)/python -W ignore -m compileall -qq -j0 .venv/lib || true
	@touch $@
