"""The table of a model's checks."""

from glmreport.results.coefficients import Checks
from glmreport.styles.style import APA, Style
from glmreport.styles.wording.checks import detailed, heading
from glmreport.styles.wording.methods import sample_size
from glmreport.styles.wording.outcome import model_of
from glmreport.typeset.table import ApaTable, Column, build_table

_VERDICTS = {True: "Passed", False: "Flagged", None: "Not tested"}


def checks_table(result: Checks, style: Style = APA) -> ApaTable:
    model, checks = result.model, result.rows
    return build_table(
        "Check",
        [heading(check) for check in checks],
        [
            Column("result", "Result", [_VERDICTS[c.passed] for c in checks], align="left"),
            Column("finding", "Finding", [detailed(c, model, style) for c in checks], align="left"),
        ],
        title=style.title(f"checks of the {model_of(model)}"),
        notes=[f"{sample_size(model)}."],
    )
