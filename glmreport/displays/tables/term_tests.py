"""Tables with a row for each term: its test, or its variance inflation."""

import math
from collections.abc import Sequence

from glmreport.displays.notes import Term
from glmreport.displays.tables.building import styled_table
from glmreport.results.estimates import Method
from glmreport.results.model import Summary
from glmreport.results.term_tests import Inflations, TermTests, WholeTerm
from glmreport.results.tests import Test
from glmreport.styles.printing import Printer
from glmreport.styles.style import APA, Style
from glmreport.styles.wording.methods import how, sample_note
from glmreport.styles.wording.outcome import equation_heading, model_of
from glmreport.typeset.english import capitalized, sentences
from glmreport.typeset.table import ApaTable, Column
from glmreport.typeset.text import italic

DF = italic("df")


def terms_table(result: TermTests, style: Style = APA) -> ApaTable:
    model = result.model
    tests = [None if math.isnan(row.test.p_value) else row.test for row in result.rows]
    notes = [
        "Type II Wald tests: Each term is tested after all others, except interactions that "
        "contain it.",
        basis(model, result.method),
        "With so few clusters, not every term can be tested." if None in tests else "",
    ]
    columns = columns_for(tests, [result.method] * len(tests), style)
    title = f"tests of the terms in the {model_of(model)}"
    return _by_term(style, model, [row.term for row in result.rows], columns, title, notes)


def inflations_table(result: Inflations, style: Style = APA) -> ApaTable:
    model, rows = result.model, result.rows
    general = any(row.df > 1 for row in rows)
    name = "GVIF" if general else "VIF"
    columns = [Column("vif", name, [row.vif for row in rows], format=style.number)]
    notes, term = [], (name, f"{'generalized ' if general else ''}variance inflation factor")
    if general:
        factors = [row.se_factor for row in rows]
        columns.append(Column("df", DF, [row.df for row in rows], format=str))
        columns.append(Column("se_factor", f"{italic('SE')} factor", factors, format=style.number))
        notes.append(
            f"The {italic('SE')} factor is the GVIF to the power of 1/(2 × {DF}), and compares "
            "with the square root of an ordinary variance inflation factor.",
        )
    title = f"variance inflation in the {model_of(model)}"
    return _by_term(style, model, [row.term for row in rows], columns, title, notes, term)


def _by_term(
    style: Style,
    model: Summary,
    terms: list[WholeTerm],
    columns: list[Column],
    title: str,
    notes: list[str],
    *defined: Term,
) -> ApaTable:
    joint = sum(bool(own.versus) for own in model.family.equations) > 1
    covers = "Each row covers all the outcome’s categories." if joint else ""
    return styled_table(
        style,
        "Term",
        [capitalized(term.label) for term in terms],
        columns,
        title=title,
        notes=[sentences(sample_note(model), covers, *notes)],
        terms=defined,
        groups=[equation_heading(model, t.equation) if t.equation.name else "" for t in terms],
    )


def basis(model: Summary, method: Method) -> str:
    return f"Like the model’s confidence intervals, Wald tests were obtained {how(model, method)}."


def columns_for(
    tests: Sequence[Test | None], methods: Sequence[Method], style: Style
) -> list[Column]:
    """The statistic, its df and p. Where χ² and F are mixed, each cell says which it is."""
    pairs = [(test, Printer(style, method)) for test, method in zip(tests, methods, strict=True)]
    p = Column("p_value", style.p, [test and own.p_of(test) for test, own in pairs])
    is_f = {math.isfinite(test.df_residual) for test in tests if test}
    if len(is_f) > 1:
        cells = [test and own.statistic(test) for test, own in pairs]
        return [Column("statistic", "Test", cells, align="left"), p]
    values = [test and test.statistic for test in tests]
    return [
        Column("statistic", italic("F") if any(is_f) else "χ²", values, format=style.number),
        Column("df", DF, [test and _degrees(test) for test in tests], align="center"),
        p,
    ]


def _degrees(test: Test) -> str:
    left = f", {test.df_residual:.1f}".removesuffix(".0")
    return f"{test.df}{left if math.isfinite(test.df_residual) else ''}"
