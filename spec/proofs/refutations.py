"""Claims about losses and programs that look right, and are not."""

from collections.abc import Iterator

from .formulas import LOSS
from .logic import HALF, Theorem, absolute, both, choose, greatest, implies, reals

z, x, y, pi, bound = reals("z x y pi bound")


def refutations() -> Iterator[Theorem]:
    """Each near miss here is the very statement that is refuted."""
    hinge, step, loss = LOSS["hinge"], LOSS["zero-one"], LOSS["double-hinge"]
    yield Theorem(
        "hinge-breaks-the-identity",
        "2.2",
        [],
        implies(z != 0, hinge(z) - hinge(-z) != -z),
        hinge(z) - hinge(-z) == -z,
    )
    chord = (step(x) + step(y)) / 2
    yield Theorem(
        "zero-one-is-not-convex",
        "2.2",
        [],
        implies(both(x < -y, y > 0), step((x + y) / 2) > chord),
        step((x + y) / 2) <= chord,
    )
    # Hold the weights and every other slack still, and let `rest` be their cost. Then one
    # point's slacks, with q = 1/n_U, take the objective below any bound.
    q, rest = reals("q rest")
    m = 2 * pi - 1
    for name, priors, costs in (
        ("the-authors-costs", pi > HALF, (-(1 - pi) / m, -pi / m)),
        ("the-risks-costs", pi != HALF, (pi / m, -(1 - pi) / m)),
    ):
        floors = reals("xi zeta")
        start = rest + q * (costs[0] * floors[0] + costs[1] * floors[1])
        far = (greatest(start - bound, 0) + 1) / q
        slacks = [
            floor + choose(cost < 0, far / absolute(cost), 0)
            for floor, cost in zip(floors, costs, strict=True)
        ]
        objective = rest + q * (costs[0] * slacks[0] + costs[1] * slacks[1])
        yield Theorem(
            f"two-slack-qp-is-unbounded/{name}",
            "5.4",
            [
                pi > 0,
                pi < 1,
                priors,
                q > 0,
                floors[0] == loss(-z),
                floors[1] == loss(z),
            ],
            both(slacks[0] >= loss(-z), slacks[1] >= loss(z), objective < bound),
            objective >= bound,
        )
