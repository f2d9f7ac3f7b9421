from glmreport.api.descriptives import describe_sample, descriptives, descriptives_table
from glmreport.api.editable import editable_section
from glmreport.api.figures import contrast_plot, fit_plot, link_plot, qoi_plot
from glmreport.api.fit import fit
from glmreport.api.formatting import apa_table, format_number
from glmreport.api.groups import group_effects, group_effects_plot, random_effects_table
from glmreport.api.imputation import impute
from glmreport.api.inline import inline
from glmreport.api.measures import (
    correlation_table,
    correlations,
    describe_correlations,
    describe_scales,
    reliability,
    reliability_table,
    score,
)
from glmreport.api.mediation import (
    describe_mediation,
    mediation,
    mediation_plot,
    mediation_section,
    mediation_table,
)
from glmreport.api.missing import imputation_plot, missing_data, missing_table
from glmreport.api.numbers import coefficients, contrasts, diagnostics, predictions, slopes
from glmreport.api.predictors import (
    crude_adjusted,
    crude_adjusted_table,
    describe_crude_adjusted,
    describe_outcomes,
    describe_subgroups,
    forest_plot,
    outcomes,
    outcomes_table,
    subgroups,
)
from glmreport.api.probing import (
    equivalence,
    equivalence_table,
    johnson_neyman,
    simple_slopes,
    simple_slopes_table,
    trend,
    trend_table,
)
from glmreport.api.prose import describe, describe_method
from glmreport.api.regions import johnson_neyman_plot
from glmreport.api.samples import flow_diagram
from glmreport.api.sections import results_section
from glmreport.api.style import use_style
from glmreport.api.tables import (
    coef_table,
    contrast_table,
    diagnostics_table,
    qoi_table,
)
from glmreport.api.tests import compare, compare_table, term_tests, term_tests_table, vif, vif_table
from glmreport.api.wrap import wrap
from glmreport.data.completed import imputed
from glmreport.data.exclusions import exclude
from glmreport.data.reading import read_data
from glmreport.data.sample import Sample
from glmreport.data.scales import Scale
from glmreport.data.surveys import survey
from glmreport.errors import GlmReportError, GlmReportWarning
from glmreport.manuscript.code import rerun
from glmreport.manuscript.listing import code_listing
from glmreport.manuscript.supplement import supplement
from glmreport.model import Model

__all__ = [
    "GlmReportError",
    "GlmReportWarning",
    "Model",
    "Sample",
    "Scale",
    "apa_table",
    "code_listing",
    "coef_table",
    "coefficients",
    "compare",
    "compare_table",
    "contrast_plot",
    "contrast_table",
    "contrasts",
    "correlation_table",
    "correlations",
    "crude_adjusted",
    "crude_adjusted_table",
    "describe",
    "describe_correlations",
    "describe_crude_adjusted",
    "describe_mediation",
    "describe_method",
    "describe_outcomes",
    "describe_sample",
    "describe_scales",
    "describe_subgroups",
    "descriptives",
    "descriptives_table",
    "diagnostics",
    "diagnostics_table",
    "editable_section",
    "equivalence",
    "equivalence_table",
    "exclude",
    "fit",
    "fit_plot",
    "flow_diagram",
    "forest_plot",
    "format_number",
    "group_effects",
    "group_effects_plot",
    "imputation_plot",
    "impute",
    "imputed",
    "inline",
    "johnson_neyman",
    "johnson_neyman_plot",
    "link_plot",
    "mediation",
    "mediation_plot",
    "mediation_section",
    "mediation_table",
    "missing_data",
    "missing_table",
    "outcomes",
    "outcomes_table",
    "predictions",
    "qoi_plot",
    "qoi_table",
    "random_effects_table",
    "read_data",
    "reliability",
    "reliability_table",
    "rerun",
    "results_section",
    "score",
    "simple_slopes",
    "simple_slopes_table",
    "slopes",
    "subgroups",
    "supplement",
    "survey",
    "term_tests",
    "term_tests_table",
    "trend",
    "trend_table",
    "use_style",
    "vif",
    "vif_table",
    "wrap",
]
