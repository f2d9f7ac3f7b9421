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
    if not model.family.outcome.counts or model.family.dispersed:
        return None
    if (top := int(np.quantile(model.response.y, 0.99, method="higher"))) > _LONGEST_ROOTOGRAM:
        return None
    counts = np.arange(max(top, 2) + 1)
    observed, expected = np.mean([_frequencies(own, counts) for own in model.completed()], axis=0)
    rows = pd.DataFrame({"count": counts, "observed": observed, "expected": expected})
    return Frequencies(summary_of(model), rows)


def _frequencies(model: Model, counts: Array) -> tuple[list[float], list[float]]:
    step = 1 + model.n // 20_000 if model.fitted.grouping else 1  # its integral is costly
    etas, weights = [eta[::step] for eta in model.fitted.etas], _weights(model)
    chances = (model.family.probability(count, etas) for count in counts)
    observed = [weights[model.response.y == count].sum() for count in counts]
    return observed, [model.n * np.average(own, weights=weights[::step]) for own in chances]


def _weights(model: Model) -> Array:
    return np.ones(model.n) if model.design.weights is None else model.design.weights


def calibration(model: Model) -> Calibration:
    """The mean prediction and outcome in bins of the prediction, for each outcome category."""
    frames = []
    for own in model.completed():
        for place, mean in enumerate(means := model.family.means(own.fitted.etas)):
            y = (own.response.y == place).astype(float) if len(means) > 1 else own.response.y
            frames.append(_binned(own, mean, y).assign(category=place))
    rows = pd.concat(frames).rename_axis("bin").groupby(["category", "bin"]).mean()
    rows = rows.reset_index("category").reset_index(drop=True)[list(frames[0])]
    quantity = target_for(model).quantity
    return Calibration(summary_of(model), quantity, model.settings.level, rows)


def _binned(model: Model, mean: Array, y: Array) -> pd.DataFrame:
    bins = int(np.clip(model.n // 10, 2, 10))
    ordered = np.sort(mean)
    edges = ordered[:-1][np.diff(ordered) > 0]
    if len(edges) >= bins:
        edges = np.unique(np.quantile(ordered, np.arange(1, bins) / bins))
    size, z = model.response.size * np.ones(model.n), ndtri(1 - model.settings.alpha / 2)
    weights = _weights(model)
    places = np.searchsorted(edges, mean)
    rows = {"expected": mean * size, "y": y, "size": size, "square": weights * size}
    sums = pd.DataFrame({name: np.bincount(places, own * weights) for name, own in rows.items()})
    sums = sums[np.bincount(places) > 0]
    n, observed = sums["size"] ** 2 / sums["square"], sums["y"] / sums["size"]  # Kish's n
    if model.family.outcome.probabilities:  # Wilson's interval
        centre = (observed + z * z / (2 * n)) / (1 + z * z / n)
        reach = z * np.sqrt(observed * (1 - observed) / n + z * z / (4 * n * n)) / (1 + z * z / n)
        low, high = (centre - reach).clip(0, observed), (centre + reach).clip(observed, 1)
    else:
        squares = pd.Series(weights * (y - observed[places].to_numpy()) ** 2).groupby(places).sum()
        reach = z * np.sqrt(squares / sums["size"] / (n - 1).where(n > 1 + 1e-9)).fillna(0)
        low, high = observed - reach, observed + reach
    found = pd.DataFrame({"observed": observed, "low": low, "high": high})
    found = base**found if (base := model.family.facts.log_base) else found
    return found.assign(expected=sums["expected"] / sums["size"])
