"""What one account of the pairs says of the shares (clauses 10.9 to 10.11).

An influence is taken from its definition: someone is counted a little more often.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

from .calculus import STEP, climb, is_positive, shifted
from .graph import Graph
from .likelihood import axes, log_likelihood, moved, normalised, probabilities, tilts
from .maths import ONE, ZERO, Vector, dot, total
from .solve import solve_linear

PRECISION = Decimal("0.001")
Z = Decimal("1.959963984540054")
# α, α′, the handicap and the wary one.
BELIEFS = {
    "sound": (Decimal("0.1"), 200 * ONE, 0, 0),
    "noisy": (ONE, 4 * ONE, 4, 1),
}


def mean_of(masses: Vector, rows: list[Vector]) -> Vector:
    return [dot(masses, column) / total(masses) for column in zip(*rows, strict=True)]


def less(row: Vector, other: Vector) -> Vector:
    return moved(row, other, -ONE)


@dataclass(frozen=True)
class Opinion:
    share: Decimal
    size: Decimal

    def score(self, s: Decimal, found: Decimal) -> Decimal:
        return (s - found) * (self.size / (s * (1 - s))).sqrt()


class Account:
    """Each person's x holds their standard scores, and perhaps h.

    The parameters are a row for each of those and for the constant, θ where it has any effect,
    and the logit of ρ.
    """

    def __init__(self, graph: Graph, design: str, belief: str) -> None:
        self.graph, self.design, self.belief = graph, design, BELIEFS[belief]
        self.width = 1 if graph.classes == 2 else graph.classes
        self.size = self.width * (len(graph.people[0].x) + 1)
        self.lumps, self.lump_of, self.lump_of_link = graph.lumped()

        start = [ZERO] * (self.size + self.width * graph.tilted)
        for k in range(self.width):
            start[k * self.width + k] = Decimal(3)
        start.append((self.belief[0] / self.belief[1]).ln())
        self.x, self.curvature = climb(lambda x: self.objective(self.lumps, x), start)
        self.value = self.objective(self.lumps, self.x)
        degrees = graph.degrees()
        recurrence = max(ONE, dot(degrees, degrees) / total(degrees))
        self.credits = [self.value / recurrence.sqrt() - h for h in self.belief[2:]]

    def scores(self, x: Vector, inputs: Vector) -> Vector:
        """`inputs` times as many of the first rows."""
        rows = x[: len(inputs) * self.width]
        return [dot(inputs, rows[k :: self.width]) for k in range(self.width)]

    def parts(self, x: Vector) -> tuple[list[Vector], Vector, Decimal]:
        """Each lump's η, and then θ and ρ."""
        etas = [probabilities(self.scores(x, [*p.x, ONE])) for p in self.lumps.people]
        return etas, x[self.size : -1] or [ZERO] * self.width, probabilities(x[-1:])[0]

    def objective(self, lumps: Graph, x: Vector) -> Decimal:
        (etas, theta, rho), (a, b, *_) = self.parts(x), self.belief
        prior = a * (rho * (a + b) / a).ln() + b * ((1 - rho) * (a + b) / b).ln()
        prior -= PRECISION * dot(x[:-1], x[:-1]) / 2
        return log_likelihood(lumps, self.design, etas, theta, rho) + prior

    def shares(self, lumps: Graph, x: Vector) -> Vector:
        etas, theta, _ = self.parts(x)
        people = zip(lumps.people, tilts(lumps, etas, theta), strict=True)
        return mean_of([p.count * p.weight * t for p, t in people], etas)

    def population(self) -> tuple[list[Vector], Vector]:
        """Each person's η and μ."""
        lumped, theta, _ = self.parts(self.x)
        etas = [lumped[place] for place in self.lump_of]
        people = zip(self.graph.people, tilts(self.graph, etas, theta), strict=True)
        return etas, normalised([p.weight * t for p, t in people])

    def nudged(self, field: str) -> Iterator[Graph]:
        """The lumps, with a little more of each person, or of each link, in turn."""
        items = getattr(self.lumps, field)
        for i, item in enumerate(items):
            more = replace(item, count=item.count + STEP)
            changes: dict[str, Any] = {field: [*items[:i], more, *items[i + 1 :]]}
            yield replace(self.lumps, **changes)

    def variance(self, k: int, units: list[tuple[Any, Any]]) -> Decimal:
        x, share = self.x, self.shares(self.lumps, self.x)[k]
        near = (self.shares(self.lumps, moved(x, axis, STEP)) for axis in axes(len(x)))
        slopes = [(shares[k] - share) / STEP for shares in near]
        # Only directions that the scores leave to the prior may reach the eigenvalues' floor.
        assert is_positive(shifted(self.curvature, Decimal("-0.00099")))
        lever = solve_linear(self.curvature, slopes)

        # By the implicit function theorem, the peak moves the share by the change in this.
        def pull(lumps: Graph) -> Decimal:
            ahead = self.objective(lumps, moved(x, lever, STEP))
            return (ahead - self.objective(lumps, x)) / STEP + self.shares(lumps, x)[k]

        usual = pull(self.lumps)
        people, links = (
            [(pull(lumps) - usual) / STEP for lumps in self.nudged(field)]
            for field in ("people", "links")
        )
        totals, variance = dict.fromkeys(units, ZERO), ZERO
        for unit, place in zip(units, self.lump_of, strict=True):
            totals[unit] += people[place]
        for link, place in zip(self.graph.links, self.lump_of_link, strict=True):
            touched = {units[link.a], units[link.b]}
            variance -= (len(touched) - 1) * links[place] ** 2
            for unit in touched:
                totals[unit] += links[place]
        strata = defaultdict(list)
        for (stratum, _), value in totals.items():
            strata[stratum].append(value)
        for values in strata.values():
            n, squares = len(values), dot(values, values)
            variance += (
                (n * squares - total(values) ** 2) / (n - 1) if n > 1 else squares
            )
        return max(variance, dot(slopes, lever))

    def opinions(self, units: list[tuple[Any, Any]]) -> list[Opinion]:
        etas, masses = self.population()
        of_unit: dict[tuple[Any, Any], Decimal] = defaultdict(Decimal)
        for unit, mass in zip(units, masses, strict=True):
            if mass > 0:
                of_unit[unit] += mass
        squares = [mass * mass for mass in of_unit.values()]
        count = Decimal(len(of_unit) - len({stratum for stratum, _ in of_unit}))
        nu = max(ONE, min(count, total(squares) ** 2 / dot(squares, squares)))
        # The Cornish-Fisher series for Student's quantile.
        t = Z + (Z**3 + Z) / (4 * nu) + (5 * Z**5 + 16 * Z**3 + 3 * Z) / (96 * nu**2)
        t += (3 * Z**7 + 19 * Z**5 + 17 * Z**3 - 15 * Z) / (384 * nu**3)

        # Two shares sum to 1, and so vary alike.
        variances = [self.variance(k, units) for k in range(self.width)] * 2
        opinions, q = [], dot(masses, masses)
        for k, share in enumerate(mean_of(masses, etas)):
            doubt = dot(masses, [min(eta[k], 1 - eta[k]) for eta in etas])
            variance = (t / Z) ** 2 * variances[k] + (doubt / 4) ** 2
            size = (share * (1 - share) + q) / (variance + q * q)
            opinions.append(Opinion(share, size))
        return opinions

    def kept(self) -> Decimal:
        etas = self.population()[0]
        centre = mean_of(self.graph.degrees(), etas)
        e = [less(eta, centre) for eta in etas]
        partners = defaultdict(list)
        for link in self.graph.links:
            if link.similar:
                partners[link.a].append(link.b)
                partners[link.b].append(link.a)
        middles = {i: some for i, some in partners.items() if len(some) > 1}
        firsts = [total(dot(e[i], e[j]) for j in some) for i, some in middles.items()]
        seconds = [
            total(dot(e[a], e[b]) for a in some for b in some if a != b)
            / (len(some) - 1)
            for some in middles.values()
        ]
        sound = ONE
        if len(middles) >= 30 and total(firsts) > 0:
            ratio = total(seconds) / total(firsts)
            residuals = moved(seconds, firsts, -ratio)
            sound = ratio + dot(residuals, residuals).sqrt() / total(firsts)
        rho = self.parts(self.x)[2]
        return min(ONE, (1 - rho) / min(ONE, max(sound, Decimal("0.01"))))
