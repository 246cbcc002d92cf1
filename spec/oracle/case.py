"""What a case holds, and how it is written."""

import json
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any

Json = dict[str, Any]

# For values that a formula gives directly.
FORMULA = 1e-10
# For a formula on values near 10⁹, whose plain mean is good to about 10⁻⁶.
FAR = 1e-5
# Twice the certificate's tolerance, which leaves room for rounding.
FIT = 2e-6


def case(
    name: str,
    clauses: str,
    catches: str,
    request: Json,
    expect: Json,
    needs: Iterable[str] = (),
    traps: Sequence[Json] = (),
    tolerance: float = FORMULA,
    places: int = 20,
) -> Json:
    """`clauses` is separated by spaces, with the likeliest to break first."""
    fields: Json = {
        "id": name,
        "clauses": clauses.split(),
        "needs": sorted(set(needs)),
        "catches": catches,
        "request": request,
        "expect": rounded(expect, places),
        "tolerance": tolerance,
    }
    if traps:
        fields["traps"] = rounded(list(traps))
    return fields


def trap(clause: str, mistake: str, **answer: Any) -> Json:
    """The answer that a port with this mistake gives."""
    return {"clause": clause, "mistake": mistake, "answer": answer}


def rounded(value: Any, places: int = 20) -> Any:
    """Decimals become doubles, less the digits that the solver does not vouch for."""
    if isinstance(value, Decimal):
        return float(value.quantize(Decimal(1).scaleb(-places))) + 0.0
    if isinstance(value, list):
        return [rounded(item, places) for item in value]
    if isinstance(value, dict):
        return {key: rounded(item, places) for key, item in value.items()}
    return value


def render(value: Any, indent: str = "") -> str:
    """JSON with a line for each field, and lists of numbers kept on one line."""
    inner = indent + "  "
    flat = json.dumps(value, ensure_ascii=False, allow_nan=False)
    if isinstance(value, dict) and len(flat) > 80:
        lines = (
            f"{inner}{json.dumps(k)}: {render(v, inner)}" for k, v in value.items()
        )
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(value, list) and value and isinstance(value[0], dict):
        lines = (inner + render(item, inner) for item in value)
        return "[\n" + ",\n".join(lines) + f"\n{indent}]"
    return flat
