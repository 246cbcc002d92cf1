"""Times the solvers of `sulearn` beside peers from PyPI, and prints a Markdown table.

    pip install -r benches/requirements.txt .
    cargo build --release --bin sulearn
    python benches/peers.py [hinge] [squared] [logistic]

Every time is the best of a few runs. A peer's time counts only at a setting whose answer
passes the duality gap that ours must pass, and the search for that setting is not timed.
"""

import multiprocessing
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, TypeVar

import clarabel
import cvxopt
import numpy as np
import osqp
from inputs import PI_S, PRIOR, Array, Gaussians
from measure import Run, duration, print_head, print_row
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from whole import fit

from sulearn import SUClassifier

T = TypeVar("T")
Answer = tuple[Array, Array]

LAMBDA, TOLERANCE = 1e-4, 1e-6
EXACT = ["--prior", str(PRIOR), "--lambda", str(LAMBDA), "--scale", "none"]


def label_mean(study: Gaussians) -> Array:
    mean = 2 * PI_S * study.s.mean(axis=0) - study.u.mean(axis=0)
    v: Array = np.append(mean, 2 * PI_S - 1) / (2 * PRIOR - 1)
    return v


def solve_time(run: Run) -> float:
    return float(run.json["seconds"]["solve"])


def ours(study: Gaussians, loss: str, runs: int = 3) -> Run:
    work = fit(study.numbers(), "--loss", loss, *EXACT, "--no-verdict")
    return min((work() for _ in range(runs)), key=solve_time)


def timed(work: Callable[[], T], runs: int) -> tuple[float, T]:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def row(work: str, run: Run, peers: dict[str, float]) -> None:
    name, theirs = min(peers.items(), key=lambda peer: peer[1])
    times = duration(run.wall), duration(solve_time(run))
    ratio = f"{theirs / solve_time(run):.1f}×"
    print_row(work, *times, f"{name}, {duration(theirs)}", ratio)


class HingeQp:
    """The double-hinge QP in (w, t), times n, as A·x ≤ b."""

    def __init__(self, study: Gaussians) -> None:
        self.phi = np.column_stack([study.u, np.ones(len(study.u))])
        self.v = label_mean(study)
        n, d = self.phi.shape
        self.p = sparse.diags(np.r_[np.full(d, n * LAMBDA), np.zeros(n)], format="csc")
        self.q = np.r_[-n * self.v / 2, np.full(n, 0.5)]
        slack = -sparse.identity(n)
        blocks = [[self.phi, slack], [-self.phi, slack], [None, slack]]
        self.a, self.b = (
            sparse.bmat(blocks, format="csc"),
            np.r_[np.zeros(2 * n), -np.ones(n)],
        )

    def is_certified(self, x: Array, y: Array) -> bool:
        n, d = self.phi.shape
        w, a = x[:d], np.clip(y[:n] - y[n : 2 * n], -0.5, 0.5)
        z = self.phi @ w
        even = np.maximum(1, abs(z)) / 2
        residual = LAMBDA * w - self.v / 2 + a @ self.phi / n
        gap = np.mean(even + abs(a) - 0.5 - a * z) + residual @ residual / (2 * LAMBDA)
        objective = even.mean() - self.v @ w / 2 + LAMBDA * w @ w / 2
        return bool(gap <= TOLERANCE * max(1, abs(objective)))

    def clarabel(self, tolerance: float) -> Answer:
        settings = clarabel.DefaultSettings()
        settings.verbose, settings.equilibrate_enable = False, False
        settings.tol_gap_abs, settings.tol_gap_rel = (
            tolerance * len(self.phi),
            tolerance,
        )
        settings.tol_feas, settings.static_regularization_constant = tolerance, 1e-14
        cones = [clarabel.NonnegativeConeT(len(self.b))]
        found = clarabel.DefaultSolver(
            self.p, self.q, self.a, self.b, cones, settings
        ).solve()
        return np.array(found.x), np.array(found.z)

    def cvxopt(self, tolerance: float) -> Answer:
        def convert(matrix: Any) -> Any:
            m = matrix.tocoo()
            return cvxopt.spmatrix(m.data, m.row.tolist(), m.col.tolist(), m.shape)

        options = {
            "abstol": tolerance * len(self.phi),
            "reltol": tolerance,
            "feastol": tolerance,
        }
        data = (
            convert(self.p),
            cvxopt.matrix(self.q),
            convert(self.a),
            cvxopt.matrix(self.b),
        )
        found = cvxopt.solvers.qp(*data, options={**options, "show_progress": False})
        return np.ravel(found["x"]), np.ravel(found["z"])

    def osqp(self, tolerance: float) -> Answer:
        solver, eps = osqp.OSQP(), 100 * tolerance
        bounds = np.full(len(self.b), -np.inf), self.b
        settings = {
            "eps_abs": eps,
            "eps_rel": eps,
            "max_iter": 10**6,
        }
        solver.setup(self.p, self.q, self.a, *bounds, verbose=False, **settings)
        found = solver.solve(raise_error=False)
        return found.x, found.y

    def time(self, solve: Callable[[float], Answer], limit: float) -> float:
        """At the loosest tolerance that is certified; infinite if none is, within `limit`."""
        for tolerance in [1e-6, 1e-7, 1e-8, 1e-9]:
            # In a process of its own, since cvxopt has no time limit.
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                pool.apply(timed, (int, 1))
                job = pool.apply_async(timed, (partial(solve, tolerance), 2))
                try:
                    seconds, answer = job.get(2 * limit)
                except multiprocessing.TimeoutError:
                    break
            if self.is_certified(*answer):
                return seconds
        return np.inf


