import os
from pathlib import Path

import pytest
from hypothesis import settings

# The same examples on every machine, however busy it is.
settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def private_data() -> Path:
    """The folder of the data files that may not be redistributed."""
    folder = os.environ.get("GLMREPORT_TEST_DATA")
    if not folder:
        pytest.skip("set GLMREPORT_TEST_DATA to the folder of the published data files")
    return Path(folder)
