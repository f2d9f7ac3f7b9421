"""A results section as Markdown for the author to rewrite, with every number still live."""

import inspect
import json
import re
from dataclasses import replace
from typing import Any, Unpack

from glmreport.api.public import public
from glmreport.api.sections import context_of, new_label
from glmreport.api.style import show, written
from glmreport.api.wrap import as_model
from glmreport.estimands.effects import effect_of
from glmreport.estimands.grids import checked
from glmreport.estimands.view import View
from glmreport.model import ModelLike
from glmreport.narrative.results import prose_of
from glmreport.spec import By, GridOptions, Spec
from glmreport.typeset.text import to_markdown

# Marks that need no backslash inside a sentence.
_HARMLESS = re.compile(r"(?<=\S[\s(])\\([(+=])|(?<=[^\s\\])\\([,;%=/?)-]|[.:](?=\s|$))")


@public
def editable_section(
    model: ModelLike,
    focal: str,
    by: By = None,
    *,
    label: str | None = None,
    coefficients: bool = True,
    **options: Unpack[GridOptions],
) -> str:
    """What `results_section` writes, as Markdown to paste in its place and rewrite freely.

    Each number is an inline expression. A render stops if a conclusion changes, so that your words
    cannot outlive it.

    Parameters
    ----------
    label, coefficients
        As for `results_section`. The label also names the variable that holds the numbers.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> model = gr.fit("y ~ x", pd.DataFrame({"y": [1, 2, 4, 9], "x": [0, 1, 2, 3]}), "poisson")
    >>> '= `{python} x_results["slope, after symbol with level"]`' in editable_section(model, "x")
    True
    """
    fitted, spec = as_model(model), Spec(focal, by, **options)
    label = new_label(label or "-".join(re.findall("[a-z0-9]+", focal.lower())) or "results")
    name = re.sub(r"^(?=\d)|-", "_", label) + "_results"
    context = replace(context_of(label, coefficients), variable=name)
    prose = show(prose_of, effect_of(View.of(fitted, spec)), context)
    keywords: dict[str, Any] = {"by": list(spec.by) or None, **options, "label": label}
    keywords |= {"at": checked(fitted.design, spec.at) or None}
    keywords |= {} if coefficients else {"coefficients": False}
    given = "".join(f", {key}={value!r}" for key, value in keywords.items() if value is not None)
    call = f"{name} = gr.results_section({_name_of(model)}, {focal!r}{given})"
    expected = f"{name}.expect({json.dumps(prose.conclusions, indent=4, ensure_ascii=False)})"
    text = (
        _HARMLESS.sub(r"\1\2", to_markdown(written(own).marked).replace("\u00a0", " "))
        for own in prose.paragraphs
    )
    cells = [f"```{{python}}\n{code}\n```" for code in (f"{call}\n{expected}", f"{name}.displays")]
    return "\n\n".join([cells[0], *text, cells[1]]) + "\n"


def _name_of(model: ModelLike) -> str:
    """The variable that holds the model where the author called us."""
    frame = inspect.currentframe()
    while frame and frame.f_globals.get("__name__", "").startswith("glmreport."):
        frame = frame.f_back
    variables = frame.f_locals if frame else {}
    return next((n for n, own in variables.items() if own is model and n[0] != "_"), "model")
