"""Cases of the log-likelihood and its gradient, and of the posterior."""

from collections.abc import Iterator
from itertools import combinations, product

from . import likelihood, posterior
from .case import Json, case
from .surveys import Survey, blobs, needs_of

# Propagation may stop once its messages move by less than 10⁻⁴.
SETTLED = 5e-4

Variants = dict[str, tuple[str, str, Json]]


def with_columns(survey: Survey, *columns: list[list[int]]) -> Json:
    """Each column has some features for every row."""
    rows = zip(survey.rows, *columns, strict=True)
    return {"unlabeled": [[x for part in row for x in part] for row in rows]}


def plain_variants() -> Variants:
    survey = Survey(1, [8, 4], blobs(2))
    table: Json = {"unlabeled": survey.rows}
    chain = [[0, 1], [2, 1], [3, 4], [5, 6], [7, 8], [6, 9]]
    rows, apart = table | {"similar_rows": chain}, [[0, 4], [10, 2], [8, 3]]
    points = table | {"similar": survey.members(survey.pairs(4))}
    other = survey.members(survey.pairs(3, similar=False))
    weights = {"survey_weights": [1, 4, 0.5, 2, 0, 1, 3, 1, 1, 6, 2, 0.25]}
    known = {"known": [0, None, 1, None, 1, None, None, 0, None, None, 1, None]}
    clique = [list(pair) for pair in combinations(range(4), 2)] + [
        [3, 4],
        [4, 2],
        [7, 8],
    ]
    groups = [5, 5, None, 2, 5, 2, 9, 5, 0, 0, 0, None]
    crowd = Survey(2, [12, 8], blobs(2))
    star = [[0, i] for i in range(1, 13)] + [[13, 14], [15, 3], [16, 17]]
    return {
        "rows": (
            "10.6 10.5 10.8",
            "a wrong ratio, or π held fixed in the gradient",
            rows,
        ),
        "sound": ("10.8 10.3", "a wrong prior on the shares", rows | {"arbitrary": 0}),
        "dissimilar": (
            "10.6",
            "a wrong ratio or sign for a dissimilar pair",
            rows | {"dissimilar_rows": apart},
        ),
        "points": ("10.4 10.14", "no tilt, or members left out of the draws", points),
        "dissimilar-points": (
            "10.4 10.14",
            "dissimilar members left out of the draws",
            points | {"dissimilar": other},
        ),
        "rows-and-points": (
            "10.14 10.4",
            "in a tilted graph, a row that a pair names is drawn once more",
            points | {"dissimilar_rows": apart},
        ),
        "untidy": (
            "10.14",
            "counting a self-pair, or a pair that is repeated in either order",
            table | {"similar_rows": [*chain, [4, 3], [5, 5], [0, 1]]},
        ),
        "weighted-rows": (
            "10.14",
            "survey weights on the links or the draws of a table",
            rows | weights,
        ),
        "weighted-points": (
            "10.14",
            "survey weights that do not sum to Kish's effective size",
            points | weights,
        ),
        "known": ("10.7", "η in place of η/π, or no wrong labels", rows | known),
        "known-weighted": (
            "10.7 10.4",
            "weighing a known row's term",
            points | known | weights,
        ),
        "clique": (
            "10.15",
            "counting a clique as independent pairs",
            table | {"similar_rows": clique, "dissimilar_rows": [[0, 7], [1, 7]]},
        ),
        "groups": (
            "10.15",
            "counting a group as independent pairs",
            table | {"groups": groups},
        ),
        "groups-and-pairs": (
            "10.15",
            "keeping a similar pair within a group, or dropping a dissimilar one",
            rows | {"groups": groups, "dissimilar_rows": apart},
        ),
        "hub": (
            "10.15",
            "comparing partners with everyone, where a few have most of the pairs",
            {"unlabeled": crowd.rows, "similar_rows": star},
        ),
        "steep": (
            "10.1",
            "overflow in exp(f)",
            rows | {"weights": [4000, 0, 0], "arbitrary": 0.25},
        ),
    }


def controlled_variants() -> Variants:
    survey = Survey(3, [26, 16], blobs(2))
    towns = [survey.choose([6, 2, 1]) for _ in survey.rows]
    sex = [[1 + (survey.uniform() < 0.2 + 0.1 * y)] for y in survey.classes]
    town = [[int(own == level) for level in range(3)] for own in towns]
    pairs: Json = {"similar_rows": survey.pairs(14), "matching": 0.6}
    pairs["dissimilar_rows"] = survey.pairs(5, similar=False)
    one = with_columns(survey, sex) | pairs | {"controls": [2]}
    both = with_columns(survey, town, sex) | pairs | {"widths": [1, 1, 3, 1]}
    return {
        "control": ("10.5 10.6 10.16", "comparing partners with everyone", one),
        "control-levels": (
            "10.16",
            "taking a category's indicators for separate controls",
            both | {"controls": [2]},
        ),
        "controls": (
            "10.16 10.5",
            "a wrong list of partitions, or a wrong way back through them",
            both | {"controls": [3, 2]},
        ),
        "control-known": (
            "10.7",
            "comparing a known row with its own cell, and not with everyone",
            one | {"known": survey.told([0.2, 0.4])},
        ),
    }


