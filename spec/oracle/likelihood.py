"""The value of the pair likelihood (clauses 10.1 to 10.8).

A ratio is a sum over both members' classes, and every derivative is a difference.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from itertools import product
from typing import Any

from .case import Json
from .graph import Graph, Link, read
from .maths import HALF, ONE, ZERO, Vector, dot, exact, total

WRONG_LABELS = Decimal("0.02")


def normalised(values: Vector) -> Vector:
    whole = total(values)
    return [value / whole for value in values]


def exponentials(scores: Sequence[Decimal]) -> Vector:
    return [f.exp() for f in scores] + [ONE] * (len(scores) == 1)


def probabilities(scores: Sequence[Decimal]) -> Vector:
    return normalised(exponentials(scores))


def linear(weights: Vector, x: Sequence[Decimal]) -> Vector:
    """The scores, from a run of weights for each."""
    size = len(x) + 1
    return [dot(weights[j : j + size], [*x, ONE]) for j in range(0, len(weights), size)]


def sum_of_logs(terms: Iterable[tuple[Decimal, Decimal, Decimal]]) -> Decimal:
    """Σ count·weight·ln x, with one logarithm for each weight, since they are slow."""
    products: dict[Decimal, Decimal] = defaultdict(lambda: ONE)
    for count, weight, x in terms:
        products[weight] *= x**count
    return total(weight * x.ln() for weight, x in products.items())


def tilts(graph: Graph, etas: list[Vector], theta: Vector) -> Vector:
    boosts = exponentials(theta)
    return [1 / dot(boosts, eta) if graph.tilted else ONE for eta in etas]


def strangers(graph: Graph, masses: list[Vector]) -> tuple[Vector, list[Vector]]:
    """π, and π(i) for each person, from each one's mass of each class."""
    everyone = normalised([total(column) for column in zip(*masses, strict=True)])
    around, classes = [everyone] * len(masses), range(graph.classes)
    for cells in zip(*(person.cells for person in graph.people), strict=True):
        seen: defaultdict[Any, Decimal] = defaultdict(lambda: HALF / graph.classes)
        expected = seen.copy()
        for cell, mass, pi in zip(cells, masses, around, strict=True):
            for k in classes:
                seen[cell, k] += mass[k]
                expected[cell, k] += total(mass) * pi[k]
        around = [
            normalised([pi[k] * seen[cell, k] / expected[cell, k] for k in classes])
            for cell, pi in zip(cells, around, strict=True)
        ]
    return everyone, around


def affinities(
    graph: Graph, design: str, link: Link, shares: tuple[Vector, list[Vector]]
) -> dict[tuple[int, int], Decimal]:
    """For the classes that fit a link: their chance in a pair, over that in two strangers."""
    everyone, first, second = shares[0], shares[1][link.a], shares[1][link.b]
    classes = range(graph.classes)
    fitting = [(y, z) for y, z in product(classes, classes) if link.fits(y, z)]
    chance = dict.fromkeys(fitting, ONE)
    if design == "nominated":
        # Someone of class y names one of those who fit, however many they are.
        local = [(p + q) / 2 for p, q in zip(first, second, strict=True)]
        mix = [graph.matching, 1 - graph.matching]
        pool = [dot(mix, both) for both in zip(local, everyone, strict=True)]
        for y, z in fitting:
            chance[y, z] /= total(pool[k] for k in classes if link.fits(y, k))
    whole = total(chance[y, z] * first[y] * second[z] for y, z in fitting)
    return {key: value / whole for key, value in chance.items()}


def log_likelihood(
    graph: Graph, design: str, etas: list[Vector], theta: Vector, rho: Decimal
) -> Decimal:
    people, t = graph.people, tilts(graph, etas, theta)
    draws = [p.count * p.draws for p in people]
    masses = [
        [n * u * p for p in eta] for n, u, eta in zip(draws, t, etas, strict=True)
    ]
    shares = strangers(graph, masses)
    pi, scale = shares[0], total(draws) / dot(draws, t)

    terms = [(ONE, ONE, graph.classes * share) for share in pi]
    for person, eta, tilt in zip(people, etas, t, strict=True):
        if graph.tilted:
            terms.append((person.count, person.draws, tilt * scale))
        if (y := person.known) is not None:
            mixed = (1 - WRONG_LABELS) * eta[y] / pi[y] + WRONG_LABELS
            terms.append((person.count, ONE, mixed))
    tables: dict[Any, dict[tuple[int, int], Decimal]] = {}
    for link in graph.links:
        kind = people[link.a].cells, people[link.b].cells, link.similar
        if kind not in tables:
            tables[kind] = affinities(graph, design, link, shares)
        first, second = etas[link.a], etas[link.b]
        r = total(c * first[y] * second[z] for (y, z), c in tables[kind].items())
        terms.append((link.count, link.weight, (1 - rho) * r + rho))
    return sum_of_logs(terms)


def moved(x: Vector, direction: Vector, step: Decimal) -> Vector:
    return [a + step * b for a, b in zip(x, direction, strict=True)]


def axes(size: int) -> list[Vector]:
    return [[ONE if i == j else ZERO for i in range(size)] for j in range(size)]


def gradient(f: Callable[[Vector], Decimal], x: Vector) -> Vector:
    """Differences so fine that a double cannot tell them from the derivatives."""
    step, value = Decimal("1e-27"), f(x)
    return [(f(moved(x, axis, step)) - value) / step for axis in axes(len(x))]


def answer(request: Json) -> Json:
    graph, size = read(request), len(request["weights"])

    def value(x: Vector) -> Decimal:
        etas = [probabilities(linear(x[:size], p.x)) for p in graph.people]
        return log_likelihood(graph, request["design"], etas, x[size:-1], x[-1])

    x = exact([*request["weights"], *request["tilt"], request["arbitrary"]])
    slopes = gradient(value, x)
    return {
        "value": value(x),
        "d_weights": slopes[:size],
        "d_tilt": slopes[size:-1],
        "d_arbitrary": slopes[-1],
    }
