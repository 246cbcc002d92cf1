"""Errors and warnings, with the same codes as the command's."""

import inspect
import warnings
from collections.abc import Iterable, Mapping
from typing import Any


class _Coded(Exception):
    code: str
    """A stable name for what went wrong, such as ``"invalid-prior"``."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code

    def __str__(self) -> str:
        return f"{self.args[1]} [{self.code}]"


class SUError(_Coded):
    """Any failure that sulearn reports. ``code`` names its kind."""


class InputError(SUError, ValueError):
    """A fault in the data or the parameters."""


class SUWarning(_Coded, UserWarning):
    """Something that may spoil a result. ``code`` names its kind."""


def warn(code: str, message: str, strict: bool = False) -> None:
    """Issue a warning at the line that called this package."""
    warning = SUWarning(code, message)
    if strict:
        raise SUError("strict", f"`strict` allows no warning: {warning}")
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(warning, stacklevel=level)


def warn_all(found: Iterable[Mapping[str, Any]], strict: bool = False) -> None:
    """Issue the warnings of a JSON object."""
    for one in found:
        row = f" (id {one['id']!r})" if "id" in one else ""
        warn(one["code"], one["message"] + row, strict)
