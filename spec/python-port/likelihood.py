"""The pair likelihood and its gradient (10.1 to 10.8), and the posterior (10.12)."""

from dataclasses import dataclass

import numpy as np
from graph import NONE, Graph, numbered, sums
from su_port import Array

EPSILON = 0.02


def logits(scores: Array) -> Array:
    """With a row for each person (10.1)."""
    return np.hstack([scores, 0 * scores]) if scores.shape[1] == 1 else scores


def by_row(x: Array) -> Array:
    return np.asarray(x.sum(axis=1, keepdims=True))


def softmax(f: Array) -> Array:
    odds = np.exp(np.maximum(f - f.max(axis=1, keepdims=True), -30))
    return np.asarray(odds / by_row(odds))


def strangers(g: Graph, mass: Array) -> tuple[Array, list[Array], list[Array]]:
    """π; π(i) at first and after each partition; and each one's S and E (10.5)."""
    pi = mass.sum(axis=0) / mass.sum()
    local, cell_sums = [np.tile(pi, (len(mass), 1))], []
    for cell in g.partitions:
        seen = 0.5 / g.classes + sums(cell, mass)[cell]
        expected = 0.5 / g.classes + sums(cell, by_row(mass) * local[-1])[cell]
        raked = local[-1] * seen / expected
        local.append(raked / by_row(raked))
        cell_sums.append(np.array([seen, expected]))
    return pi, local, cell_sums


def tilde(g: Graph, x: Array) -> Array:
    return np.where(g.sigma[:, None] > 0, x, 1 - x)


def coefficients(g: Graph, design: str, pi: Array, own: Array) -> tuple[Array, Array]:
    """Each link's s and Z (10.6)."""
    p = g.gamma * (own[g.a] + own[g.b]) / 2 + (1 - g.gamma) * pi
    s = 1 / tilde(g, p) if design == "nominated" else np.ones_like(p)
    return s, by_row(s * own[g.a] * tilde(g, own[g.b]))


@dataclass
class Evaluation:
    value: float
    d_scores: Array
    d_theta: Array
    d_rho: float
    eta: Array
    t: Array
    # Each link's term and then each person's, whose derivatives are influences (10.10).
    terms: Array


def evaluate(g: Graph, design: str, f: Array, theta: Array, rho: float) -> Evaluation:
    eta, size, n = softmax(logits(f)), len(f), g.n[:, None]
    boost = np.exp(logits(theta[None]))
    t = 1 / by_row(boost * eta) if g.tilted else np.ones_like(n)  # 10.4
    m = n * t
    ratio = n.sum() / m.sum()
    pi, local, cell_sums = strangers(g, m * eta)
    own, omega, sigma = local[-1], g.omega[:, None], g.sigma[:, None]
    s, z = coefficients(g, design, pi, own)
    first, second = eta[g.a], tilde(g, eta[g.b])
    r = by_row(s * first * second) / z
    mixed = (1 - rho) * r + rho
    told = np.arange(g.classes) == g.known[:, None]
    known = by_row(told * np.log((1 - EPSILON) * eta / pi + EPSILON))  # 10.7
    links, people = omega * np.log(mixed), n * np.log(t * ratio) + known
    value = links.sum() + people.sum() + np.log(g.classes * pi).sum()

    # The six steps of 10.8. G, H(i), H and B are d_eta, d_own, d_pi and d_mass.
    u, pi_a, pi_b = omega * (1 - rho) / (mixed * z), own[g.a], tilde(g, own[g.b])
    p = -sigma * u * s**2 * (first * second - r * pi_a * pi_b) * (design == "nominated")
    d_eta = sums(g.a, u * s * second, size) + sums(g.b, sigma * u * s * first, size)
    d_own = sums(g.a, g.gamma * p / 2 - u * r * s * pi_b, size)
    d_own += sums(g.b, g.gamma * p / 2 - sigma * u * r * s * pi_a, size)
    d_pi = 1 / pi + (1 - g.gamma) * p.sum(axis=0)
    v = told * (1 - EPSILON) / ((1 - EPSILON) * eta + EPSILON * pi)
    d_eta += v
    d_pi -= (v * eta / pi).sum(axis=0)
    d_mass = np.zeros_like(eta)
    for j in reversed(range(len(g.partitions))):
        cell, (seen, expected) = g.partitions[j], cell_sums[j]
        d_log = local[j + 1] * (d_own - by_row(local[j + 1] * d_own))
        d_cell = sums(cell, d_log)[cell]
        d_mass += d_cell / seen - by_row(local[j] * d_cell / expected)
        d_own = d_log / local[j] - m * d_cell / expected
    d_pi += d_own.sum(axis=0)
    d_mass += (d_pi - pi @ d_pi) / m.sum()
    beta = 1 + t * (by_row(eta * d_mass) - ratio)
    pull = -m * beta * boost * g.tilted
    d_eta += m * d_mass + pull
    return Evaluation(
        value=float(value),
        d_scores=(eta * (d_eta - by_row(eta * d_eta)))[:, : g.width],
        d_theta=(pull * eta).sum(axis=0)[: g.width],
        d_rho=float((omega * (1 - r) / mixed).sum()),
        eta=eta,
        t=t.ravel(),
        terms=np.append(links, people + n * beta),
    )


def posterior(g: Graph, eta: Array, shares: Array, usual: float) -> tuple[Array, float]:
    """Belief propagation (10.12)."""
    size, degrees = len(eta), g.degrees()[:, None]
    node = numbered(np.where(g.group == NONE, -1 - np.arange(size), g.group))
    wrong = (g.known[:, None] != NONE) & (g.known[:, None] != np.arange(g.classes))
    evidence = np.maximum(eta, 1e-300) / shares * np.where(wrong, 0.02 / g.classes, 1)
    field = sums(node, np.log(evidence)) + np.log(shares)
    atom = numbered(np.column_stack([np.zeros(size), *g.partitions]))
    extra = 50 * shares / (atom.max() + 1) / np.bincount(atom)[atom, None]
    g = g.with_links(node[g.a] != node[g.b])
    a, b, omega = node[g.a], node[g.b], g.omega[:, None]

    belief, rho, totals = eta, float(np.clip(usual, 0.002, 0.998)), field
    to_a, to_b = np.zeros((2, len(a), g.classes))
    for _ in range(200):
        pi, local, _sums = strangers(g, degrees * belief + extra)
        s, z = coefficients(g, "nominated", pi, local[-1])
        first, second = softmax(totals[a] - to_a), softmax(totals[b] - to_b)
        from_b, from_a = s / z * tilde(g, second), s / z * first
        from_a = np.where(g.sigma[:, None] > 0, from_a, by_row(from_a) - from_a)
        to_a = 0.4 * to_a + 0.6 * omega * np.log(rho + (1 - rho) * from_b)
        to_b = 0.4 * to_b + 0.6 * omega * np.log(rho + (1 - rho) * from_a)
        totals = field + sums(a, to_a, len(field)) + sums(b, to_b, len(field))
        belief = softmax(totals)[node]
        arbitrary = omega * rho / (rho + (1 - rho) * by_row(first * from_b))
        rho = (10 * usual + arbitrary.sum()) / (10 + omega.sum())
        rho = float(np.clip(rho, 0.002, 0.998))
    return belief, rho
