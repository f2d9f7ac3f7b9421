"""The table of a model's checks."""

from collections.abc import Iterator

from glmreport.displays.tables.building import styled_table
from glmreport.results.coefficients import Checks
from glmreport.results.model import SampleFacts
from glmreport.styles.style import APA, Style
from glmreport.styles.wording.checks import detailed, heading
from glmreport.styles.wording.methods import sample_size
from glmreport.styles.wording.outcome import model_of
from glmreport.typeset.numbers import numeral
from glmreport.typeset.table import ApaTable, Column

_VERDICTS = {True: "Passed", False: "Flagged", None: "Not tested"}


def _basis(sample: SampleFacts) -> Iterator[str]:
    if sample.survey:
        yield "The checks allow for the survey’s weights and design."
    if sample.imputation:
        yield (
            f"A check of the observations was made in each of {numeral(sample.imputation.m)} "
            "imputed data sets, and the median result is shown."
        )


def checks_table(result: Checks, style: Style = APA) -> ApaTable:
    model, checks = result.model, result.rows
    return styled_table(
        style,
        "Check",
        [heading(check) for check in checks],
        [
            Column("result", "Result", [_VERDICTS[c.passed] for c in checks], align="left"),
            Column("finding", "Finding", [detailed(c, model, style) for c in checks], align="left"),
        ],
        title=f"checks of the {model_of(model)}",
        notes=[f"{sample_size(model)}.", *_basis(model.sample)],
    )
