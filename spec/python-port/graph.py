"""From a request's sample to its graph (10.14 to 10.17)."""

from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray
from su_port import Array, Json, numbers, require

Indices = NDArray[np.intp]
NONE = -1


@dataclass
class Graph:
    classes: int
    x: Array
    # The rows of U come first.
    rows: int
    survey: Array
    n: Array
    w: Array
    known: Indices
    group: Indices
    a: Indices
    b: Indices
    omega: Array
    sigma: Array
    partitions: list[Indices]
    gamma: float

    @property
    def tilted(self) -> bool:
        return len(self.x) > self.rows

    @property
    def width(self) -> int:
        return 1 if self.classes == 2 else self.classes

    def degrees(self) -> Array:
        ends, size = np.append(self.a, self.b), len(self.x)
        return sums(ends, np.tile(self.omega, 2), size)

    def with_links(self, keep: NDArray[np.bool_]) -> "Graph":
        a, b, omega, sigma = self.a[keep], self.b[keep], self.omega, self.sigma
        return replace(self, a=a, b=b, omega=omega[keep], sigma=sigma[keep])


def sums(places: Indices, values: Array, size: int = 0) -> Array:
    """The sum of the values, or of the rows, that go to each place."""
    if values.ndim > 1:
        return np.column_stack([sums(places, column, size) for column in values.T])
    return np.bincount(places, values, size).astype(float)


def numbered(keys: Any) -> Indices:
    """A number from 0 for each distinct value or row."""
    return np.unique(keys, axis=0, return_inverse=True)[1].ravel()


def per_row(request: Json, field: str, size: int) -> Indices:
    values = [NONE if value is None else value for value in request.get(field, [])]
    require(len(values) in (0, len(request["unlabeled"])), "dimension-mismatch")
    return np.array(values + [NONE] * (size - len(values)))


def read_pairs(request: Json) -> tuple[Array, list[tuple[int, int, int]]]:
    """Everyone's point, and each distinct pair with its σ (10.14)."""
    points, rows = list(request["unlabeled"]), len(request["unlabeled"])
    links: dict[Any, tuple[int, int, int]] = {}
    for kind, sigma in (("similar", 1), ("dissimilar", -1)):
        named, members = request.get(f"{kind}_rows", []), request.get(kind, [])
        require(all(i < rows for pair in named for i in pair), "id-out-of-range")
        require(len(members) % 2 == 0, "dimension-mismatch")
        firsts = range(len(points), len(points) + len(members), 2)
        points += members
        for a, b in named + [[i, i + 1] for i in firsts]:
            if a != b:
                links.setdefault((min(a, b), max(a, b), sigma), (a, b, sigma))
    return numbers(points), list(links.values())


def weigh_links(pairs: list[tuple[int, int, int]], group: Indices) -> Array:
    """Rows of a, b, σ and ω (10.15)."""
    partners: list[set[int]] = [set() for _ in group]
    for a, b, sigma in pairs:
        if sigma > 0:
            partners[a].add(b)
            partners[b].add(a)
    links = [
        (a, b, sigma, 2 / (2 + len(partners[a] & partners[b])) if sigma > 0 else 1)
        for a, b, sigma in pairs
        if sigma < 0 or group[a] == NONE or group[a] != group[b]
    ]
    for number in set(group) - {NONE}:
        members = np.flatnonzero(group == number).tolist()
        links += [(a, b, 1, 2 / len(members)) for a, b in combinations(members, 2)]
    require(links, "empty-data")
    return np.array(links, dtype=float)


def controls(request: Json, x: Array) -> list[Indices]:
    """Each control's own partitions (10.16)."""
    edges = np.cumsum([0, *request.get("widths", [1] * x.shape[1])])
    own = []
    for j in sorted(set(request.get("controls", []))):
        require(j < len(edges) - 1, "invalid-option")
        features = list(x[:, edges[j] : edges[j + 1]].T)
        for feature in features:
            if len(set(feature)) > 2:
                cuts = np.linspace(0, 1, int(len(x) / max(16, len(x) ** 0.5)) + 1)[1:-1]
                own.append(numbered(np.digitize(feature, np.quantile(feature, cuts))))
        if flags := [feature for feature in features if len(set(feature)) == 2]:
            own.append(numbered(np.column_stack(flags)))
    return own


def matching(cells: Indices, a: Indices, b: Indices) -> float:
    first, second = (
        np.bincount(cells[e], minlength=len(cells)) / len(e) for e in (a, b)
    )
    by_chance = max(1 - first @ second, 1e-9)
    return float(np.clip(1 - np.mean(cells[a] != cells[b]) / by_chance, 0, 1))


def read_graph(request: Json, classes: int) -> Graph:
    require(classes >= 2, "invalid-option")
    (x, pairs), rows = read_pairs(request), len(request["unlabeled"])
    known, group = (per_row(request, field, len(x)) for field in ("known", "groups"))
    require(
        max(*known, *per_row(request, "checks", len(x))) < classes, "invalid-option"
    )
    survey = np.array(request.get("survey_weights", [1] * rows), dtype=float)
    require(len(survey) == rows, "dimension-mismatch")
    require(
        np.isfinite(survey).all() and survey.min() >= 0 < survey.max(), "invalid-weight"
    )
    w = np.pad(survey * survey.sum() / (survey @ survey), (0, len(x) - rows))
    n = np.ones(len(x))
    if len(x) > rows:
        n = w = w + np.bincount([i for pair in pairs for i in pair[:2]], None, len(x))

    links = weigh_links(pairs, group)
    (a, b), (sigma, omega) = links.T[:2].astype(np.intp), links.T[2:]
    partitions = controls(request, x)
    gamma = max([0, *(matching(cells, a, b) for cells in partitions)])
    if len(partitions) > 1:
        crossed = numbered(np.column_stack(partitions))
        thick = np.where(np.bincount(crossed)[crossed] >= 16, crossed, NONE)
        partitions = [*partitions, *partitions, numbered(thick)]
    gamma = request.get("matching", gamma)
    g = Graph(
        classes,
        x,
        rows,
        survey,
        n,
        w,
        known,
        group,
        a,
        b,
        omega,
        sigma,
        partitions,
        gamma,
    )

    d = g.degrees()
    v = np.mean(d * np.maximum(0, d - 1)) / d.mean() ** 2 - 1
    if not g.tilted and v > 0.25 + 4 * np.sqrt(2 / len(d)) / d.mean():
        g.n = (1 + v * d) / (1 + v * d.mean())
    return g


def read_units(request: Json, g: Graph) -> tuple[Indices, Indices]:
    """Each person's unit, and each unit's stratum (10.17)."""
    stratum, unit = (per_row(request, f, len(g.x)) for f in ("strata", "clusters"))
    people = np.arange(len(g.x))
    if "clusters" not in request:
        unit = np.where(g.group == NONE, -1 - people, g.group)
    stratum[g.rows :], unit[g.rows :] = NONE - 1, people[: len(g.x) - g.rows] // 2
    unit = numbered(np.column_stack([stratum, unit]))
    of_unit = np.zeros(unit.max() + 1, dtype=np.intp)
    of_unit[unit] = numbered(stratum)
    return unit, of_unit
