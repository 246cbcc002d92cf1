"""From held-out scores to shares, intervals and a verdict (10.9 to 10.11, and 10.13)."""

import math
from collections.abc import Callable
from itertools import permutations

import numpy as np
from graph import NONE, Graph, Indices, per_row, read_units, sums
from likelihood import Evaluation, by_row, evaluate, logits, softmax
from su_port import Array, Json, with_constant

Z = 1.959964
GRID = (np.arange(4000) + 0.5) / 4000


def climb(f: Callable[[Array], tuple[float, Array]], x: Array, enough: float) -> Array:
    """BFGS, until a step would gain less than `enough`. Any optimiser would do."""
    (value, slope), eye = f(x), np.eye(len(x))
    inverse = eye / 10
    for _ in range(1000):
        step = inverse @ slope
        if step @ slope < enough:
            break
        step /= max(1, abs(step).max())
        while not (ahead := f(x + step))[0] >= value:
            step /= 2
        if (bend := step @ (slope - ahead[1])) > 0:
            mix = eye - np.outer(step, slope - ahead[1]) / bend
            inverse = mix @ inverse @ mix.T + np.outer(step, step) / bend
        x, (value, slope) = x + step, ahead
    return x


def standardiser(f: Array) -> Callable[[Array], Array]:
    """What brings these scores to mean 0, and their logits to a mean distance of 1 (10.18)."""
    centre = f.mean(axis=0)
    spread = max(np.ptp(logits(f - centre), axis=1).mean(), 1e-150)
    return lambda scores: (scores - centre) / spread


class Account:
    """One account at its peak (10.9). x is C, c and o, row after row; then θ and logit ρ."""

    def __init__(self, g: Graph, scores: Array, design: str, noisy: bool) -> None:
        self.g, self.design, self.inputs = g, design, with_constant(scores)
        self.alpha = np.array([1, 4] if noisy else [0.1, 200])
        if not g.tilted and np.ptp(g.survey) > 0:
            h = 0.16 * (g.survey - g.survey.mean()) / g.survey.std()
            self.inputs = with_constant(np.column_stack([scores, h]))
        peaks = []
        for offset in (1, -1) if g.classes == 2 else (0,):
            rows = np.eye(self.inputs.shape[1] + 1, g.width) * 1.65 * np.log2(g.classes)
            rows[-2, 0] = offset
            start = np.append(rows, np.log(self.alpha[0] / self.alpha[1]))
            peaks.append(climb(self.objective, start, 1e-10))
        self.x = max(peaks, key=lambda x: self.objective(x)[0])
        q, d = self.objective(self.x)[0], g.degrees()
        self.gain = q - (g.classes * (g.classes - 1) - 2) / 2
        handicaps = noisy * np.array([4, 1])
        self.credits = q / np.sqrt(max(1, d @ d / d.sum())) - handicaps
        self.peak = self.at(self.x)
        self.mu, self.shares = self.population(self.peak)

    def unpack(self, x: Array) -> tuple[Array, Array, float]:
        rows = x[:-1].reshape(-1, self.g.width)
        return rows[:-1], rows[-1], 1 / (1 + math.exp(-x[-1]))

    def at(self, x: Array) -> Evaluation:
        rows, theta, rho = self.unpack(x)
        return evaluate(self.g, self.design, self.inputs @ rows, theta, rho)

    def objective(self, x: Array) -> tuple[float, Array]:
        found, rho, alpha = self.at(x), self.unpack(x)[2], self.alpha
        prior = alpha @ np.log(np.array([rho, 1 - rho]) * alpha.sum() / alpha)
        slope = (
            np.append(self.inputs.T @ found.d_scores, found.d_theta) - 0.001 * x[:-1]
        )
        d_logit = found.d_rho * rho * (1 - rho) + alpha[0] - alpha.sum() * rho
        return found.value + prior - 0.001 * x[:-1] @ x[:-1] / 2, np.append(
            slope, d_logit
        )

    def population(self, found: Evaluation) -> tuple[Array, Array]:
        mu = self.g.w * found.t / (self.g.w @ found.t)
        return mu, mu @ found.eta

    def sizes(self, unit: Indices, stratum: Indices) -> Array:
        """The draws that each class's share is worth (10.10)."""
        g, mu, eta, step = self.g, self.mu, self.peak.eta, 1e-5
        near, slope = self.x + step * np.eye(len(self.x)), self.objective(self.x)[1]
        bends = np.array([slope - self.objective(x)[1] for x in near]) / step
        values, vectors = np.linalg.eigh((bends + bends.T) / 2)
        inverse = vectors / np.maximum(abs(values), 0.001) @ vectors.T
        slopes = np.array([self.population(self.at(x))[1] - self.shares for x in near])

        variances, n = [], np.bincount(stratum)[stratum]
        for k, d_share in enumerate(slopes.T / step):
            lever = inverse @ d_share
            length = step / max(float(np.linalg.norm(lever)), 1e-100)
            influence = (
                self.at(self.x + length * lever).terms - self.peak.terms
            ) / length
            links, people = influence[: len(g.a)], influence[len(g.a) :]
            between = links * (unit[g.a] != unit[g.b])
            totals = sums(unit, people + mu * (eta[:, k] - self.shares[k]))
            totals += sums(unit[g.a], links, len(n)) + sums(unit[g.b], between, len(n))
            about = totals - sums(stratum, totals)[stratum] / n
            spread = np.where(n > 1, n / np.maximum(n - 1, 1) * about**2, totals**2)
            variances.append(max(spread.sum() - between @ between, lever @ d_share))

        mass = sums(unit, mu)
        nu = (mass > 0).sum() - len(set(stratum[mass > 0]))
        nu = max(1, min(nu, (mass**2).sum() ** 2 / (mass**4).sum()))
        tau = 1 + (Z**2 + 1) / (4 * nu) + (5 * Z**4 + 16 * Z**2 + 3) / (96 * nu**2)
        tau += (3 * Z**6 + 19 * Z**4 + 17 * Z**2 - 15) / (384 * nu**3)
        misfit, q = 0.25 * mu @ np.minimum(eta, 1 - eta), mu @ mu
        variance = tau**2 * np.array(variances) + misfit**2
        return np.asarray((self.shares * (1 - self.shares) + q) / (variance + q**2))

    def span(self) -> Array:
        """Each class's low and high (10.11)."""
        d, similar = self.g.degrees(), self.g.with_links(self.g.sigma > 0)
        e, size = self.peak.eta - d @ self.peak.eta / d.sum(), len(d)
        to, other = np.append(similar.a, similar.b), np.append(similar.b, similar.a)
        j, around = np.bincount(to, minlength=size), sums(to, e[other], size)
        squares = by_row(around**2 - sums(to, e[other] ** 2, size)).ravel()
        first, second = (
            by_row(e * around).ravel()[j > 1],
            squares[j > 1] / (j[j > 1] - 1),
        )
        kappa, error = 1.0, 0.0
        if len(first) >= 30 and first.sum() > 0:
            kappa = second.sum() / first.sum()
            error = np.linalg.norm(second - kappa * first) / first.sum()
        kept = min(1, (1 - self.unpack(self.x)[2]) / np.clip(kappa + error, 0.01, 1))
        both = np.array([1 - self.shares, self.shares])
        most = both / (kept + (1 - kept) * both)
        return np.array([1 - most[0], most[1]])


