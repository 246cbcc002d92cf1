"""The shares, intervals and verdict that held-out scores give (clauses 10.9 to 10.13)."""

from collections import defaultdict
from dataclasses import dataclass, replace
from decimal import Decimal, localcontext
from itertools import permutations

from .accounts import BELIEFS, Account, Opinion, less, mean_of
from .calculus import DIGITS, binomial, normal, root
from .case import Json
from .graph import Graph, of_rows, read, units
from .likelihood import linear, moved, normalised, probabilities
from .maths import HALF, ONE, ZERO, Vector, dot, exact, mean, total

GRID = [(i + HALF) / 500 for i in range(500)]


def logits(scores: Vector) -> Vector:
    return scores + [ZERO] * (len(scores) == 1)


def greatest(values: Vector) -> int:
    return values.index(max(values))


def held_out(request: Json) -> Graph:
    """The graph, in which a person's x is their standard scores, and perhaps h."""
    graph = read(request)
    rows = [linear(exact(request["weights"]), p.x) for p in graph.people]
    centre = mean_of([ONE] * len(rows), rows)
    rows = [less(row, centre) for row in rows]
    spread = mean([max(logits(row)) - min(logits(row)) for row in rows])
    rows = [[f / spread for f in row] for row in rows]
    survey = exact(request.get("survey_weights", []))
    if len(set(survey)) > 1 and not graph.tilted:
        h = less(survey, [mean(survey)] * len(survey))
        scale = Decimal("0.16") / (dot(h, h) / len(h)).sqrt()
        rows = [[*row, scale * own] for row, own in zip(rows, h, strict=True)]
    people = zip(graph.people, rows, strict=True)
    return replace(graph, people=[replace(p, x=tuple(row)) for p, row in people])


@dataclass(frozen=True)
class Voice:
    """One account on one share."""

    say: Decimal
    wary_say: Decimal
    opinion: Opinion
    kept: Decimal

    def span(self) -> Vector:
        # If a part of a class answers as the others do, partners agree by s·(1 − s)·kept,
        # which is (s/π − s)·s. Solved for π, of this class and of the others:
        def most(s: Decimal) -> Decimal:
            return s / (s + (1 - s) * self.kept)

        return [1 - most(1 - self.opinion.share), most(self.opinion.share)]


def says(credits: Vector) -> Vector:
    behind = [credit - max(credits) for credit in credits]
    assert all(abs(b + 5) > Decimal("0.02") for b in behind), "too near the cut"
    return normalised([b.exp() if b >= -5 else ZERO for b in behind])


def density(voices: list[Voice], classes: int) -> Vector:
    def at(s: Decimal, voice: Voice) -> Decimal:
        z = voice.opinion.score(s, voice.opinion.share)
        return voice.say * (-z * z / 2).exp() if abs(z) < 7 else ZERO

    return normalised(
        [(1 - s) ** (classes - 2) * total(at(s, v) for v in voices) for s in GRID]
    )


def interval(voices: list[Voice], estimate: Decimal) -> Vector:
    def end(side: int, level: str) -> Decimal:
        def below(s: Decimal) -> Decimal:
            scores = (v.opinion.score(s, v.span()[side]) for v in voices)
            return dot((v.wary_say for v in voices), map(normal, scores))

        return root(below, Decimal(level))

    return [min(estimate, end(0, "0.025")), max(estimate, end(1, "0.975"))]


def with_shares(etas: list[Vector], masses: Vector, shares: Vector) -> list[Vector]:
    """Offsets multiply each class's odds, so proportional fitting finds them."""
    while True:
        found = mean_of(masses, etas)
        if max(map(abs, less(found, shares))) < Decimal("1e-7"):
            return etas
        factors = [a / b for a, b in zip(shares, found, strict=True)]
        etas = [
            normalised([p * f for p, f in zip(eta, factors, strict=True)])
            for eta in etas
        ]


def cleared(graph: Graph, rows: list[Vector]) -> list[Vector]:
    for cells in zip(*((None, *p.cells) for p in graph.people), strict=True):
        members = defaultdict(list)
        for cell, row in zip(cells, rows, strict=True):
            members[cell].append(row)
        means = {c: mean_of([ONE] * len(own), own) for c, own in members.items()}
        rows = [less(row, means[c]) for c, row in zip(cells, rows, strict=True)]
    return rows


def agreement(graph: Graph, etas: list[Vector]) -> Decimal:
    rows, covariance, variance = cleared(graph, etas), ZERO, ZERO
    for similar in {link.similar for link in graph.links}:
        links = [link for link in graph.links if link.similar == similar]
        weights = [link.weight for link in links]
        sides = [[rows[link.a] for link in links], [rows[link.b] for link in links]]
        centres = [mean_of(weights, side) for side in sides]
        u, v = ([less(r, c) for r in s] for s, c in zip(sides, centres, strict=True))
        covariance += (2 * similar - 1) * dot(weights, map(dot, u, v))
        first, second = (
            mean_of(weights, [[a * b for a in row for b in row] for row in side])
            for side in (u, v)
        )
        variance += total(weights) * dot(first, second)
    return covariance / variance.sqrt()