def likelihoods() -> Iterator[Json]:
    variants = plain_variants() | controlled_variants()
    of_three = ("rows", "dissimilar", "dissimilar-points", "known", "controls")
    for design, k, name in product(("random", "nominated"), (2, 3), variants):
        if k == 3 and name not in of_three:
            continue
        clauses, catches, fields = variants[name]
        dim = len(fields["unlabeled"][0])
        runs = [
            [0.9, -0.4, 0.5, 0.2, -0.6, 0.3],
            [-0.7, 0.3, 0.1, 0.8, 0, -0.2],
            [0.1] * 6,
        ]
        constants = [0.25] if k == 2 else [0.25, -0.5, 0.1]
        request: Json = {"op": "likelihood", "design": design, "arbitrary": 0.15}
        runs = [[*run[:dim], c] for run, c in zip(runs, constants, strict=False)]
        request["weights"] = [w for run in runs for w in run]
        request["tilt"] = [0.4] if k == 2 else [0.4, -0.3, 0.2]
        request |= fields | ({"n_classes": k} if k > 2 else {})
        if k == 3:
            catches += "; or a formula that holds only for two classes"
        yield case(
            f"likelihood/{design}/{name}" + "/three" * (k == 3),
            clauses + " 10.1" * (k == 3),
            catches,
            request,
            {"ok": likelihood.answer(request)},
            needs_of(request),
            # A logit may be cut off at 30, which leaves a slope of 4000·e⁻³⁰ or so.
            tolerance=1e-8,
        )


def posteriors() -> Iterator[Json]:
    def rows(firsts: list[float], shares: list[float]) -> Json:
        return {
            "unlabeled": [[float(i)] for i in range(len(firsts))],
            "probabilities": [[p, round(1 - p, 2)] for p in firsts],
            "shares": shares,
            "arbitrary": 0.05,
        }

    six = rows([0.9, 0.45, 0.3, 0.6, 0.15, 0.7], [0.7, 0.3])
    chain, apart = [[0, 1], [1, 2], [3, 2]], [[4, 1], [3, 5]]
    tree = six | {"similar_rows": chain, "dissimilar_rows": apart}
    three = {"shares": [0.5, 0.3, 0.2], "arbitrary": 0.2}
    three["probabilities"] = [
        *([0.7, 0.2, 0.1], [0.3, 0.3, 0.4], [0.1, 0.6, 0.3]),
        *([0.4, 0.4, 0.2], [0.2, 0.1, 0.7], [0.5, 0.1, 0.4]),
    ]
    known = {"known": [1, None, None, None, 0, None]}
    groups = six | {"groups": [0, 0, None, 3, 3, 0], "similar_rows": [[1, 2], [5, 0]]}
    groups["dissimilar_rows"] = [[3, 2], [3, 4]]
    couples = [[i, i + 1] for i in range(0, 40, 2)]
    odd = rows([0.95, 0.9, 0.1, 0.95, 0.05, 0.1, 0.9, 0.05] * 5, [0.5, 0.5])
    few = rows([0.1, 0.3, 0.2, 0.05, 0.6, 0.25, 0.9, 0.7] * 5, [0.8, 0.2])
    towns = rows([0.9, 0.8, 0.5, 0.95] * 7 + [0.1, 0.5, 0.3, 0.2] * 3, [0.6, 0.4])
    towns["unlabeled"] = [[float(i), float(i >= 28)] for i in range(40)]
    unsure = {name: value for name, value in tree.items() if name != "arbitrary"}
    variants: Variants = {
        "pair": (
            "10.12",
            "the product of the two η, which counts the prior twice",
            six | {"similar_rows": [[1, 2]]},
        ),
        "chain": (
            "10.12",
            "stopping at one's own partners, or sending a message back to its sender",
            six | {"similar_rows": chain},
        ),
        "star": (
            "10.12",
            "averaging the partners' evidence",
            six | {"similar_rows": [[1, i] for i in (0, 2, 3, 4, 5)]},
        ),
        "dissimilar": ("10.12", "a dissimilar link's direction or sign", tree),
        "usual-rho": ("10.12", "ρ° is 0.1 if none is given", unsure),
        "sure-pairs": (
            "10.12",
            "letting ρ fall to 0",
            rows([0.999, 0.001], [0.5, 0.5])
            | {"probabilities": [[0.999, 0.001], [0.001, 0.999]]}
            | {"similar_rows": [[0, 1]], "arbitrary": 0},
        ),
        "untidy": (
            "10.14 10.12",
            "counting a self-pair or a repeated pair",
            six | {"similar_rows": [*chain, [2, 1], [4, 4]]},
        ),
        "many-arbitrary": (
            "10.12",
            "keeping ρ as it was given",
            odd | {"similar_rows": couples},
        ),
        "other-shares": (
            "10.12",
            "keeping the shares as they were given",
            few | {"similar_rows": couples},
        ),
        "control": (
            "10.12 10.5",
            "taking a partner from the same cell for full evidence",
            towns | {"similar_rows": couples, "controls": [1]},
        ),
        "known": ("10.12", "taking a label for certain, or ignoring it", tree | known),
        "groups": (
            "10.12 10.15",
            "counting the prior for each of a group's people",
            groups,
        ),
        "three": ("10.12", "a formula that holds only for two classes", tree | three),
        "three-groups": (
            "10.12",
            "a wrong chance of a wrong label, or a wrong prior in a group",
            groups | three | {"known": [None, 2, None, None, 0, None]},
        ),
    }
    for name, (clauses, catches, fields) in variants.items():
        request = {"op": "posterior", **fields}
        expect = {"ok": posterior.answer(request)}
        yield case(
            f"posterior/{name}",
            clauses,
            catches,
            request,
            expect,
            needs_of(request),
            tolerance=SETTLED,
            places=6,
        )
