PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo test lint pytest test-lowest test-newest notebooks

install: .venv/with-train

demo: .venv/with-train
	$(BIN)/pandaspin train --minutes 3 --evaluate greedy heuristic ppo

test: lint pytest

lint: .venv/with-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

pytest: .venv/with-test
	$(BIN)/pytest -n 2 --dist loadfile

# A few minutes of tests that between them use every library of the base install, and no torch.
QUICK = tests/test_dependencies.py tests/env/engine/test_compiler.py tests/agents/test_checkpoints.py \
	tests/release/test_flags.py tests/experiments/test_storage.py tests/experiments/play/web/test_server.py
QUICK_TOOLS = httpx hypothesis pexpect pytest
# For example: make test-lowest EXTRAS=openspiel QUICK=tests/env/envs/test_openspiel.py
PACKAGE = .$(if $(EXTRAS),[$(EXTRAS)])

# With each library at exactly its lower bound in pyproject.toml. Those need Python 3.11 or 3.12.
test-lowest:
	$(PYTHON) -m venv --clear .venv-lowest
	grep -oE '"[][A-Za-z0-9_,-]+>=[0-9.]+"' pyproject.toml | sed -E 's/"|\[.*\]//g; s/>=/==/' \
		> .venv-lowest/bounds.txt
	.venv-lowest/bin/python -m pip install --quiet --no-compile \
		--constraint .venv-lowest/bounds.txt --editable "$(PACKAGE)" $(QUICK_TOOLS)
	.venv-lowest/bin/pytest $(QUICK)

# With the newest of each library. Name the newest Python that they have wheels for, as in
# make test-newest PYTHON=python3.14
test-newest:
	$(PYTHON) -m venv --clear .venv-newest
	.venv-newest/bin/python -m pip install --quiet --no-compile --only-binary :all: \
		--editable "$(PACKAGE)" $(QUICK_TOOLS)
	.venv-newest/bin/pytest $(QUICK)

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