def known_chance(request: Json, etas: list[Vector], masses: Vector) -> Decimal:
    """How often so few known rows would agree: of all, or of one label, times 2K."""
    known, checks = (of_rows(request, f, len(etas)) for f in ("known", "checks"))
    labels = [b if a is None else a for a, b in zip(known, checks, strict=True)]
    found, classes = [greatest(eta) for eta in etas], range(len(etas[0]))
    told = [(y, k) for y, k in zip(labels, found, strict=True) if y is not None]
    if not told:
        return ONE
    agree, class_of = max(
        (sum(order[y] == k for y, k in told), order) for order in permutations(classes)
    )
    hits = [[eta[k] * (k == greatest(eta)) for k in classes] for eta in etas]
    right, sizes = mean_of(masses, hits), mean_of(masses, etas)
    expected = [right[k] / sizes[k] - Decimal("0.05") for k in class_of]
    chances = [binomial(agree, len(told), mean([expected[y] for y, _ in told]))]
    for label in {y for y, _ in told}:
        own = [k == class_of[y] for y, k in told if y == label]
        chances.append(2 * len(classes) * binomial(sum(own), len(own), expected[label]))
    return min(chances)


def assess(request: Json) -> tuple[Json, set[str]]:
    """The answer, and the names of the doubts that hold."""
    with localcontext(prec=DIGITS):
        graph = held_out(request)
        designs = (
            [request["design"]] if "design" in request else ["random", "nominated"]
        )
        accounts = [Account(graph, d, belief) for d in designs for belief in BELIEFS]
        accounts.sort(key=lambda account: -account.credits[0])
        voices: list[list[Voice]] = [[] for _ in range(graph.classes)]
        plain, wary = (says([a.credits[i] for a in accounts]) for i in (0, 1))
        for account, say, wary_say in zip(accounts, plain, wary, strict=True):
            if say + wary_say > 0:
                opinions, kept = account.opinions(units(request, graph)), account.kept()
                for own, opinion in zip(voices, opinions, strict=True):
                    own.append(Voice(say, wary_say, opinion, kept))
        return conclude(request, accounts[0], voices)


def conclude(
    request: Json, best: Account, voices: list[list[Voice]]
) -> tuple[Json, set[str]]:
    graph, k, prior = best.graph, best.graph.classes, request.get("prior")
    densities = [density(own, k) for own in voices]
    estimates = normalised([dot(GRID, own) for own in densities])
    order = sorted(range(k), key=lambda c: -estimates[c])
    if k == 2:
        larger = dot((max(s, 1 - s) for s in GRID), densities[order[0]])
        estimates[order[0]], estimates[order[1]] = larger, 1 - larger
    if prior is not None and prior < 0.5:
        order.reverse()
    shares = [estimates[c] for c in order]
    intervals = [interval(voices[c], estimates[c]) for c in order]
    look_alikes = max(
        total(v.wary_say * (v.span()[1] - v.opinion.share) for v in own)
        for own in voices
    )

    gain = best.value - (k * (k - 1) - 2) * HALF
    earned = (1 - (6 / max(gain, ONE)) ** 2).max(Decimal("0.01")).sqrt()
    g = [list(p.x[: best.width]) for p in graph.people]
    etas = [probabilities(best.scores(best.x, [earned * f for f in row])) for row in g]
    masses, in_use = (
        best.population()[1],
        exact([prior, 1 - prior]) if prior else shares,
    )
    etas = with_shares([[eta[c] for c in order] for eta in etas], masses, in_use)
    accuracy = dot(masses, map(max, etas)) - look_alikes / 2

    z, left = agreement(graph, etas), cleared(graph, g)
    explained = total(dot(d, d) for d in map(less, g, left))
    slack = (intervals[0][1] - intervals[0][0]) / 4
    low, high = moved(intervals[0], [-ONE, ONE], slack)
    # Each test holds if its first number is below its second.
    tests: dict[str, tuple[Decimal | float, Decimal | float]] = {
        "no-agreement": (z, 2.5),
        "no-gain": (gain, 9),
        "only-controls": (total(map(dot, left, left)), explained / 20),
        "thin-agreement": (z, 4),
        "thin-gain": (gain, 22),
        "inaccurate": (accuracy, 0.8),
        "no-better": (2 * (1 - max(shares)) / 3, 1 - accuracy),
        "wide": (0.25, max(b - a for a, b in intervals)),
        "one-class": (len({greatest(eta) for eta in etas}), 1.5),
        "prior-low": (prior or 1, low),
        "prior-high": (high, prior or 0),
        "known-disagree": (known_chance(request, etas, masses), 0.005),
    }
    for name, (a, b) in tests.items():
        assert abs(float(a) - float(b)) > 0.01 * abs(float(b)), f"too near: {name}"
    doubts = {name for name, (a, b) in tests.items() if float(a) < float(b)}
    if doubts & {"no-agreement", "no-gain", "only-controls"}:
        answer: Json = {"verdict": "no-signal", "intervals": [[0, 1]] * k}
        return answer | {"accuracy": None}, doubts
    answer = {"verdict": "doubtful" if doubts else "reliable", "design": best.design}
    answer |= {"shares": shares, "intervals": intervals, "gain": gain, "z": z}
    answer["accuracy"] = None if doubts - {"inaccurate", "no-better"} else accuracy
    return answer, doubts
