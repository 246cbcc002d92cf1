"""Mistakes in the pair likelihood, each as an edit to the example port."""

from .wrong_ports import Mistake

MISTAKES = {
    "shares-held-fixed": Mistake(
        {"d_mass += (d_pi - pi @ d_pi) / m.sum()": "pass"},
        "10.8",
        "π held fixed",
        "likelihood/*/rows",
    ),
    "no-tilt": Mistake(
        {"boost * eta) if g.tilted else": "boost * eta) if False else"},
        "10.4",
        "no tilt",
        "likelihood/*/points",
    ),
    "labels-are-certain": Mistake(
        {"EPSILON = 0.02": "EPSILON = 0.0"},
        "10.7",
        "no wrong labels",
        "likelihood/*/known",
    ),
    "cliques-count-in-full": Mistake(
        {"2 / (2 + len(partners[a] & partners[b]))": "1"},
        "10.15",
        "a clique",
        "likelihood/*/clique",
    ),
    "controls-ignored": Mistake(
        {"raked = local[-1] * seen / expected": "raked = local[-1]"},
        "10.5",
        "with everyone",
        "likelihood/*/control",
    ),
    "controls-raked-once": Mistake(
        {"[*partitions, *partitions,": "[*partitions,"},
        "10.16",
        "list of partitions",
        "likelihood/*/controls",
    ),
    "weights-sum-to-the-rows": Mistake(
        {"survey * survey.sum() / (survey @ survey)": "survey / survey.mean()"},
        "10.14",
        "Kish",
        "likelihood/*/weighted-points",
    ),
    "messages-echo": Mistake(
        {"softmax(totals[a] - to_a)": "softmax(totals[a])"},
        "10.12",
        "back to its sender",
        "posterior/chain",
    ),
    "prior-for-each-of-a-group": Mistake(
        {"1e-300) / shares *": "1e-300) *", " + np.log(shares)": ""},
        "10.12",
        "each of a group",
        "posterior/groups",
    ),
    "rho-is-not-learned": Mistake(
        {"(10 * usual + arbitrary.sum()) / (10 + omega.sum())": "usual"},
        "10.12",
        "keeping ρ",
        "posterior/many-arbitrary",
    ),
    "links-counted-twice": Mistake(
        {"spread.sum() - between @ between": "spread.sum()"},
        "10.10",
        "variance",
        "assess/rows",
    ),
    "many-units-assumed": Mistake(
        {"tau**2 * np.array(variances)": "np.array(variances)"},
        "10.10",
        "few units",
        "assess/clusters",
    ),
    "no-look-alikes": Mistake(
        {"most = both / (kept + (1 - kept) * both)": "most = both"},
        "10.11",
        "look-alikes",
        "assess/look-alikes",
    ),
    "signal-by-z-alone": Mistake(
        {" and gain >= 9": ""}, "10.13", "z alone", "assess/little-gain"
    ),
    "labels-only-pooled": Mistake(
        {"2 * len(recall) * of_one": "1"},
        "10.13",
        "hide",
        "assess/one-label-disagrees",
    ),
    "nothing-held-out": Mistake(
        {"fit(without(g, fold == k))": "w"}, "10.18", "trained on", "estimate/noise"
    ),
}
