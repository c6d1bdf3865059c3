"""The arguments in which two spellings of one call differ."""

from __future__ import annotations

import re

from padcheck.core.text import listed

_BRACKETED = r"[(\[](?:[^()\[\]]|[(\[][^()\[\]]*[)\]])*[)\]]"
_ARGUMENT = re.compile(rf'(\w+)(?:=|: )(?:"[^"]*"|{_BRACKETED}|[\w.+-]+)')


def changed_arguments(old: str, new: str) -> list[str]:
    """What to set and to remove. Empty unless named arguments are all that differs."""
    if _without_arguments(old) != _without_arguments(new):
        return []
    before, after = _arguments(old), _arguments(new)
    if before is None or after is None:
        return []
    set_to = [text for name, text in after.items() if before.get(name) != text]
    removed = [name for name in before if name not in after]
    return [
        f"{verb} {listed(each)}" for verb, each in (("set", set_to), ("remove", removed)) if each
    ]


def _arguments(code: str) -> dict[str, str] | None:
    """None if a name recurs, since it is then unclear which is meant."""
    found = list(_ARGUMENT.finditer(code))
    by_name = {each[1]: each[0] for each in found}
    return by_name if len(by_name) == len(found) else None


def _without_arguments(code: str) -> str:
    return re.sub(r"[\s,<>]", "", _ARGUMENT.sub("", code))
