"""Errors and warnings, with the same codes as the command's."""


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
