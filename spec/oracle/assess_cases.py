"""Cases that judge given scores: shares, intervals and the verdict.

The scores take few values, so that the oracle can count equal people together.
"""

from collections.abc import Callable, Iterator
from itertools import permutations

from .assessment import assess
from .case import Json, case
from .data import Point
from .surveys import Survey, needs_of

# A port may stop climbing a little short of a peak.
PEAK = 1e-3


def graded(odds: float) -> Callable[[Survey, int], Point]:
    """A score, each step of which multiplies the first class's odds, and a column of noise."""

    def look(survey: Survey, y: int) -> Point:
        chances = [1, 2 * odds, 2 * odds * odds, odds * odds * odds]
        level = survey.choose(chances[:: 1 - 2 * y])
        return [level - 1, int(9999 * survey.uniform())]

    return look


def ranked(survey: Survey, y: int) -> Point:
    """Three scores, and a column of noise."""
    orders = [[2, 0, 0], [0, 2, 0], [0, 0, 2], *map(list, permutations([1, 0, -1]))]
    chances = [[0.15, 0.5, 2, 12][1 + order[y]] for order in orders]
    return [*orders[survey.choose(chances)], int(9999 * survey.uniform())]


def table(survey: Survey, pairs: list[list[int]], **more: object) -> Json:
    """Pairs that name rows, each of which was drawn by itself."""
    fields: Json = {"unlabeled": survey.rows, "similar_rows": pairs}
    alone = list(range(len(survey.rows)))
    return fields | {"design": "nominated", "clusters": alone} | more


def points(survey: Survey, count: int, drawn: str, **more: object) -> Json:
    members = survey.members(survey.pairs(count, drawn))
    return {"unlabeled": survey.rows, "similar": members} | more


# The clauses, the mistake, the doubts that must hold, and the request's fields.
Variants = dict[str, tuple[str, str, str, Json]]


