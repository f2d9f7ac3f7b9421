# Everything is installed inside the checkout: Python packages in .venv, Quarto in .quarto-env.

PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
PYTEST := -m pytest -n auto --dist loadgroup -ra
QUICK := not render and not slow
CONDA := $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool))))

# The tests already run a process on each core.
test test-slow test-floors: export OPENBLAS_NUM_THREADS = 1

.PHONY: example test test-slow test-floors lint bench reference install quarto

example: install
	$(BIN)/glmreport install .
	$(BIN)/glmreport render example_manuscript

test: install lint
	$(BIN)/python $(PYTEST) -m "$(QUICK)"

test-slow: install
	$(BIN)/python $(PYTEST) -m "not ($(QUICK))"

# The oldest release of each dependency that pyproject.toml allows.
test-floors: install
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv-floors
	$(BIN)/uv pip install --quiet --python .venv-floors --resolution lowest-direct --editable '.[app]'
	$(BIN)/uv pip install --quiet --python .venv-floors --editable '.[test]'
	.venv-floors/bin/python $(PYTEST) -m "$(QUICK) or smoke" \
		tests/app tests/data tests/api tests/estimators/wrapped tests/estimators/mixed/test_one_factor.py \
		tests/displays tests/manuscript tests/test_every_family.py

lint: .venv/installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: install
	$(BIN)/python -m benchmarks

reference: .venv/installed
	$(BIN)/python docs/make_reference.py

install: .venv/installed quarto

.venv/installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("glmreport needs Python 3.11 or later. Name one, as in: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(PIP) --editable '.[dev]'
	touch $@

# conda-forge comes before quarto-cli, which downloads from GitHub while it installs.
ifneq ($(CONDA),)
GET_QUARTO := "$(CONDA)" create --yes --quiet --prefix "$(CURDIR)/.quarto-env" --override-channels --channel conda-forge 'quarto>=1.9'
else
GET_QUARTO := $(PIP) --editable '.[quarto]'
endif

quarto: .venv/installed
	$(BIN)/python -c 'from glmreport.manuscript.quarto import find_quarto; find_quarto()' 2>/dev/null || $(GET_QUARTO)