def hinge() -> None:
    for rows, dim in [(500, 123), (20_000, 20)]:
        study = Gaussians(rows, dim, rows // 2)
        qp = HingeQp(study)
        peers = {"Clarabel": qp.time(qp.clarabel, 600)}
        limit = 2 * peers["Clarabel"]
        peers["cvxopt"] = qp.time(qp.cvxopt, limit)
        peers["OSQP"] = qp.time(qp.osqp, limit)
        row(f"Double hinge, {study.name}", ours(study, "double-hinge"), peers)


def squared() -> None:
    study = Gaussians(200_000, 100, 20_000)
    (n, d), members = study.u.shape, study.s

    def numpy() -> Array:
        mean, gram = study.u.mean(axis=0), study.u.T @ study.u / n
        v = np.append(2 * PI_S * members.mean(axis=0) - mean, 2 * PI_S - 1) / (
            2 * PRIOR - 1
        )
        full = np.block([[gram, mean[:, None]], [mean, 1]])
        return np.asarray(
            np.linalg.solve(full + 2 * LAMBDA * np.eye(d + 1), v), dtype=float
        )

    # In turns, since a shared machine's speed drifts by more than the two differ.
    turns = [(ours(study, "squared", 1), timed(numpy, 1)[0]) for _ in range(10)]
    runs, theirs = zip(*turns, strict=True)
    np.testing.assert_allclose(runs[0].json["weights"], numpy(), atol=1e-9)
    work = f"Squared, {study.name}, summed while the file is parsed"
    row(work, min(runs, key=solve_time), {"NumPy": min(theirs)})

    # With the rows in memory, as NumPy has them.
    model = SUClassifier(
        loss="squared", prior=PRIOR, lam=LAMBDA, scale="none", no_verdict=True
    )
    calls, solves, peers = [], [], []
    # NumPy's idle threads spin for a while, so each side has several runs in a row.
    for turn in range(30):
        calls.append(timed(partial(model.fit, study.u, pairs=study.pairs), 1)[0])
        solves.append(model.report_["seconds"]["solve"])
        if turn % 10 == 9:
            peers.append(timed(numpy, 10)[0])
    found = np.append(model.coef_, model.intercept_)
    np.testing.assert_allclose(found, numpy(), atol=1e-9)
    call, solve, peer = min(calls), min(solves), min(peers)
    times = duration(call), duration(solve), f"NumPy, {duration(peer)}"
    print_row(f"Squared, {study.name}, from Python", *times, f"{peer / solve:.1f}×")


def logistic() -> None:
    study = Gaussians(200_000, 100, 20_000)
    x, y = (
        np.column_stack([study.u, np.ones(len(study.u))]),
        np.where(study.labels, 1, -1),
    )

    def is_certified(w: Array) -> bool:
        gradient = LAMBDA * w - (y / (1 + np.exp(y * (x @ w)))) @ x / len(y)
        return bool(gradient @ gradient / (2 * LAMBDA) <= TOLERANCE)

    def times(solver: str) -> Iterator[float]:
        for tolerance in 10 ** -np.arange(2, 9, 0.5):
            c = 1 / (LAMBDA * len(y))
            model = LogisticRegression(
                C=c, solver=solver, tol=tolerance, fit_intercept=False
            )
            if is_certified(model.fit(x, y).coef_[0]):
                yield timed(partial(model.fit, x, y), 3)[0]

    # liblinear, sag and saga take several times as long on dense data of this shape.
    solvers = ["lbfgs", "newton-cg", "newton-cholesky"]
    peers = {f"scikit-learn's {name}": next(times(name), np.inf) for name in solvers}
    row(f"Logistic, {study.name}", ours(study, "logistic"), peers)


def main() -> None:
    parts = {part.__name__: part for part in [hinge, squared, logistic]}
    if unknown := set(sys.argv[1:]) - set(parts):
        sys.exit(
            f"no benchmark is named {unknown.pop()}: choose from {', '.join(parts)}"
        )
    warnings.simplefilter("ignore")
    print_head("Work", "Whole command", "Solver", "Fastest peer", "Ratio")
    for name in sys.argv[1:] or parts:
        parts[name]()


if __name__ == "__main__":
    main()
