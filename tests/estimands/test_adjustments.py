import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import studentized_range

from glmreport.estimands.adjustments import tukey


@pytest.mark.parametrize("levels", [2, 4, 30])
@pytest.mark.parametrize("df", [3, 40.5, np.inf])
def test_tukeys_p_values_are_those_of_the_studentized_range(levels, df):
    t = np.array([0, -1, 2.5, 4, 6])
    want = studentized_range.sf(np.sqrt(2) * np.abs(t), levels, df)
    assert_allclose(tukey(t, levels, df), want, rtol=1e-4, atol=1e-9)
