"""What tests in several folders need, apart from data."""

import pytest


def sweep(cases, *quick):
    """Parameters of which only the `quick` ones, or else the first, are not marked slow."""
    cases = list(cases)
    quick = quick or cases[:1]
    assert all(case in cases for case in quick)
    return [
        pytest.param(
            *(case if isinstance(case, tuple) else [case]),
            marks=() if case in quick else pytest.mark.slow,
        )
        for case in cases
    ]


def rows(table):
    """A table's printed cells, without its title and notes."""
    lines = repr(table).splitlines()[1:]
    body = lines[: next((k for k, line in enumerate(lines) if line.startswith("Note.")), None)]
    return [[cell.strip() for cell in line.split("  ") if cell.strip()] for line in body]
