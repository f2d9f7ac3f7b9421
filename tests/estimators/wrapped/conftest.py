from tests.api.conftest import quiet_statsmodels  # noqa: F401
