"""Any column of the user's data, on the rows that a model used."""

import numpy as np
import pandas as pd

from glmreport.design import frames
from glmreport.design.variables import Variable
from glmreport.fitting.model import Model


def sample_variable(model: Model, name: str) -> Variable:
    """The variable without its missing values, indexed as the model's rows are."""
    design, response = model.design, model.response
    if name in design.variables:
        return design.variables[name]
    if name == model.outcome and response.categories:
        values = pd.Categorical.from_codes(response.y.astype(int), list(response.categories))
        return Variable(name, pd.Series(values, design.frame.index))
    if name == model.outcome:
        y = np.exp(response.y) if model.family.ratio == "geometric" else response.y
        return Variable(name, pd.Series(y, design.frame.index))
    source = design.frame if name in design.frame or model.data is None else model.data
    values = frames.select(source, [name])[name]
    values = (
        values.set_axis(design.frame.index)
        if source is design.frame
        else values[design.frame.index]
    )
    return Variable(name, frames.plain_column(name, values.dropna()))
