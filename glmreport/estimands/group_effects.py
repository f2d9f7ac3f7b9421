"""Each group's own effects."""

import math

import numpy as np
from scipy.special import ndtri

from glmreport.estimands.coefficients import coefficients_of
from glmreport.estimands.groups import multilevel, random_effects_of
from glmreport.estimands.summary import summary_of
from glmreport.estimators.mixed.fitted import group_effects
from glmreport.model import Model
from glmreport.results.group_effects import Deviations, GroupEffects
from glmreport.results.terms import label_of


def group_effects_of(model: Model) -> GroupEffects:
    """With imputations, the modes are averaged, and their spread adds to the variance."""
    (family, grouping), found = multilevel(model), []
    each = [group_effects(own.fitted) for own in model.analysis.completed()]
    worded = coefficients_of(model).terms[family.parts :]
    for number, term in enumerate(random_effects_of(model).terms):
        modes, sds = np.array([own[number] for own in each]).swapaxes(0, 1)
        between = (1 + 1 / len(each)) * modes.var(axis=0, ddof=1) if each[1:] else 0
        modes, sds = modes.mean(axis=0), np.sqrt(np.mean(sds**2, axis=0) + between)
        first = np.unique(grouping.codes[number], return_index=True)[1]
        groups = model.design.frame[list(family.terms[number].factors)].iloc[first]
        order = groups.reset_index(drop=True).sort_values(list(groups)).index
        groups, columns = (
            groups.iloc[order].reset_index(drop=True),
            model.design.parts[family.parts + number],
        )
        for j, (column, words) in enumerate(zip(columns, worded[number], strict=True)):
            label, times = label_of(words) if words else "", math.prod(p.multiplier for p in words)
            found.append(
                Deviations(term, column.name, label, groups, modes[order, j], sds[order, j], times)
            )
    reach = float(ndtri(1 - model.settings.alpha / 2))
    return GroupEffects(summary_of(model), tuple(found), model.settings.level, reach)