def score(s: Array | float, p: Array, size: Array) -> Array:
    return np.asarray((s - p) * np.sqrt(size / (s * (1 - s))))


def reach(says: Array, p: Array, size: Array, level: float) -> float:
    """One end of an interval, by bisection (10.11)."""
    low, high = 0.0, 1.0
    for _ in range(40):
        s = (low + high) / 2
        below = says @ [math.erfc(-z / 2**0.5) / 2 for z in score(s, p, size)]
        low, high = (s, high) if below < level else (low, s)
    return low


def clear(g: Graph, values: Array) -> Array:
    for cell in [np.zeros(len(values), dtype=np.intp), *g.partitions]:
        values = values - (sums(cell, values) / np.bincount(cell)[:, None])[cell]
    return values


def agreement(g: Graph, eta: Array) -> float:
    """The z of 10.13."""
    eta, covariance, variance = clear(g, eta), 0.0, 0.0
    for sigma in set(g.sigma):
        kind = g.with_links(g.sigma == sigma)
        w = kind.omega / kind.omega.sum()
        u, v = (eta[end] - w @ eta[end] for end in (kind.a, kind.b))
        covariance += sigma * (kind.omega @ by_row(u * v)).item()
        variance += kind.omega.sum() * (((u.T * w) @ u) * ((v.T * w) @ v)).sum()
    return covariance / variance**0.5 if variance > 1e-20 else 0


def disagree(labels: Indices, classed: Indices, recall: Array) -> bool:
    namings = (np.array(order)[labels] for order in permutations(range(len(recall))))
    meant = max(namings, key=lambda classes: (classes == classed).sum())

    def chance(among: Indices) -> float:
        p, rows = max(float(recall[meant[among]].mean()) - 0.05, 0), len(among)
        counts = range((meant == classed)[among].sum() + 1)
        return sum(math.comb(rows, k) * p**k * (1 - p) ** (rows - k) for k in counts)

    of_one = min(chance(np.flatnonzero(labels == label)) for label in set(labels))
    return min(chance(np.arange(len(labels))), 2 * len(recall) * of_one) < 0.005


