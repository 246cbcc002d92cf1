"""Scores rows from a model file, by section 12 of the specification alone.

    sulearn-conformance -- python spec/python-port/scorer.py

It adds the operation `score` to the example port.
"""

import json
from pathlib import Path
from typing import Any

import jsonschema  # type: ignore[import-untyped]
import numpy as np
import su_port
from su_port import Array, Json, require

SCHEMA = json.loads((Path(__file__).parents[1] / "model.schema.json").read_bytes())


def spells(text: str, cell: Any) -> bool:
    try:
        return bool(cell == text or cell == float(text))
    except ValueError:
        return False


def encode(column: Json, cell: Any) -> list[float]:
    """A cell's features (12.3). None is a missing cell."""
    if any(spells(text, cell) for text in column.get("missing", [])):
        cell = None
    if column["type"] == "category":
        levels = column["levels"]
        own = [float(cell == level) for level in levels]
        return (own if any(own) else column["shares"])[len(levels) == 2 :]
    if column["type"] == "number":
        return [column["fill"] if cell is None else cell]
    return [0.0]


def check(file: Json) -> None:
    """12.1."""
    parts = file.get("encoding", {}).get("columns") or []
    parts = [*parts, file.get("classifier", {}).get("scaling") or {}]
    needed = 2 if any("missing" in p or "unit_length" in p for p in parts) else 1
    newer = file.get("format") == "sulearn-model" and file.get("version", 1) > needed
    require(not newer, "unsupported-version")
    require(jsonschema.Draft202012Validator(SCHEMA).is_valid(file), "invalid-model")
    encoding, classifier = file["encoding"], file["classifier"]
    columns, model = encoding["columns"], classifier["model"]
    dim = sum(len(encode(column, None)) for column in columns)
    scaling, centres = classifier["scaling"], model.get("centres", [])
    features = len(model["whitening"]) if model["kind"] == "gaussian" else dim
    names = [column["name"] for column in columns]
    names += [encoding["id"]] if encoding.get("id") is not None else []
    rules = [
        all(len(x) == dim for x in [scaling["center"], scaling["factor"], *centres]),
        all(len(row) == len(centres) for row in model.get("whitening", [])),
        len(classifier["weights"]) == features + 1,
        all(len(c.get("levels", [])) == len(c.get("shares", [])) for c in columns),
        len(set(names) & set(encoding["header"])) == len(names),
    ]
    require(all(rules), "invalid-model")


def scores(file: Json, table: dict[str, list[Any]]) -> Array:
    """12.3 and 12.4."""
    blocks, rows = [], max(map(len, table.values()))
    for column in file["encoding"]["columns"]:
        require(column["name"] in table or column["type"] == "empty", "missing-column")
        cells = table.get(column["name"], [None] * rows)
        blocks.append([encode(column, cell) for cell in cells])
    classifier = file["classifier"]
    scaling, model = classifier["scaling"], classifier["model"]
    x = (np.hstack(blocks) - scaling["center"]) * scaling["factor"]
    if scaling.get("unit_length"):
        lengths = np.linalg.norm(np.hstack(blocks) * scaling["factor"], axis=1)
        x /= np.where(lengths > 0, lengths, 1)[:, None]
    if model["kind"] == "gaussian":
        squares = ((x[:, None, :] - np.array(model["centres"])) ** 2).sum(axis=2)
        x = (
            np.exp(-squares / (2 * model["width"] ** 2))
            @ np.array(model["whitening"]).T
        )
    return su_port.score(np.array(classifier["weights"]), x)


def answer(request: Json) -> Json:
    if request.get("op") != "score":
        return su_port.answer(request)
    check(request["model"])
    f = scores(request["model"], request["columns"])
    log_odds = request["model"]["classifier"]["log_odds"]
    return {
        "scores": f.tolist(),
        "classes": np.where(f >= 0, 1, -1).tolist(),
        "probabilities": ((1 + np.tanh(f / 2)) / 2).tolist() if log_odds else None,
    }


if __name__ == "__main__":
    su_port.CAPABILITIES += ["score", "gaussian"]
    su_port.serve(answer)
