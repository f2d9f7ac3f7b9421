"""The results paragraphs for one predictor."""

from typing import Any

from glmreport.errors import SpecificationError
from glmreport.estimands.checks import checks_of
from glmreport.estimands.grids import At
from glmreport.estimands.scenario import Scenario
from glmreport.estimands.view import View
from glmreport.narrative import associations
from glmreport.narrative.curves import CurveStory
from glmreport.narrative.levels import LevelStory
from glmreport.narrative.paragraph import Paragraph
from glmreport.styles.wording import notes
from glmreport.styles.wording.diagnostics import finding
from glmreport.styles.wording.ratios import conditional, method_name, modeled, ratios_of, two_parts
from glmreport.styles.wording.sample import sample_size
from glmreport.typeset.english import aside, series
from glmreport.typeset.numbers import counted
from glmreport.typeset.text import Text

_MOST_HELD = 5


def describe(
    model: Any,
    focal: str,
    by: Any = None,
    *,
    at: At = None,
    covariates: str = "typical",
    outcome: Any = None,
    group: Any = None,
) -> Text:
    """Results prose for one predictor: its ratio, the quantity of interest, and any failed check.

    The parameters are those of `qoi_table`. ``str()`` of the result is plain text, and in Quarto
    it keeps its italics.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> data = pd.DataFrame({"y": [2, 6], "n": [10, 10], "t": [0, 1]})
    >>> text = describe(gr.fit("y ~ t", data, "logistic", trials="n"), "t")
    >>> "OR = 6.00, 95% CI [0.81, 44.35]" in str(text)
    True
    """
    view = View.of(Scenario.of(model, covariates, outcome, group), focal, by, at)
    return Text("\n\n".join(paragraphs(view)))


def paragraphs(
    view: View, coefficients: str = "", displays: str = "", note: str = "", checks: bool = True
) -> list[str]:
    """The prose, with references to the coefficient table, the displays, and the table's note."""
    model = view.model
    if len(view.points) < 2:
        raise SpecificationError(f"The prose compares values of {view.focal!r}, so at needs two.")
    story = LevelStory(view) if view.variable.discrete else CurveStory(view)
    first, second, third = Paragraph(model), Paragraph(model), Paragraph(model)

    first.add(_opening(view, coefficients), two_parts(model))
    found = associations.findings(view)
    associations.state(first, view, found)
    first.add(conditional(model))
    first.add(story.selection())
    story.levels(first, displays)
    first.add(_held(view, note), notes.beyond_data(view), notes.beyond_groups(view))
    if view.impossible.any():
        first.add("some of them are not possible values, which is a limitation of this model")

    story.differences(second)
    if len(found) == 1 and len(view.categories) == 1:
        changes = [story.change(g, 0, view.points[0], view.points[-1]) for g in story.groups(0)]
        if any(second.significant(c) != second.significant(found[0].estimates) for c in changes):
            second.add(
                "this test and the test of the coefficient disagree, so the evidence is not "
                "conclusive"
            )
    failed = [check for check in checks_of(model) if check.passed is not None and not check.passed]
    third.add(*(finding(model, check) for check in failed if checks))
    if view.scenario.target.counts and {"overdispersion", "zeros"} & {c.name for c in failed}:
        third.add(
            "because the counts did not follow the assumed distribution, the probabilities above "
            "may be biased"
        )
    return [str(paragraph) for paragraph in (first, second, third) if paragraph.sentences]


def _opening(view: View, coefficients: str) -> str:
    model, size = view.model, sample_size(view.model)
    if (grouping := model.fitted.grouping) is not None:
        size += f" defined by {model.label(grouping.name)}"
    if model.excluded:
        size += f", after excluding {counted(model.excluded, 'observation')} with missing values"
    ratios = [f"{ratio.plural} ({ratio.symbol}s)" for ratio in ratios_of(model)]
    if model.family.name == "linear-probability":
        ratios = ["risk differences"]
    reported = f" and report {series(ratios)}" if ratios else ""
    return (
        f"we modeled {modeled(model)} with "
        f"{method_name(model)}{aside(size, coefficients)}{reported}"
    )


def _held(view: View, note: str) -> str:
    phrase = notes.covariates(view.scenario, view.held, view.fixed)
    if note and len(view.held) > _MOST_HELD and not view.fixed:
        typical = view.scenario.covariates == "typical"
        phrase = (
            f"hold the other predictors at typical values (see {note})"
            if typical
            else "are averaged over the observed values of the other predictors"
        )
    return phrase and f"these estimates {phrase}"
