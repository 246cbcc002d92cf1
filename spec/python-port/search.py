"""A plain search (10.18). It is not sulearn's: one start, one penalty and no further checks."""

from collections.abc import Callable
from dataclasses import replace
from itertools import permutations

import numpy as np
from assessment import clear, climb, standardiser
from graph import NONE, Graph, Indices, numbered
from likelihood import evaluate, logits
from numpy.typing import NDArray
from su_port import Array, with_constant


def folds(g: Graph) -> Indices:
    """Copies of a row stay together, and so does each group."""
    copy = numbered(g.x)
    block = np.arange(len(copy))[np.unique(copy, return_index=True)[1]][copy]
    for number in set(g.group) - {NONE}:
        block[np.isin(block, block[g.group == number])] = block[g.group == number].min()
    return np.random.default_rng(0).permutation(len(block))[block] % 5


def without(g: Graph, out: NDArray[np.bool_]) -> Graph:
    g = g.with_links(~out[g.a] & ~out[g.b])
    return replace(g, n=g.n * ~out, known=np.where(out, NONE, g.known))


def start(g: Graph, phi: Array) -> Array:
    """Clusters people along the directions in which partners agree, and regresses on those."""
    x = clear(g, phi[:, :-1])
    alike = (x[g.a].T * g.omega * g.sigma) @ x[g.b]
    z = x @ np.linalg.eigh(alike + alike.T)[1][:, 1 - g.classes :]
    draws, tries = np.random.default_rng(0), []
    for _ in range(5):
        centres = draws.choice(z, g.classes, replace=False)
        for _ in range(10):
            distances = ((z[:, None] - centres) ** 2).sum(axis=2)
            member = np.eye(g.classes)[distances.argmin(axis=1)]
            centres = member.T @ z / (member.sum(axis=0)[:, None] + 1e-9)
        tries.append((distances.min(axis=1).sum(), member))
    member = min(tries, key=lambda found: found[0])[1]
    targets = 4 * member[:, : g.width] - 2
    return np.asarray(np.linalg.lstsq(phi, targets, rcond=None)[0])


def train(g: Graph, design: str, phi: Array, w: Array) -> Array:
    def objective(x: Array) -> tuple[float, Array]:
        rows = x.reshape(-1, g.width)
        found = evaluate(g, design, phi @ rows[:-1], rows[-1], 0.1)
        slope = np.append(phi.T @ found.d_scores, found.d_theta)
        return found.value - float(x @ x) / 2, slope - x

    x = climb(objective, np.append(w, np.zeros(g.width)), 1e-4)
    return x.reshape(-1, g.width)[:-1]


def aligned(f: Array, like: Array) -> Array:
    """The scores, with their classes in the order that best follows `like`."""
    if f.shape[1] == 1:
        return f if (f * like).sum() >= 0 else -f
    orders = (f[:, order] for order in permutations(range(f.shape[1])))
    return max(orders, key=lambda own: (own * like).sum())


def search(g: Graph, design: str) -> tuple[Array, Callable[[Array], Array]]:
    """Everyone's held-out scores, and the saved classifier's standard scores of any points."""

    def features(x: Array) -> Array:
        return with_constant((x - g.x.mean(axis=0)) / (g.x.std(axis=0) + 1e-12))

    def fit(part: Graph) -> Array:
        w, told = start(part, phi), part.known != NONE
        if told.any():
            labels = np.eye(g.classes)[part.known[told]]
            f = logits(phi[told] @ w)
            order = max(
                permutations(range(g.classes)), key=lambda o: (f[:, o] * labels).sum()
            )
            w = w[:, order] if g.width > 1 else w * (1 - 2 * order[0])
        return train(part, design, phi, w)

    phi, fold = features(g.x), folds(g)
    w = fit(g)
    standard = standardiser(phi @ w)
    held_out = standard(phi @ w)
    saved = held_out.copy()
    for k in range(5):
        f = phi @ fit(without(g, fold == k))
        held_out[fold == k] = aligned(standardiser(f)(f), saved)[fold == k]
    return held_out, lambda x: standard(features(x) @ w)
