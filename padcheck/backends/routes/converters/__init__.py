"""One file for each converter, which it holds as CONVERTER. Its name has hyphens for _."""

from __future__ import annotations

from functools import cache
from pkgutil import iter_modules


@cache
def names() -> list[str]:
    return sorted(module.name.replace("_", "-") for module in iter_modules(__path__))
