"""The example port with the pair likelihood, by section 10 of the specification.

    sulearn-conformance -- python spec/python-port/full_port.py

It adds four operations, and tf-idf, to what su_port.py and scorer.py do.
"""

import numpy as np
import scorer
import su_port
from assessment import Judgement, standardiser
from graph import Graph, read_graph
from likelihood import evaluate, posterior
from search import search
from su_port import Array, Json, numbers, require, with_constant


def given_scores(request: Json, g: Graph) -> Array:
    w, phi = numbers(request["weights"]), with_constant(g.x)
    require(len(w) == g.width * phi.shape[1], "dimension-mismatch")
    return phi @ w.reshape(g.width, -1).T


def graph_to_fit(request: Json) -> Graph:
    g = read_graph(request, request.get("n_classes", 2))
    require(g.classes == 2 or "prior" not in request, "invalid-option")
    require(0 < request.get("prior", 0.5) < 1, "invalid-prior")
    enough = g.classes == 2 or g.omega.sum() >= 10 * g.classes
    require(len(g.a) >= 5 and enough, "too-few-pairs")
    return g


def answer_likelihood(request: Json) -> Json:
    g, theta = (
        read_graph(request, request.get("n_classes", 2)),
        numbers(request["tilt"]),
    )
    require(len(theta) == g.width, "dimension-mismatch")
    f = given_scores(request, g)
    found = evaluate(g, request["design"], f, theta, request["arbitrary"])
    return {
        "value": found.value,
        "d_weights": (found.d_scores.T @ with_constant(g.x)).ravel().tolist(),
        "d_tilt": found.d_theta.tolist(),
        "d_arbitrary": found.d_rho,
    }


def answer_posterior(request: Json) -> Json:
    shares, eta = numbers(request["shares"]), numbers(request["probabilities"])
    g, rho = read_graph(request, len(shares)), request.get("arbitrary", 0.1)
    require(not g.tilted and 0 <= rho <= 1, "invalid-option")
    require(((0 < shares) & (shares < 1)).all(), "invalid-prior")
    require(eta.shape == (g.rows, g.classes), "dimension-mismatch")
    require(((0 <= eta) & (eta <= 1)).all(), "invalid-option")
    belief, rho = posterior(g, eta, shares, rho)
    return {"probabilities": belief.tolist(), "arbitrary": rho}


def answer_assess(request: Json) -> Json:
    g = graph_to_fit(request)
    f = given_scores(request, g)
    scores = standardiser(f)(f)
    return Judgement(request, g, scores).answer(scores)


def answer_estimate(request: Json) -> Json:
    g = graph_to_fit(request)
    held_out, saved = search(g, request.get("design", "nominated"))
    judgement = Judgement(request, g, held_out)
    points = np.reshape(request.get("points", []), (-1, g.x.shape[1]))
    classes = judgement.eta(saved(points)).argmax(axis=1)
    return judgement.answer(saved(g.x)) | {"classes": classes.tolist()}


def fit_words(request: Json) -> Json:
    """4.4."""
    s, d, u = su_port.read_sample(request)
    rows = su_port.reference(s, d, u)
    idf = 1 + np.log((1 + len(rows)) / (1 + len(rows) * rows.mean(lambda x: x != 0)))

    def scaled(x: Array) -> Array:
        lengths = np.linalg.norm(x * idf, axis=1, keepdims=True)
        return np.asarray(x * idf / np.where(lengths > 0, lengths, 1))

    groups = (group.map(scaled) for group in (s, d, u))
    return {"weights": su_port.fit(request | {"scale": "none"}, *groups).tolist()}


def answer(request: Json) -> Json:
    if (request.get("op"), request.get("scale")) == ("fit", "tf-idf"):
        return fit_words(request)
    return OPERATIONS.get(request.get("op", ""), scorer.answer)(request)


OPERATIONS = {
    "likelihood": answer_likelihood,
    "posterior": answer_posterior,
    "assess": answer_assess,
    "estimate": answer_estimate,
}

if __name__ == "__main__":
    su_port.CAPABILITIES += [*scorer.CAPABILITIES, *OPERATIONS, "tf-idf"]
    su_port.CAPABILITIES += ["classes", "groups", "controls", "known", "clusters"]
    su_port.serve(answer)
