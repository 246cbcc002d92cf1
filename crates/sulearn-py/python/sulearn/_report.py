"""What a fit says about itself."""

from collections.abc import Mapping
from html import escape
from os import PathLike
from pathlib import Path
from typing import Any

from sulearn._errors import InputError


class Report(dict[str, Any]):
    """The object that ``sulearn fit --json`` or ``sulearn plan --json`` prints.

    ``print`` gives the command's summary, and a notebook shows its HTML report.
    """

    _files: Mapping[str, str | None] = {}

    def __init__(
        self,
        fields: Mapping[str, Any],
        text: str = "",
        html: str = "",
        files: Mapping[str, str | None] | None = None,
    ) -> None:
        super().__init__(fields)
        self._text = text
        self._html = html
        self._files = files or {}

    def to_html(self) -> str:
        """Return the self-contained page of ``fit --report``, or a plan's SVG plot."""
        return self._html

    def save_tables(self, folder: str | PathLike[str]) -> None:
        """Write a fit's tables as CSV and its plots as SVG, as ``--save-tables`` does."""
        if not self._files:
            raise InputError("invalid-option", "this report holds no tables; fit again")
        Path(folder).mkdir(exist_ok=True)
        for name, text in self._files.items():
            if text is not None:
                Path(folder, name).write_bytes(text.encode())

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle it without the ids in its warnings."""
        warnings = [
            {key: value for key, value in warning.items() if key != "id"}
            for warning in self["warnings"]
        ]
        fields = self | {"warnings": warnings}
        return Report, (fields, self._text, self._html, self._files)

    def __str__(self) -> str:
        return self._text.rstrip()

    def _repr_html_(self) -> str:
        # In a frame, so that the page's styles leave the notebook alone.
        return (
            f'<iframe title="sulearn report" sandbox srcdoc="{escape(self._html)}" '
            'style="width: 100%; height: 45em; border: 0"></iframe>'
        )
