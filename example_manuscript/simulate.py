"""Draw staff.csv: an imaginary survey of hospital staff. Run it from this folder."""

import numpy as np
import pandas as pd
from scipy.special import expit

rng, n = np.random.default_rng(2024), 640
age = np.clip(rng.normal(41, 10, n), 21, 66).round()
sex = rng.choice(["women", "men"], n, p=[0.68, 0.32])
role = rng.choice(["nurses", "physicians", "technicians"], n, p=[0.5, 0.22, 0.28])
tenure = np.minimum(rng.gamma(1.6, (age - 18) / 5), age - 20).round()
night = rng.binomial(1, expit(-0.7 + 0.6 * (role == "nurses") - 0.04 * (age - 41)))
support = rng.normal(size=n)
strain = 0.6 * night - 0.35 * support + 0.2 * (sex == "women") + rng.normal(-0.4, 0.85, n)
risk = -1.5 + 0.5 * night + 0.75 * strain + 0.035 * (age - 41) + 0.35 * (sex == "women")


def answers(trait, loading):
    values = np.clip(3 + loading * trait + rng.normal(0, 0.7, n), 1, 5).round()
    return np.where(rng.random(n) < 0.015, np.nan, values)


data = pd.DataFrame(
    {
        "age": age,
        "sex": sex,
        "role": role,
        "tenure": np.where(rng.random(n) < 0.04, np.nan, tenure),
        "hours": np.where(rng.random(n) < 0.05, 12, rng.choice([24, 32, 36, 40, 48], n)),
        "shift": np.where(night, "night workers", "day workers"),
        **{
            f"strain{k}": answers(strain, own)
            for k, own in enumerate([0.8, 0.7, -0.6, 0.9, -0.5, 0.7], 1)
        },
        **{f"support{k}": answers(support, own) for k, own in enumerate([0.8, 0.7, 0.9, -0.6], 1)},
        "insomnia": np.where(rng.binomial(1, expit(risk)), "yes", "no"),
        "absences": rng.poisson(np.exp(1.1 + 0.15 * night + 0.25 * strain) * rng.gamma(2, 0.5, n)),
        "satisfaction": np.clip(rng.normal(6.4 + 0.5 * support - 0.3 * strain, 1.6), 0, 10).round(),
    }
)
data.to_csv("staff.csv", index=False, float_format="%g")
