"""The analysis paragraphs of a Method section: one account of all of a paper's models."""

from glmreport.narrative.method.checks import checks_made
from glmreport.narrative.method.intervals import intervals_made
from glmreport.narrative.method.quantities import quantities_reported
from glmreport.narrative.method.sample import imputation_of, selection_of, sizes_of
from glmreport.narrative.method.sharing import Results, stated
from glmreport.narrative.method.specification import FACTS, outcomes_modeled, predictors_entered
from glmreport.narrative.method.tests import software_used, tests_made
from glmreport.styles.style import APA, Style
from glmreport.styles.wording.methods import weighting
from glmreport.typeset.english import sentences
from glmreport.typeset.text import Text


def method_text(results: Results, covariates: str, style: Style = APA) -> Text:
    models = sentences(*predictors_entered(results), *stated(results, *FACTS))
    sample = sentences(sizes_of(results), *stated(results, lambda own: weighting(own.model)))
    selection = sentences(*selection_of(results))
    imputation = sentences(*imputation_of(results, style))
    reported = sentences(*quantities_reported(results, covariates, style))
    inference = sentences(
        *intervals_made(results, style), *tests_made(results, style), *checks_made(results, style)
    )
    everything = selection + models + sample + imputation + reported + inference
    numbered = len(results) > 1 and "Model" in everything
    paragraphs = (
        selection,
        sentences(outcomes_modeled(results, numbered), models, sample),
        imputation,
        reported,
        sentences(inference, software_used(results, style)),
    )
    return Text("\n\n".join(filter(None, paragraphs)))