class Judgement:
    """The shares that held-out scores give, and how to calibrate such scores."""

    def __init__(self, request: Json, g: Graph, scores: Array) -> None:
        self.request, self.g, self.scores, prior = (
            request,
            g,
            scores,
            request.get("prior"),
        )
        units = read_units(request, g)
        designs = (
            [request["design"]] if "design" in request else ["random", "nominated"]
        )
        accounts = [
            Account(g, scores, d, noisy) for d in designs for noisy in (False, True)
        ]
        self.best = max(accounts, key=lambda account: account.credits[0])
        credits = np.array([account.credits for account in accounts]).T
        behind = credits - credits.max(axis=1, keepdims=True)
        says = np.exp(behind) * (behind >= -5)
        say, wary = says / by_row(says)
        # A row for each class, and a column for each account.
        share = np.array([account.shares for account in accounts]).T
        size = np.array([account.sizes(*units) for account in accounts]).T
        low, high = np.array([account.span() for account in accounts]).transpose(
            1, 2, 0
        )

        density = np.exp(-(score(GRID[:, None, None], share, size) ** 2) / 2) @ say
        density *= (1 - GRID[:, None]) ** (g.classes - 2)
        density /= density.sum(axis=0)
        self.order = np.argsort(-GRID @ density, kind="stable")
        self.shares = (GRID @ density)[self.order] / (GRID @ density).sum()
        if g.classes == 2:
            larger = np.maximum(GRID, 1 - GRID) @ density[:, self.order[0]]
            self.shares = np.array([larger, 1 - larger])
        if prior is not None and prior < 0.5:
            self.order, self.shares = self.order[::-1], self.shares[::-1]
        ends = [
            (reach(wary, low[k], size[k], 0.025), reach(wary, high[k], size[k], 0.975))
            for k in self.order
        ]
        self.intervals = np.array(
            [
                (min(a, s), max(b, s))
                for (a, b), s in zip(ends, self.shares, strict=True)
            ]
        )
        self.look_alikes = ((high - share) @ wary).max()

        wanted = self.shares if prior is None else np.array([prior, 1 - prior])
        self.offsets = np.zeros(g.classes)
        for _ in range(300):
            self.offsets += np.log(wanted / (self.best.mu @ self.eta(scores)))

    def eta(self, scores: Array) -> Array:
        """From the saved scores (10.13)."""
        e = np.sqrt(max(0.01, 1 - (6 / max(self.best.gain, 1)) ** 2))
        c = self.best.unpack(self.best.x)[0][: self.g.width]
        return softmax(logits(e * scores @ c)[:, self.order] + self.offsets)

    def answer(self, saved: Array) -> Json:
        """`saved` are the saved classifier's standard scores."""
        g, mu, gain, eta = self.g, self.best.mu, self.best.gain, self.eta(self.scores)
        classed = self.eta(saved).argmax(axis=1)
        hits = eta * (np.arange(g.classes) == classed[:, None])
        accuracy = (mu @ hits).sum() - self.look_alikes / 2
        z, left = agreement(g, eta), clear(g, self.scores)
        beyond = (left**2).sum() >= 0.05 * ((self.scores - left) ** 2).sum()
        answer = {"shares": self.shares.tolist(), "design": self.best.design}
        answer |= {"gain": gain, "z": z, "warnings": []}
        if not (z >= 2.5 and gain >= 9 and beyond):
            return answer | {"verdict": "no-signal", "intervals": [[0, 1]] * g.classes}

        entered, checks = g.known != NONE, per_row(self.request, "checks", len(eta))
        labels = np.where(entered, g.known, checks)
        found, told = np.where(entered, eta.argmax(axis=1), classed), labels != NONE
        (low, high), prior = (
            self.intervals[0],
            self.request.get("prior", self.shares[0]),
        )
        slack, recall = (high - low) / 4, mu @ hits / (mu @ eta)
        checked = {
            "one-class": len(set(classed)) == 1,
            "prior-contradicted": not low - slack <= prior <= high + slack,
            "known-disagree": told.any()
            and disagree(labels[told], found[told], recall),
        }
        answer["warnings"] = [code for code, holds in checked.items() if holds]
        thin, wide = z < 4 or gain < 22, np.ptp(self.intervals, axis=1).max() > 0.25
        poor = accuracy < 0.8 or 1 - accuracy > 2 / 3 * (1 - self.shares.max())
        withheld = thin or wide or any(checked.values())
        answer["verdict"] = "doubtful" if withheld or poor else "reliable"
        answer["intervals"] = self.intervals.tolist()
        return answer if withheld else answer | {"accuracy": accuracy}
