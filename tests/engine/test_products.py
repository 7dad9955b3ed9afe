import numpy as np
import pytest

from nncore.models.products import blocked_dot, symmetry_preserving_dot


@pytest.mark.parametrize("dot", [blocked_dot, symmetry_preserving_dot])
@pytest.mark.parametrize("examples", [0, 1, 32, 250, 256])
@pytest.mark.parametrize(("inputs", "units"), [(400, 25), (784, 10), (400, 256), (400, 512), (25, 10)])
def test_each_product_is_the_matrix_product(dot, examples, inputs, units):
    rng = np.random.default_rng(0)
    x, weights = rng.normal(size=(examples, inputs)), rng.normal(size=(units, inputs))
    out = np.empty((examples, units))
    dot(x, weights.T, out=out)
    for found in (out, dot(x, weights.T), dot(np.asfortranarray(x), weights.T)):
        np.testing.assert_allclose(found, x @ weights.T, atol=1e-10, strict=True)
