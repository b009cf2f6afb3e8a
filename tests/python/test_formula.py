"""Symbolic derivatives, against central differences of NumPy's functions."""

import numpy as np
import pytest

import isokern as ik
from isokern.grid import Formula

FUNCTIONS = {
    "fabs": lambda m, p, q: m.fabs(p) * q,
    "degrees": lambda m, p, q: m.degrees(p) * m.radians(q),
    "copysign": lambda m, p, q: m.copysign(p * q, q),
    "ldexp": lambda m, p, q: m.ldexp(p * q, 3),
    "remainder": lambda m, p, q: m.remainder(p, q) + m.fmod(3 * p, q),
    "parts": lambda m, p, q: m.modf(p)[0] * m.frexp(q)[0] + m.modf(q)[1],
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_derivatives(name):
    function, h = FUNCTIONS[name], 1e-6
    p, q = np.array([-2.3, 0.7, 5.1]), np.array([1.3, -0.6, 3.3])
    formula = Formula(lambda a, b: function(ik, a, b), 2, device="cpu")
    at = ik.asarray(p, device="cpu"), ik.asarray(q, device="cpu")
    for k, (dp, dq) in enumerate([(h, 0), (0, h)]):
        slope = (function(np, p + dp, q + dq) - function(np, p - dp, q - dq)) / (2 * h)
        np.testing.assert_allclose(formula.derivative(k, *at).get(), slope, 1e-6, 1e-8)
