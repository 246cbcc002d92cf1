"""A `fit` request as an objective, and the answers of ports that misread it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal

from . import solve
from .case import Json, trap
from .maths import (
    ONE,
    ZERO,
    Group,
    Item,
    Term,
    Vector,
    dot,
    exact,
    group,
    idf,
    risk_terms,
    similar_share,
    standard_scale,
    unit_length,
)


def scaled(items: Group[Item], factor: Decimal) -> Group[Item]:
    return [(factor * w, x) for w, x in items]


def misweighted(
    prior: Decimal, similar: Group[Item]
) -> Iterator[tuple[str, Group[Item]]]:
    """The similar points as ports with a mistake in clause 3.2 weigh them."""
    yield "dividing the similar points' sum by n_S, not 2·n_S", scaled(similar, 2 * ONE)
    yield "using only the first member of each pair", scaled(similar[::2], 2 * ONE)
    yield "π in place of π_S", scaled(similar, prior / similar_share(prior))


@dataclass(frozen=True)
class Problem:
    loss: str
    prior: Decimal
    penalty: Vector
    similar: Group[Vector]
    dissimilar: Group[Vector]
    unlabeled: Group[Vector]
    # Each column's centre and divisor.
    scaling: list[tuple[Decimal, Decimal]]

    @staticmethod
    def read(request: Json) -> "Problem":
        rows = [exact(x) for x in request.get("unlabeled", [])]
        weights = exact(request.get("survey_weights", [1] * len(rows)))

        def members(kind: str) -> Group[Vector]:
            if pairs := request.get(f"{kind}_rows"):
                return group(
                    [rows[i] for pair in pairs for i in pair],
                    [weights[i] * weights[j] for i, j in pairs for _ in range(2)],
                )
            return group([exact(x) for x in request.get(kind, [])])

        s, d, u = members("similar"), members("dissimilar"), group(rows, weights)
        reference = u or group([x for _, x in s + d])
        columns = [[(w, x[j]) for w, x in reference] for j in range(len((s + d)[0][1]))]
        is_scaled = request.get("scale") == "standard"
        scaling = [standard_scale(x) if is_scaled else (ZERO, ONE) for x in columns]

        factors = [idf(x) for x in columns]

        def features(x: Vector) -> Vector:
            if request.get("scale") == "tf-idf":
                x = unit_length([a * f for a, f in zip(x, factors, strict=True)])
            return [(a - c) / k for a, (c, k) in zip(x, scaling, strict=True)] + [ONE]

        s, d, u = ([(w, features(x)) for w, x in points] for points in (s, d, u))
        penalty = [Decimal(request["lambda"])] * (len(scaling) + 1)
        return Problem(
            request["loss"], Decimal(request["prior"]), penalty, s, d, u, scaling
        )

    def terms(self) -> list[Term[Vector]]:
        return risk_terms(self.prior, self.similar, self.dissimilar, self.unlabeled)

    def objective(self, w: Vector) -> Decimal:
        return solve.objective(self.loss, self.terms(), self.penalty, w)

    def minimiser(self) -> Vector:
        return solve.minimise(self.loss, self.terms(), self.penalty)

    def in_input_units(self, w: Vector) -> Vector:
        slopes = [a / s for a, (_, s) in zip(w, self.scaling, strict=False)]
        return [*slopes, w[-1] - dot(slopes, (c for c, _ in self.scaling))]

    def answer(self) -> Vector:
        return self.in_input_units(self.minimiser())

    def traps(self) -> Iterator[Json]:
        for mistake, similar in misweighted(self.prior, self.similar):
            wrong = replace(self, similar=similar)
            yield trap("3.2", mistake, weights=wrong.answer())
        for mistake, penalty in (
            ("λ‖w‖² in place of (λ/2)‖w‖²", [2 * p for p in self.penalty]),
            ("an unpenalised constant", [*self.penalty[:-1], ZERO]),
            (
                "summing over the unlabeled points, not averaging",
                [p / len(self.unlabeled) for p in self.penalty],
            ),
        ):
            yield trap("5.1", mistake, weights=replace(self, penalty=penalty).answer())
