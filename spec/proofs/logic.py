"""Real terms, the laws assumed of exp and ln, and what it takes to prove a theorem."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import z3  # type: ignore[import-untyped]

# Z3 has no type information.
Term = Any

reals, number, unknown = z3.Reals, z3.RealVal, z3.FreshReal
both, either, implies, choose = z3.And, z3.Or, z3.Implies, z3.If
HALF = z3.Q(1, 2)


def absolute(x: Term) -> Term:
    return choose(x >= 0, x, -x)


def greatest(*terms: Term) -> Term:
    return reduce(lambda a, b: choose(a >= b, a, b), terms)


# Z3 knows nothing of these two but the instances of the laws that a theorem lists.
exp = z3.Function("exp", z3.RealSort(), z3.RealSort())
ln = z3.Function("ln", z3.RealSort(), z3.RealSort())


def exp_laws(x: Term) -> Term:
    return both(exp(x) > 0, exp(x) * exp(-x) == 1, ln(exp(x)) == x, ln(1) == 0)


def ln_of_product(x: Term, y: Term) -> Term:
    return implies(both(x > 0, y > 0), ln(x * y) == ln(x) + ln(y))


def satisfiable(*facts: Term) -> bool:
    """Z3's "unknown" is an error, and never an answer."""
    # Without exp and ln, what is left is polynomial and so decidable.
    solver = z3.SolverFor("QF_NRA")
    solver.set(timeout=10_000)
    solver.add(*without_functions(facts))
    result = solver.check()
    if result == z3.unknown:
        raise TimeoutError(solver.reason_unknown())
    return bool(result == z3.sat)


def without_functions(facts: Sequence[Term]) -> list[Term]:
    """Ackermann's reduction: equal arguments give equal values, and nothing more."""
    calls: dict[tuple[str, int], tuple[Term, Term, Term]] = {}

    def replaced(term: Term) -> Term:
        if not term.children():
            return term
        arguments = [replaced(child) for child in term.children()]
        if term.decl() not in (exp, ln):
            return term.decl()(*arguments)
        argument = z3.simplify(arguments[0])
        call = (term.decl(), argument, z3.FreshReal())
        return calls.setdefault((term.decl().name(), argument.get_id()), call)[2]

    facts = [replaced(fact) for fact in facts]
    pairs = itertools.combinations(calls.values(), 2)
    return facts + [implies(x == y, u == v) for (f, x, u), (g, y, v) in pairs if f == g]


@dataclass(frozen=True)
class Theorem:
    """`claim` follows from `premises`, and `near_miss` does not.

    The near miss is a plausible wrong claim. Z3 must find a counterexample to it that meets
    the premises, so they can neither contradict each other nor hide the difference.
    """

    name: str
    clauses: str
    premises: Sequence[Term]
    claim: Term
    near_miss: Term

    def check(self) -> None:
        if not satisfiable(*self.premises):
            raise AssertionError(f"{self.name}: the premises contradict each other")
        if satisfiable(*self.premises, z3.Not(self.claim)):
            raise AssertionError(f"{self.name}: the claim has a counterexample")
        if not satisfiable(*self.premises, z3.Not(self.near_miss)):
            raise AssertionError(f"{self.name}: the near miss holds too")


def value(term: Term) -> float:
    """A term with no variables, worked out exactly and then rounded."""
    return float(z3.simplify(term).as_fraction())
