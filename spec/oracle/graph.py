"""A request's sample as a graph (clauses 10.14 to 10.17)."""

from collections import Counter
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import accumulate, combinations
from typing import Any

from .case import Json
from .maths import ONE, ZERO, Vector, dot, exact, total

LEAST_CELL = 16


@dataclass(frozen=True)
class Person:
    # What the scores are a function of.
    x: tuple[Decimal, ...]
    draws: Decimal
    weight: Decimal
    known: int | None
    # Their cell in each partition.
    cells: tuple[Any, ...] = ()
    # How many such people there are.
    count: Decimal = ONE


@dataclass(frozen=True)
class Link:
    a: int
    b: int
    similar: bool
    weight: Decimal = ONE
    count: Decimal = ONE

    def fits(self, first: int, second: int) -> bool:
        return (first == second) == self.similar


@dataclass(frozen=True)
class Graph:
    classes: int
    people: list[Person]
    links: list[Link]
    tilted: bool
    matching: Decimal

    def degrees(self) -> Vector:
        degrees = [ZERO] * len(self.people)
        for link in self.links:
            degrees[link.a] += link.weight
            degrees[link.b] += link.weight
        return degrees

    def lumped(self) -> tuple["Graph", list[int], list[int]]:
        """The same graph with equal people counted together, and so equal links.

        Also returns where each person and each link went.
        """
        people = Counter(self.people)
        places = {person: place for place, person in enumerate(people)}
        place = [places[person] for person in self.people]
        moved = [replace(e, a=place[e.a], b=place[e.b]) for e in self.links]
        links = Counter(moved)
        numbers = {link: number for number, link in enumerate(links)}
        lumped = replace(
            self,
            people=[replace(p, count=Decimal(n)) for p, n in people.items()],
            links=[replace(e, count=Decimal(n)) for e, n in links.items()],
        )
        return lumped, place, [numbers[link] for link in moved]


def of_rows(request: Json, field: str, people: int) -> list[Any]:
    """A field that has an entry for each row of U, with None for everyone else."""
    values: list[Any] = request.get(field, [])
    return values + [None] * (people - len(values))


def given_pairs(request: Json) -> tuple[list[list[float]], list[Link]]:
    """Every point, and a link for each distinct pair of two."""
    points = list(request["unlabeled"])
    links: dict[tuple[str, int, int], Link] = {}
    for kind in ("similar", "dissimilar"):
        members = request.get(kind, [])
        own = [[i, i + 1] for i in range(len(points), len(points) + len(members), 2)]
        points += members
        for a, b in request.get(f"{kind}_rows", own):
            if a != b:
                link = Link(a, b, kind == "similar")
                links.setdefault((kind, min(a, b), max(a, b)), link)
    # Whether equal points are one person is left open.
    assert len({tuple(x) for x in points}) == len(points)
    return points, list(links.values())


def weighted_links(given: list[Link], groups: list[int | None]) -> list[Link]:
    partners: list[set[int]] = [set() for _ in groups]
    for link in given:
        if link.similar:
            partners[link.a].add(link.b)
            partners[link.b].add(link.a)
    assert all(len(some) <= 32 for some in partners)
    links = [
        replace(e, weight=2 * ONE / (2 + len(partners[e.a] & partners[e.b])))
        if e.similar
        else e
        for e in given
        if not e.similar or groups[e.a] is None or groups[e.a] != groups[e.b]
    ]
    for group in sorted({g for g in groups if g is not None}):
        members = [i for i, g in enumerate(groups) if g == group]
        assert len(members) <= 7
        weight = 2 * ONE / len(members)
        links += [Link(a, b, True, weight) for a, b in combinations(members, 2)]
    return links


def by_activity(graph: Graph) -> Graph:
    degrees, n = graph.degrees(), Decimal(len(graph.people))
    mean = total(degrees) / n
    v = total(d * max(ZERO, d - 1) for d in degrees) / n / mean**2 - 1
    if graph.tilted or v <= Decimal("0.25") + 4 * (2 / n).sqrt() / mean:
        return graph
    people = [
        replace(p, draws=(1 + v * d) / (1 + v * mean))
        for p, d in zip(graph.people, degrees, strict=True)
    ]
    return replace(graph, people=people)


def partitions(request: Json, points: list[list[float]]) -> list[list[Any]]:
    """Each person's cell, for each partition in the list."""
    edges = [0, *accumulate(request.get("widths", [1] * len(points[0])))]
    own: list[list[Any]] = [
        [tuple(x[edges[j] : edges[j + 1]]) for x in points]
        for j in sorted(request.get("controls", []))
    ]
    # How numbers are cut is left open.
    assert all(len(set(v)) == 2 for cells in own for v in zip(*cells, strict=True))
    if len(own) < 2:
        return own
    crossed = list(zip(*own, strict=True))
    sizes = Counter(crossed)
    return [*own, *own, [c if sizes[c] >= LEAST_CELL else None for c in crossed]]


def read(request: Json) -> Graph:
    points, given = given_pairs(request)
    size, tilted = len(points), "similar" in request or "dissimilar" in request
    survey = exact(request.get("survey_weights", [1] * len(request["unlabeled"])))
    kish = [w * total(survey) / dot(survey, survey) for w in survey]
    kish += [ZERO] * (size - len(kish))
    ends = Counter(i for link in given for i in (link.a, link.b))
    known, cells = of_rows(request, "known", size), partitions(request, points)
    people = [
        Person(
            tuple(exact(points[i])),
            draws=kish[i] + ends[i] if tilted else ONE,
            weight=kish[i] + ends[i] * tilted,
            known=known[i],
            cells=tuple(partition[i] for partition in cells),
        )
        for i in range(size)
    ]
    links = weighted_links(given, of_rows(request, "groups", size))
    # γ may be estimated, so a request gives it unless every estimate would be 1.
    if cells and "matching" not in request and request.get("design") != "random":
        assert all(people[e.a].cells == people[e.b].cells for e in links)
    classes = request.get("n_classes", len(request.get("shares", "+-")))
    matching = Decimal(request.get("matching", 1))
    return by_activity(Graph(classes, people, links, tilted, matching))


def units(request: Json, graph: Graph) -> list[tuple[Any, Any]]:
    """Each person's stratum and unit."""
    size, rows = len(graph.people), len(request["unlabeled"])
    strata, clusters, groups = (
        of_rows(request, field, size) for field in ("strata", "clusters", "groups")
    )
    # Otherwise a port may find units of its own among the pairs.
    assert "clusters" in request or not any(f.endswith("_rows") for f in request)

    def unit(i: int) -> tuple[Any, Any]:
        if i >= rows:
            return "members", (i - rows) // 2
        if clusters[i] is not None:
            return strata[i], clusters[i]
        return strata[i], ("alone", i) if groups[i] is None else groups[i]

    return [unit(i) for i in range(size)]
