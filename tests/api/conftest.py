import warnings

import pytest
from statsmodels.tools.sm_exceptions import ModelWarning


@pytest.fixture(autouse=True)
def quiet_statsmodels():
    """Many results here are bad on purpose, and statsmodels warns of some."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="statsmodels|scipy")
        warnings.simplefilter("ignore", ModelWarning)
        yield
