import math

import numpy as np
import pytest

from nncore.engine.activations import ACTIVATIONS

FORMULAS = {
    "gelu": lambda z: z * (1 + math.erf(z / math.sqrt(2))) / 2,
    "leaky-relu": lambda z: z if z > 0 else z / 100,
}


@pytest.mark.parametrize("name", FORMULAS)
def test_values_and_slopes_match_the_formula(name):
    function, slope, _ = ACTIVATIONS[name]
    formula, z = np.vectorize(FORMULAS[name]), np.linspace(-6, 6, 50)
    np.testing.assert_allclose(function(z), formula(z), atol=1e-12)
    np.testing.assert_allclose(slope(z, function(z)), (formula(z + 1e-6) - formula(z - 1e-6)) / 2e-6, atol=1e-8)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ACTIVATIONS)
def test_float32_stays_float32_and_finite(name):
    function, slope, _ = ACTIVATIONS[name]
    z = np.array([-1e4, -100, 0, 100, 1e4], np.float32)
    a = function(z)
    for values in (a, np.ones_like(z) * slope(z, a)):
        assert values.dtype == np.float32
        assert np.isfinite(values).all()
