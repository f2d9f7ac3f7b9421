"""The table of a model's checks."""

from typing import Any

from glmreport.estimands.checks import checks_of
from glmreport.fitting.wrap import as_model
from glmreport.styles.wording.diagnostics import detailed, heading
from glmreport.styles.wording.ratios import model_name, modeled
from glmreport.styles.wording.sample import sample_size
from glmreport.typeset.english import title_case
from glmreport.typeset.table import ApaTable, Column, build_table

_VERDICTS = {True: "Passed", False: "Flagged", None: "Not tested"}


def diagnostics_table(model: Any) -> ApaTable:
    """A table of the checks in `diagnostics`, each in plain words.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> model = gr.fit("y ~ 1", pd.DataFrame({"y": [0, 0, 0, 0, 1, 1, 2, 5, 11, 20]}), "poisson")
    >>> repr(diagnostics_table(model)).splitlines()[2].split()[:2]
    ['Overdispersion', 'Flagged']
    """
    model = as_model(model)
    checks = checks_of(model)
    verdicts = [_VERDICTS[None if c.passed is None else bool(c.passed)] for c in checks]
    return build_table(
        "Check",
        [heading(check) for check in checks],
        [
            Column("result", "Result", verdicts, align="left"),
            Column("finding", "Finding", [detailed(model, c) for c in checks], align="left"),
        ],
        title=title_case(f"checks of the {model_name(model)} of {modeled(model)}"),
        notes=[f"{sample_size(model)}."],
    )
