"""Peaks, roots and distributions, from values alone."""

from collections.abc import Callable
from decimal import Decimal

from .likelihood import axes, moved
from .maths import HALF, ONE, ZERO, Vector, dot
from .solve import solve_linear

# For differences at 36 digits: second ones then keep about 11.
DIGITS, STEP = 36, Decimal("1e-11")
ROOT_TWO_PI = Decimal("2.50662827463100050241576528481104525")

Function = Callable[[Vector], Decimal]


def slopes_and_curvature(f: Function, x: Vector) -> tuple[Vector, list[Vector]]:
    """The gradient, and minus the Hessian."""
    value, near = f(x), [moved(x, axis, STEP) for axis in axes(len(x))]
    once = [f(y) for y in near]
    curvature = [[ZERO] * len(x) for _ in x]
    for i, y in enumerate(near):
        for j, axis in enumerate(axes(len(x))[: i + 1]):
            bend = once[i] + once[j] - value - f(moved(y, axis, STEP))
            curvature[i][j] = curvature[j][i] = bend / STEP**2
    return [(v - value) / STEP for v in once], curvature


def shifted(matrix: list[Vector], shift: Decimal) -> list[Vector]:
    pairs = zip(matrix, axes(len(matrix)), strict=True)
    return [moved(row, axis, shift) for row, axis in pairs]


def is_positive(matrix: list[Vector]) -> bool:
    """Whether a symmetric matrix is positive definite: every pivot is above 0."""
    while matrix and matrix[0][0] > 0:
        first, *rest = matrix
        matrix = [moved(row, first, -row[0] / first[0])[1:] for row in rest]
    return not matrix


def climb(f: Function, x: Vector) -> tuple[Vector, list[Vector]]:
    """A peak, with the curvature there. Newton's steps, kept short and uphill."""
    while True:
        slopes, curvature = slopes_and_curvature(f, x)
        value, shift = f(x), ZERO
        while True:
            if is_positive(damped := shifted(curvature, shift)):
                step = solve_linear(damped, slopes)
                if shift == 0 and dot(step, slopes) < Decimal("1e-12"):
                    return x, curvature
                if max(map(abs, step)) < 2 and f(moved(x, step, ONE)) > value:
                    break
            shift = 3 * shift + Decimal("0.001")
        x = moved(x, step, ONE)


def root(rising: Callable[[Decimal], Decimal], level: Decimal) -> Decimal:
    """Where in (0, 1) the function reaches the level."""
    low, high = ZERO, ONE
    for _ in range(24):
        middle = (low + high) / 2
        low, high = (middle, high) if rising(middle) < level else (low, middle)
    return (low + high) / 2


def normal(z: Decimal) -> Decimal:
    """Φ(z) = ½ + φ(z)·(z + z³/3 + z⁵/15 + …)."""
    if abs(z) > 7:
        return Decimal(z > 0)
    whole, term, n = ZERO, z, 1
    while abs(term) > Decimal("1e-20"):
        whole, n = whole + term, n + 2
        term *= z * z / n
    return HALF + whole * (-z * z / 2).exp() / ROOT_TWO_PI


def binomial(successes: int, trials: int, chance: Decimal) -> Decimal:
    """The probability of at most so many successes."""
    whole, term = ZERO, (1 - chance) ** trials
    for k in range(successes + 1):
        whole += term
        term *= chance / (1 - chance) * (trials - k) / (k + 1)
    return whole
