"""From a formula and a data frame to matrices, for the fitted rows and for new ones."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Array = NDArray[Any]


def native(value: Any) -> Any:
    """A plain Python value, so that messages never show NumPy's type names."""
    if isinstance(value, np.datetime64):  # whose item() can be a count of nanoseconds
        return pd.Timestamp(value)
    return value.item() if isinstance(value, np.generic) else value
