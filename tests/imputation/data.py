"""Data with gaps, for the tests of imputation."""

import numpy as np
import pandas as pd
from scipy.special import expit


def covariates(n: int, seed: int = 0) -> tuple[np.random.Generator, pd.DataFrame]:
    """Correlated normal `x` and `z`, and independent `noise`."""
    generator = np.random.default_rng(seed)
    z, own, noise = generator.normal(size=(3, n))
    return generator, pd.DataFrame({"x": 0.4 * z + 0.9 * own, "z": z, "noise": noise})


def with_gaps(data: pd.DataFrame, names, driver=None, seed: int = 1) -> pd.DataFrame:
    """About 30% of the rows lose all of `names`, more often where `driver` is high."""
    ranks = 0.5 if driver is None else pd.Series(driver).rank(pct=True).to_numpy()
    lost = np.random.default_rng(seed).random(len(data)) < expit(3.5 * ranks - 2.75)
    return data.assign(**{name: data[name].mask(lost) for name in np.atleast_1d(names)})


def interaction(n: int = 300) -> pd.DataFrame:
    data = covariates(n)[1]
    data["y"] = data.x + data.z + 0.5 * data.x * data.z + data.noise
    return with_gaps(data, "x", data.y)


def filled(sample, name: str) -> pd.Series:
    """Every imputed value of a column."""
    return pd.Series(sample.imputations.values[name].to_numpy().ravel()).infer_objects()
