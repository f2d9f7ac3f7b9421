"""What a model expects beside what was observed."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from glmreport.design import Array
from glmreport.estimands.summary import summary_of
from glmreport.estimands.targets import target_for
from glmreport.model import Model
from glmreport.results.sample import Calibration, Frequencies

_LONGEST_ROOTOGRAM = 60


def frequencies(model: Model) -> Frequencies | None:
    """Observed and expected rows at each count, or None if the counts are too spread out."""
    y = model.response.y
    top = int(np.quantile(y, 0.99, method="higher"))
    if not model.family.outcome.counts or model.family.dispersed or top > _LONGEST_ROOTOGRAM:
        return None
    counts = np.arange(max(top, 2) + 1)
    step = 1 + model.n // 20_000 if model.fitted.grouping else 1  # its integral is costly
    etas = [eta[::step] for eta in model.fitted.etas]
    expected = [model.n * model.family.probability(count, etas).mean() for count in counts]
    observed = [int(np.sum(y == count)) for count in counts]
    rows = pd.DataFrame({"count": counts, "observed": observed, "expected": expected})
    return Frequencies(summary_of(model), rows)


def calibration(model: Model) -> Calibration:
    """The mean prediction and outcome in bins of the prediction, for each outcome category."""
    response, family = model.response, model.family
    means, frames = family.means(model.fitted.etas), []
    for place, mean in enumerate(means):
        y = (response.y == place).astype(float) if len(means) > 1 else response.y
        frames.append(_binned(model, mean, y).assign(category=place))
    rows, quantity = pd.concat(frames, ignore_index=True), target_for(model).quantity
    return Calibration(summary_of(model), quantity, model.settings.level, rows)


def _binned(model: Model, mean: Array, y: Array) -> pd.DataFrame:
    bins = int(np.clip(model.n // 10, 2, 10))
    edges = np.unique(mean)[:-1]
    if len(edges) >= bins:
        edges = np.unique(np.quantile(mean, np.arange(1, bins) / bins))
    size, z = model.response.size * np.ones(model.n), ndtri(1 - model.settings.alpha / 2)
    rows = pd.DataFrame({"expected": mean * size, "y": y, "size": size})
    groups = rows.groupby(np.searchsorted(edges, mean))
    sums = groups.sum()
    n, observed = sums["size"], sums["y"] / sums["size"]
    if model.family.outcome.probabilities:  # Wilson's interval
        centre = (observed + z * z / (2 * n)) / (1 + z * z / n)
        reach = z * np.sqrt(observed * (1 - observed) / n + z * z / (4 * n * n)) / (1 + z * z / n)
        low, high = (centre - reach).clip(0, observed), (centre + reach).clip(observed, 1)
    else:
        reach = z * groups["y"].sem().fillna(0)
        low, high = observed - reach, observed + reach
    found = pd.DataFrame({"observed": observed, "low": low, "high": high})
    found = base**found if (base := model.family.facts.log_base) else found
    return found.assign(expected=sums["expected"] / n)
