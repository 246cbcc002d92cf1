"""Every clause has a vector, a proof or a test."""

import ast
import re
import tomllib

import pytest

from spec.proofs import prover
from spec.proofs.theorems import THEOREMS

from .tools import CASES, ROOT, SPEC

LIKELIHOOD = (SPEC / "likelihood.md").read_text(encoding="utf-8")
TEXT = "".join(
    (SPEC / name).read_text(encoding="utf-8")
    for name in ("specification.md", "model-file.md", "protocol.md")
).replace("## 11. ", LIKELIHOOD + "## 11. ")
TESTS = tomllib.loads((SPEC / "coverage.toml").read_text(encoding="utf-8"))
CITED = {clause for case in CASES for clause in case["clauses"]}
CITED |= {trap["clause"] for case in CASES for trap in case.get("traps", [])}
CITED |= {clause for theorem in THEOREMS.values() for clause in theorem.clauses.split()}
CITED |= prover.clauses()
CITED |= {clause for clause, tests in TESTS.items() if tests}


def clauses(text):
    return re.findall(r"^\*\*(\d+\.\d+) ", text, re.MULTILINE)


def uncovered(text):
    return [clause for clause in clauses(text) if clause not in CITED]


def exists(test):
    """Whether `place::name` is a test, and one that is not ignored or skipped."""
    place, name = test.split("::")
    path = ROOT / place
    if not place.endswith(".py"):
        pattern = re.compile(rf"(?<!\]\n)^ *#\[test\]\s+fn {name}\(", re.MULTILINE)
        files = [path] if path.is_file() else path.rglob("*.rs")
        return any(pattern.search(file.read_text(encoding="utf-8")) for file in files)
    source = path.read_text(encoding="utf-8")
    return name.startswith("test_") and any(
        isinstance(node, ast.FunctionDef)
        and node.name == name
        and all("parametrize" in ast.unparse(d) for d in node.decorator_list)
        for node in ast.parse(source).body
    )


def test_every_clause_is_covered():
    assert uncovered(TEXT) == []


def test_a_new_clause_would_be_noticed():
    assert "99.1" in uncovered(TEXT + "\n**99.1 Untested.** Anything.")


def test_clauses_are_numbered_in_order():
    numbers = [tuple(map(int, clause.split("."))) for clause in clauses(TEXT)]
    assert numbers == sorted(set(numbers))
    sections = {int(n) for n in re.findall(r"^## (\d+)\. ", TEXT, re.MULTILINE)}
    assert sections == {section for section, _ in numbers}


def test_only_real_clauses_are_cited():
    mentioned = set(re.findall(r"[Cc]lause (\d+\.\d+)", TEXT))
    assert CITED | mentioned <= set(clauses(TEXT))


def test_every_named_test_exists():
    assert [
        test for tests in TESTS.values() for test in tests if not exists(test)
    ] == []


@pytest.mark.parametrize(
    "test",
    [
        "tests/library/exact.rs::bias",
        "spec/tests/test_coverage.py::exists",
        "none.rs::a",
    ],
)
def test_a_helper_or_a_missing_file_is_no_test(test):
    assert not exists(test)