def intervals() -> Variants:
    clear, plain = Survey(1, [140, 60], graded(3.5)), Survey(2, [140, 60], graded(60))
    rows = table(clear, clear.pairs(200))
    mixed = Survey(3, [140, 60], graded(3.5))
    apart = mixed.pairs(80, similar=False)
    weights = [3 if clear.uniform() < 0.2 + 0.3 * y else 1 for y in clear.classes]
    # Whole clusters lean to one class, and so do the strata.
    leaning = sorted(range(200), key=lambda i: plain.classes[i] + 2.5 * plain.uniform())
    places = [leaning.index(i) for i in range(200)]
    design = table(plain, plain.pairs(200), clusters=[p // 10 for p in places])
    strata = {"strata": [p // 80 for p in places]}
    strata["clusters"] = [p % 80 // 20 for p in places]
    lonely = {"strata": [int(p >= 190) for p in places]}
    homes = Survey(4, [170, 70], graded(3.5))
    noisy = Survey(5, [210, 90], graded(30))
    # A tenth of the larger class answers just as the smaller does.
    shy = Survey(
        6, [150, 90], lambda s, y: graded(60)(s, 1 if s.uniform() < 0.12 else y)
    )
    towns = Survey(7, [160, 80], graded(3.5))
    town = [int(towns.uniform() < 0.3 + 0.4 * y) for y in towns.classes]
    local = table(towns, towns.pairs(220, may_meet=lambda a, b: town[a] == town[b]))
    local["unlabeled"] = [[*x, t] for x, t in zip(towns.rows, town, strict=True)]
    three = Survey(8, [120, 75, 45], ranked)
    identity = [1, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 1, 0, 0]
    return {
        "rows": (
            "10.10 10.9 10.13",
            "a wrong calibration, share or variance",
            "",
            rows,
        ),
        "negated": (
            "10.10",
            "keeping the classes in the order of the scores, and not of their size",
            "",
            rows | {"weights": [-40, 0, 7]},
        ),
        "points": (
            "10.10 10.4 10.17",
            "a share without the tilt, or members as separate units",
            "",
            points(Survey(9, [110, 40], graded(4.5)), 110, "random", design="random"),
        ),
        "either-design": (
            "10.9",
            "trying one design only, or giving the likeliest account all the say",
            "",
            points(Survey(10, [110, 40], graded(4.5)), 90, "nominated"),
        ),
        "dissimilar": (
            "10.13 10.11",
            "a dissimilar link's sign in z, or dissimilar partners among the look-alikes",
            "",
            table(mixed, mixed.pairs(130), dissimilar_rows=apart),
        ),
        "even": (
            "10.10",
            "the larger of two estimates, in place of the mean of the larger share",
            "",
            table(even := Survey(11, [100, 100], graded(3.5)), even.pairs(200)),
        ),
        "weighted": (
            "10.9 10.10",
            "a share without the survey weights, or a calibration without h",
            "",
            rows | {"survey_weights": weights},
        ),
        "clusters": (
            "10.10 10.17",
            "rows of one cluster as separate units, or no allowance for few units",
            "wide",
            design,
        ),
        "strata": (
            "10.10 10.17",
            "a variance across strata, or clusters not taken within their stratum",
            "wide",
            design | strata,
        ),
        "lonely-cluster": (
            "10.10",
            "a stratum of one unit",
            "wide",
            design | lonely,
        ),
        "groups": (
            "10.17 10.15",
            "a group's people as separate units",
            "wide",
            {"unlabeled": homes.rows, "groups": homes.groups([2, 3, 4])}
            | {"design": "nominated"},
        ),
        "arbitrary": (
            "10.11 10.9",
            "taking arbitrary pairs for look-alikes, or having no noisy account",
            "",
            table(noisy, noisy.pairs(450, arbitrary=0.25)),
        ),
        "look-alikes": (
            "10.11",
            "an interval that does not allow for look-alikes",
            "wide",
            table(shy, shy.pairs(300)),
        ),
        "known": (
            "10.10 10.7",
            "known rows that bias the share, or have no influence",
            "",
            rows | {"known": clear.told([0.1, 0.5])},
        ),
        "control": (
            "10.13 10.5",
            "agreement that is not cleared of the controls",
            "",
            local | {"controls": [2], "weights": [1, 0, 0, 0]},
        ),
        "three": (
            "10.10 10.9",
            "a formula that holds only for two classes",
            "wide",
            table(three, three.pairs(240), n_classes=3, weights=identity),
        ),
    }


def verdicts() -> Variants:
    clear = Survey(1, [140, 60], graded(3.5))
    rows = table(clear, clear.pairs(200))
    rare = Survey(13, [440, 60], graded(2.1))
    few = Survey(14, [140, 60], graded(60))
    small = Survey(15, [26, 18], graded(200))
    guesses = [i % 2 if i < 40 else None for i in range(200)]
    lowest, highest = (
        [i for i, x in enumerate(clear.rows) if x[0] == level] for level in (-1, 2)
    )
    sought = dict.fromkeys(lowest[5:], 1) | dict.fromkeys(lowest[:5] + highest[:3], 0)
    towns = Survey(16, [140, 60], graded(60))
    town = [int(x[0] > 0) for x in towns.rows]
    restated = table(towns, towns.pairs(200, may_meet=lambda a, b: town[a] == town[b]))
    restated["unlabeled"] = [[t, x[1]] for x, t in zip(towns.rows, town, strict=True)]
    return {
        "no-signal": (
            "10.13",
            "a verdict or an interval where partners are strangers",
            "no-agreement no-gain",
            table(clear, clear.pairs(200, arbitrary=1)),
        ),
        "little-gain": (
            "10.13",
            "signal by z alone",
            "no-gain",
            table(few, few.pairs(13)),
        ),
        "only-control": (
            "10.13",
            "signal in scores that merely restate a control",
            "only-controls no-gain",
            restated | {"controls": [0]},
        ),
        "thin": (
            "10.13",
            "no doubt of thin evidence",
            "thin-gain",
            table(few, few.pairs(28)),
        ),
        "no-better": (
            "10.13",
            "no doubt of a fit that hardly beats naming the largest class",
            "no-better",
            table(rare, rare.pairs(2000)),
        ),
        "wide": (
            "10.13",
            "no doubt of a wide interval",
            "wide",
            table(small, small.pairs(70)),
        ),
        "prior-near": (
            "10.13",
            "doubting a prior just outside the interval, or offsets that ignore it",
            "",
            rows | {"prior": 0.59},
        ),
        "prior-minority": (
            "10.10",
            "a prior below ½ puts the smaller class first",
            "",
            rows | {"prior": 0.3},
        ),
        "prior-contradicted": (
            "10.13",
            "no doubt of a contradicted prior",
            "prior-low",
            rows | {"prior": 0.51},
        ),
        "checks-agree": (
            "10.13",
            "labels that are not matched to the classes, or checks that enter the fit",
            "",
            rows
            | {"checks": [y if y is None else 1 - y for y in clear.told([0.2] * 2)]},
        ),
        "checks-disagree": (
            "10.13",
            "no doubt of known rows that disagree",
            "known-disagree",
            rows | {"checks": guesses},
        ),
        "one-label-disagrees": (
            "10.13",
            "letting many rows of one label hide that those of another disagree",
            "known-disagree",
            rows | {"checks": [sought.get(i) for i in range(200)]},
        ),
    }


WARNINGS = {"prior-low": "prior-contradicted", "known-disagree": "known-disagree"}


def assessments() -> Iterator[Json]:
    for name, (clauses, catches, due, fields) in (intervals() | verdicts()).items():
        request = {"op": "assess", "weights": [1, 0, 0], **fields}
        answer, doubts = assess(request)
        # The case is decided by the doubt that it is there for.
        if answer["verdict"] == "no-signal":
            assert set(due.split()) <= doubts, (name, doubts)
        else:
            assert set(due.split()) == doubts, (name, doubts)
        if due in WARNINGS:
            answer["warnings"] = {"holds": WARNINGS[due]}
        # These hang on what is left open: the folds, and the direction of a group's links.
        left_open = {"three": ["gain", "z", "accuracy"], "groups": ["z"]}
        for field in left_open.get(name, []):
            del answer[field]
        yield case(
            f"assess/{name}",
            clauses,
            catches,
            request,
            {"ok": answer},
            needs_of(request),
            tolerance=PEAK,
            places=6,
        )
