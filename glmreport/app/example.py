"""The example on the first screen: an imaginary survey of hospital staff."""

from pathlib import Path

import numpy as np
import pandas as pd

from glmreport.app.choices import Choices, Model, Variable

_LABELS = {
    "insomnia": "insomnia",
    "absences": "days absent",
    "satisfaction": "job satisfaction",
    "strain": "job strain",
    "shift": "shift",
    "age": "age in years",
    "role": "role",
    "tenure": "years in the job",
    "ward": "ward",
}


def write_example(folder: Path) -> Choices:
    rng, n = np.random.default_rng(7), 600
    ward, night = rng.integers(1, 31, n), rng.random(n) < 0.4
    age = rng.normal(41, 10, n).clip(21, 66).round()
    strain = (rng.normal(4.5, 1.6, n) + 0.7 * night).clip(0, 10).round(1)
    risk = -3.2 + 0.36 * strain + 0.7 * night + 0.03 * (age - 41) + rng.normal(0, 0.5, 31)[ward]
    tenure = ((age - 20) * rng.beta(2, 3, n)).round()
    data = {
        "insomnia": np.where(risk + rng.logistic(size=n) > 0, "yes", "no"),
        "absences": rng.poisson(np.exp(0.3 + 0.15 * strain) * rng.gamma(1.5, 1 / 1.5, n)),
        "satisfaction": rng.normal(4.4 - 0.25 * strain, 1).clip(1, 5).round(),
        "strain": strain,
        "shift": np.where(night, "night workers", "day workers"),
        "age": age,
        "role": rng.choice(["nurses", "physicians", "technicians"], n, p=[0.5, 0.22, 0.28]),
        "tenure": np.where(rng.random(n) < 0.08, np.nan, tenure),
        "ward": ward,
    }
    pd.DataFrame(data).to_csv(folder / "staff.csv", index=False, float_format="%g")
    model = Model(outcome="insomnia", predictors=("strain", "shift", "age"), by=("shift", None))
    variables = {name: Variable(label=label) for name, label in _LABELS.items()}
    return Choices(file="staff.csv", variables=variables, models=(model,))
