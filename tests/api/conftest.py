import warnings

import pytest
from statsmodels.formula import options
from statsmodels.tools.sm_exceptions import ModelWarning


@pytest.fixture(params=["patsy", "formulaic"])
def engine(request):
    """Run a test under each of statsmodels' formula engines."""
    before, options.formula_engine = options.formula_engine, request.param
    yield request.param
    options.formula_engine = before


@pytest.fixture(autouse=True)
def quiet_statsmodels():
    """Many results here are bad on purpose, and statsmodels warns of some."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="statsmodels|scipy")
        warnings.simplefilter("ignore", ModelWarning)
        yield
