"""`study` as a survey, and as imputed data sets. R's values in samples.json rest on these."""

from functools import cache

import numpy as np
import pandas as pd
from scipy.linalg import hadamard

from tests.samples import study

INCOMPLETE = ("x", "g", "t", "score", "rating")


@cache
def surveyed():
    """15 strata of two PSUs; `region` has 4 strata, of which `lonely` gives the last one PSU."""
    data, rng = study(), np.random.default_rng(5)
    stratum, psu = data.site // 2, data.site % 2
    w = rng.lognormal(4, 0.5, len(data)) * (1 + data.event)
    region = np.digitize(data.site, [5, 12, 21])
    signs = hadamard(16)[:, 1:][:, stratum] * (2 * psu.to_numpy() - 1)
    sizes, sites = data.site.groupby(region).transform("nunique"), range(30)
    factors = {
        "brr": 1 + signs,
        "fay": 1 + 0.7 * signs,
        "sdr": 1 + signs / np.sqrt(2),
        "jk1": [(data.site != site) * 30 / 29 for site in sites],
        "jk2": [np.where(stratum == each, 2 * psu, 1) for each in range(15)],
        "jkn": [
            np.where(region == region[site], (data.site != site) * sizes / (sizes - 1), 1)
            for site in sites
        ],
        "boot": rng.multinomial(29, np.ones(30) / 30, 25)[:, data.site] * 30 / 29,
    }
    replicates = {f"{name}_{k}": w * f for name, own in factors.items() for k, f in enumerate(own)}
    design = {
        "w": w,
        "stratum": stratum,
        "psu": psu,
        "region": region,
        "lonely": np.where(data.site == 29, 4, region),
        "size": 12 + 10 * region,
        "fraction": 0.1 + 0.1 * region,
        "gaps": data.age.mask(rng.random(len(data)) < 0.1),
    }
    return pd.concat([data, pd.DataFrame(design | replicates)], axis=1)


@cache
def incomplete():
    data, rng = surveyed().iloc[:, :27].copy(), np.random.default_rng(6)
    for name in INCOMPLETE:
        data[name] = data[name].mask(rng.random(len(data)) < 0.12)
    return data


@cache
def completions(m=6):
    """Random observed values in the gaps, which is poor imputation but serves to test pooling."""
    data, rng = incomplete(), np.random.default_rng(7)
    found = [data.copy() for _ in range(m)]
    for own in found:
        for name in INCOMPLETE:
            gaps = data[name].isna()
            own.loc[gaps, name] = rng.choice(data[name].dropna().to_numpy(), gaps.sum())
    return found
