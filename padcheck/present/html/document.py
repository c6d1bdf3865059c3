"""One HTML file that works offline: its data, and the scripts and styles that draw it."""

from __future__ import annotations

import base64
import hashlib
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

_HERE = Path(__file__).parent
_SHARED_SCRIPTS = (
    "dom",
    "data",
    "state",
    "text",
    "code",
    "grid",
    "values",
    "picture",
    "picker",
    "exhibit",
)
_STYLES = ("base", "lists", "matrix", "panel", "exhibit")


class Parts:
    """Each distinct text or structure is stored once, and is referred to by its number.

    Thousands of results share most of their sentences and of their scripts' lines.
    """

    def __init__(self) -> None:
        self.stored: list[Any] = []
        self._numbers: dict[object, int] = {}

    def add(self, part: Any) -> int:
        key = part if isinstance(part, str) else (repr(part),)
        number = self._numbers.setdefault(key, len(self.stored))
        if number == len(self.stored):
            self.stored.append(part)
        return number

    def lines(self, text: str) -> int:
        return self.add([self.add(line) for line in text.split("\n")])


def document(data: Mapping[str, Any], scripts: Sequence[str]) -> str:
    """`scripts` are the page's own files in scripts/, in order. They all share one scope."""
    script = "'use strict';\n" + _joined("scripts/{}.js", [*_SHARED_SCRIPTS, *scripts])
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    # With no < in it, no text can end the element that holds the data.
    held = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta http-equiv="x-dns-prefetch-control" content="off">
<title>padcheck report</title>
<style>{_joined("styles/{}.css", _STYLES)}</style>
<body>
<noscript>This report needs JavaScript. It loads nothing from the network.</noscript>
<script type="application/json" id="data">{held}</script>
<script>{script}</script>
</body>
</html>
"""


def _joined(pattern: str, names: Sequence[str]) -> str:
    return "\n".join((_HERE / pattern.format(name)).read_text("utf-8") for name in names)
