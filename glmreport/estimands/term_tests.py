"""Type II Wald tests of a model's terms, as in R's car::Anova."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from glmreport.design import Array
from glmreport.design.matrix import Factor
from glmreport.estimands.cache import per_model
from glmreport.estimands.expressions import factor_label
from glmreport.estimands.hypotheses import given
from glmreport.estimands.summary import method_of, summary_of
from glmreport.model import Model
from glmreport.results.term_tests import TermTest, TermTests, WholeTerm
from glmreport.results.tests import Test


@per_model
def whole_terms(model: Model) -> list[WholeTerm]:
    """Every term but the intercept, in the model's order."""
    found: dict[tuple[int, frozenset[str]], WholeTerm] = {}
    blocks = model.family.blocks(model.design.fitted_rows)
    for block, equation in zip(blocks, model.family.facts.equations, strict=True):
        for place, column in enumerate(model.design.parts[block.part], block.positions.start):
            codes = [factor.expression.code for factor in column.factors]
            if (key := (block.part, frozenset(codes))) not in found:
                label = " × ".join(_label(model, factor) for factor in column.factors)
                found[key] = WholeTerm(":".join(codes), label, (), equation, key[1])
            found[key] = replace(found[key], positions=(*found[key].positions, place))
    return [term for term in found.values() if term.factors]


def _label(model: Model, factor: Factor) -> str:
    label = factor_label(model, factor)
    if factor.levels is not None or factor.width == 1:
        return label
    return f"{label} ({'polynomial' if factor.expression.code.startswith('poly') else 'spline'})"


@per_model
def term_tests_of(model: Model) -> TermTests:
    rows = tests_of(model, whole_terms(model))
    return TermTests(summary_of(model), method_of(model), tuple(rows))


def tests_of(model: Model, wanted: Iterable[WholeTerm]) -> Iterator[TermTest]:
    terms, each = whole_terms(model), np.eye(len(model.fitted.params))
    for term in wanted:
        own = each[list(term.positions)]
        higher = each[[k for other in terms if term.within(other) for k in other.positions]]
        added = given(model, own, higher)
        is_whole = len(added) == len(own)
        yield TermTest(term, wald(model, added) if is_whole else Test(np.nan, len(own), np.nan))


def wald(model: Model, hypothesis: Array) -> Test:
    """NaN where the covariance, as from a few clusters, cannot show every direction tested."""
    count, clusters = len(hypothesis), model.analysis.clusters
    lower = np.transpose(np.linalg.qr((hypothesis @ model.fitted.root).T, mode="r"))
    rank = np.linalg.matrix_rank(np.linalg.solve(lower, model.inference.spread(hypothesis)), 1e-6)
    domain = model.analysis.domain
    most = domain.df if domain else np.inf if clusters is None else clusters.max()
    if min(rank, most) < count:
        return Test(np.nan, count, np.nan)
    return model.inference.test(hypothesis)
