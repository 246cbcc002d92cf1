"""Draws the tutorial's simulated files from the survey's real votes. Run it in this folder."""

import csv
import math
import random
from pathlib import Path

PAIRS = 1200
ARBITRARY = 0.05
AGE_GAP = 6.0
TELLS = {"Clinton": 0.05, "Dole": 0.10}


def read(path: str) -> list[dict[str, str]]:
    with Path(path).open(newline="") as file:
        return list(csv.DictReader(file))


def write(path: str, rows: list[dict[str, str]]) -> None:
    with Path(path).open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def main() -> None:
    rng, people = random.Random(0), read("people.csv")
    survey = read("../../crates/sulearn-cli/data/anes96.csv")
    votes = ["Dole" if row["vote"] == "1" else "Clinton" for row in survey]
    ages, everyone = [float(row["age"]) for row in people], range(len(people))

    pairs: dict[frozenset[int], dict[str, str]] = {}
    while len(pairs) < PAIRS:
        ego, is_arbitrary = rng.choice(everyone), rng.random() < ARBITRARY
        others = [
            i for i in everyone if i != ego and (is_arbitrary or votes[i] == votes[ego])
        ]
        nearness = [
            math.exp(-(((ages[i] - ages[ego]) / AGE_GAP) ** 2) / 2) for i in others
        ]
        [friend] = rng.choices(others, nearness)
        pair = {"respondent": people[ego]["id"], "agrees_with": people[friend]["id"]}
        pairs.setdefault(frozenset([ego, friend]), pair)
    write("friends.csv", list(pairs.values()))

    told = [vote if rng.random() < TELLS[vote] else "" for vote in votes]
    write(
        "follow-up.csv",
        [{**row, "told": own} for row, own in zip(people, told, strict=True)],
    )


if __name__ == "__main__":
    main()
