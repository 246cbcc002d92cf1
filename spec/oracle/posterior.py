"""The posterior of clause 10.12, by listing every way to class the nodes."""

from collections import Counter
from decimal import Decimal
from itertools import product
from typing import Any

from .case import Json
from .graph import Graph, Link, of_rows, read
from .likelihood import WRONG_LABELS, affinities, normalised, strangers
from .maths import ONE, ZERO, Vector, exact, total

LEAST_RHO = Decimal("0.002")
PRIOR_LINKS, PRIOR_MEMBERS = 10, 50


def trees(nodes: list[int], links: list[Link]) -> list[list[int]]:
    tree = {node: [node] for node in nodes}
    for link in links:
        first, second = tree[nodes[link.a]], tree[nodes[link.b]]
        assert first is not second, "with a loop, the answer is left open"
        tree |= dict.fromkeys(first + second, first + second)
    return [members for node, members in tree.items() if node == members[0]]


def fields(request: Json, graph: Graph, nodes: list[int]) -> dict[int, Vector]:
    """The prior once, and then each person's evidence."""
    shares = exact(request["shares"])
    field = {node: list(shares) for node in nodes}
    rows = zip(nodes, graph.people, request["probabilities"], strict=True)
    for node, person, eta in rows:
        for k, share in enumerate(shares):
            field[node][k] *= Decimal(eta[k]) / share
            if person.known not in (None, k):
                field[node][k] *= WRONG_LABELS / graph.classes
    return field


def member_masses(graph: Graph, beliefs: list[Vector], shares: Vector) -> list[Vector]:
    sizes = Counter(person.cells for person in graph.people)
    extra = [ONE * PRIOR_MEMBERS / len(sizes) / sizes[p.cells] for p in graph.people]
    return [
        [degree * p + more * share for p, share in zip(belief, shares, strict=True)]
        for degree, more, belief in zip(graph.degrees(), extra, beliefs, strict=True)
    ]


def answer(request: Json) -> Json:
    graph, shares = read(request), exact(request["shares"])
    groups: list[Any] = of_rows(request, "groups", len(graph.people))
    nodes = [i if g is None else groups.index(g) for i, g in enumerate(groups)]
    links = [link for link in graph.links if nodes[link.a] != nodes[link.b]]
    assert all(link.weight == 1 for link in links)
    field, forest = fields(request, graph, nodes), trees(nodes, links)
    expected = Decimal(request.get("arbitrary", "0.1"))
    rho = max(expected, LEAST_RHO)
    beliefs = [exact(eta) for eta in request["probabilities"]]

    while True:
        around = strangers(graph, member_masses(graph, beliefs, shares))
        marginals = {node: [ZERO] * graph.classes for node in nodes}
        arbitrary = PRIOR_LINKS * expected
        for tree in forest:
            own = [e for e in links if nodes[e.a] in tree]
            tables = [affinities(graph, "nominated", e, around) for e in own]
            whole = wrong = ZERO
            for classes in product(range(graph.classes), repeat=len(tree)):
                y, chance, blame = dict(zip(tree, classes, strict=True)), ONE, ZERO
                for link, table in zip(own, tables, strict=True):
                    ends = y[nodes[link.a]], y[nodes[link.b]]
                    psi = rho + (1 - rho) * table.get(ends, ZERO)
                    chance, blame = chance * psi, blame + rho / psi
                for node, k in y.items():
                    chance *= field[node][k]
                for node, k in y.items():
                    marginals[node][k] += chance
                whole, wrong = whole + chance, wrong + chance * blame
            arbitrary += wrong / whole
        before = [rho, *(p for belief in beliefs for p in belief)]
        beliefs = [normalised(marginals[node]) for node in nodes]
        rho = min(max(arbitrary / (PRIOR_LINKS + len(links)), LEAST_RHO), 1 - LEAST_RHO)
        after = [rho, *(p for belief in beliefs for p in belief)]
        change = total(abs(a - b) for a, b in zip(after, before, strict=True))
        if change < Decimal("1e-9"):
            return {"probabilities": beliefs, "arbitrary": rho}
