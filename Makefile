# Everything is installed inside the checkout: Python packages in .venv, Quarto in .quarto-env.

PYTHON ?= python3
BIN := .venv/bin
CONDA := $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool))))

.PHONY: example test lint bench install quarto

example: install
	$(BIN)/glmreport install .
	$(BIN)/glmreport render example_manuscript

test: lint
	$(BIN)/pytest -n auto --dist loadgroup -ra

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: install
	$(BIN)/python -m benchmarks

install: .venv/installed quarto

.venv/installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("glmreport needs Python 3.11 or later. Name one, as in: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@

# conda-forge comes before quarto-cli, which downloads from GitHub while it installs.
quarto: .venv/installed
ifeq ($(shell command -v quarto)$(wildcard .quarto-env/bin/quarto $(BIN)/quarto),)
ifneq ($(CONDA),)
	"$(CONDA)" create --yes --quiet --prefix "$(CURDIR)/.quarto-env" --override-channels --channel conda-forge 'quarto>=1.9'
else
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[quarto]'
endif
endif
