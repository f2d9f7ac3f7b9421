import os
from pathlib import Path

import pytest
from hypothesis import settings
from statsmodels.formula import options

# The same examples on every machine, however busy it is.
settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@pytest.fixture(params=["patsy", "formulaic"])
def engine(request):
    """Run a test under each of statsmodels' formula engines."""
    before, options.formula_engine = options.formula_engine, request.param
    yield request.param
    options.formula_engine = before


@pytest.fixture(scope="session")
def private_data() -> Path:
    """The folder of the data files that may not be redistributed."""
    folder = os.environ.get("GLMREPORT_TEST_DATA")
    if not folder:
        pytest.skip("set GLMREPORT_TEST_DATA to the folder of the published data files")
    return Path(folder)
