"""Reads YAML into plain lists, dicts and text, keeping each part's line.

Used for every YAML file that padcheck takes. Scalars stay text, so that the key decides the type.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from pathlib import Path
from typing import Any

import yaml

from padcheck.core.errors import BadInput

FILE_BYTES = 16 * 2**20
NESTING = 16
ALIASED_VALUES = 2_000_000
"""How many values all of a file's aliases may stand for."""

_TOO_DEEP = f"nested past the limit of {NESTING} levels; flatten it"
_NULLS = {"", "~", "null", "Null", "NULL"}


class Map(dict[str, Any]):
    """A mapping that knows its own line, and the line of each key."""

    def __init__(self, line: int = 1) -> None:
        self.line = line
        self.lines: dict[str, int] = {}

    def put(self, key: str, value: object, line: int) -> None:
        self[key], self.lines[key] = value, line

    def line_of(self, path: Sequence[int | str]) -> int:
        """The line of the deepest key on `path` that is in the file."""
        node: Any = self
        line = self.line
        for step in path:
            if isinstance(node, Map) and step in node:
                line, node = node.lines[str(step)], node[str(step)]
            elif isinstance(node, list) and isinstance(step, int) and step < len(node):
                node = node[step]
                line = node.line if isinstance(node, Map) else line
        return line


class Problems:
    """Everything wrong with one file, so that it can be reported in one pass."""

    def __init__(self, path: Path | str) -> None:
        self.path = path
        self._found: dict[str, int] = {}
        self._label: Callable[[str], str] = lambda key: key[:60]

    def relabelled(self, label: Callable[[str], str]) -> Problems:
        """Adds to the same problems, and names each key as `label` does."""
        view = copy(self)
        view._label = lambda key: self._label(label(key))
        return view

    def add(self, line: int, key: str, message: str) -> None:
        key = self._label(key)
        where = f"{self.path}:{line}: " if line else f"{self.path}: "
        self._found[f"{where}{key}: {message}" if key else where + message] = line

    def messages(self) -> list[str]:
        return sorted(self._found, key=self._found.__getitem__)

    def fatal(self, line: int, message: str) -> BadInput:
        self.add(line, "", message)
        return BadInput(*self.messages())

    def raise_any(self) -> None:
        if self._found:
            raise BadInput(*self.messages())


def read_tree(path: Path, problems: Problems) -> Any:
    """The file's one document, or None. Raises BadInput where the rest of it can't be read."""
    try:
        with path.open("rb") as file:
            content = file.read(FILE_BYTES + 1)
    except OSError as error:
        raise problems.fatal(0, f"can't be read: {error.strerror}") from None
    if len(content) > FILE_BYTES:
        limit = f"larger than the limit of {FILE_BYTES // 2**20} MiB"
        raise problems.fatal(0, f"{limit}; split it, or leave out the data")
    try:
        return _Builder(yaml.parse(content, yaml.CSafeLoader), problems).document()
    except yaml.reader.ReaderError as error:
        line = content.count(b"\n", 0, error.position) + 1
        raise problems.fatal(line, f"not text ({error.reason}); save it as UTF-8") from None
    except yaml.MarkedYAMLError as error:
        raise problems.fatal(*_syntax_problem(error, content)) from None


def _syntax_problem(error: yaml.MarkedYAMLError, content: bytes) -> tuple[int, str]:
    problem, context = error.problem or "", error.context or ""
    unclosed = "flow" in context or "quoted" in context or "simple key" in context
    mark = error.context_mark if unclosed else error.problem_mark
    if "nesting" in problem:  # The parser looks ahead, so it can meet its own limit before ours.
        return (mark.line + 1 if mark else 0), _TOO_DEEP
    if content.lstrip().startswith(b"```"):
        remedy = "remove the ``` lines around it"
    elif re.search(rb"(?m)(:|^ *-?)\xc2\xa0", content):
        remedy = "it has no-break spaces, as text copied from a page does; use plain spaces"
    elif "tab" in problem or "cannot start any token" in problem:
        remedy = "indent with spaces, not tabs, and quote text that starts with @, % or `"
    elif "mapping values" in problem:
        remedy = "line up the keys, put a space after each colon, and quote text that holds ': '"
    elif unclosed:
        remedy = "check this line's brackets, quotes, commas and colon"
    else:
        remedy = "check the indentation"
    return (mark.line + 1 if mark else 0), f"not valid YAML ({problem}); {remedy}"


class _Builder:
    def __init__(self, events: Iterator[Any], problems: Problems) -> None:
        self.events, self.problems = events, problems
        self.anchors: dict[str, tuple[Any, int, int]] = {}
        self.values = self.aliased = self.deepest = 0

    def document(self) -> Any:
        found = None
        for event in self.events:
            if isinstance(event, yaml.NodeEvent) and (root := self.node(event, 0)) is not None:
                if found is not None:
                    raise self.refuse(event, "a second YAML document; list them under cases:")
                found = root
        return found

    def refuse(self, event: Any, message: str) -> BadInput:
        return self.problems.fatal(event.start_mark.line + 1, message)

    def reach(self, event: Any, depth: int) -> None:
        if depth > NESTING:
            raise self.refuse(event, _TOO_DEEP)
        self.deepest = max(self.deepest, depth)

    def node(self, event: Any, depth: int) -> Any:
        if isinstance(event, yaml.AliasEvent):
            return self.alias(event, depth)
        if event.anchor is None:
            return self.content(event, depth)
        values, deepest, self.deepest = self.values, self.deepest, depth
        node = self.content(event, depth)
        self.anchors[event.anchor] = node, self.values - values, self.deepest - depth
        self.deepest = max(self.deepest, deepest)
        return node

    def alias(self, event: Any, depth: int) -> Any:
        if event.anchor not in self.anchors:
            raise self.refuse(event, f"*{event.anchor} has no finished &anchor above it; add one")
        node, values, height = self.anchors[event.anchor]
        self.reach(event, depth + height)
        self.values += values
        self.aliased += values
        if self.aliased > ALIASED_VALUES:
            limit = f"aliases stand for more than the limit of {ALIASED_VALUES:,} values"
            raise self.refuse(event, f"{limit}; use fewer")
        return node

    def content(self, event: Any, depth: int) -> Any:
        self.values += 1
        if event.tag and event.tag.rpartition(":")[2] not in ("str", "int", "float", "seq", "map"):
            raise self.refuse(event, "YAML tags (!name) aren't read; remove the tag")
        if isinstance(event, yaml.ScalarEvent):
            return None if not event.style and event.value in _NULLS else event.value
        self.reach(event, depth + 1)
        if isinstance(event, yaml.SequenceStartEvent):
            return [self.node(item, depth + 1) for item in self.children()]
        return self.mapping(event, depth + 1)

    def children(self) -> Iterator[Any]:
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            yield event

    def mapping(self, start: Any, depth: int) -> Map:
        mapping, merged = Map(start.start_mark.line + 1), []
        for event in self.children():
            key, line = self.node(event, depth), event.start_mark.line + 1
            value = self.node(next(self.events), depth)
            if not isinstance(key, str):
                self.problems.add(line, "", "a key must be a word; write key: value")
            elif key == "<<":
                merged += [(line, part) for part in (value if isinstance(value, list) else [value])]
            elif key in mapping:
                self.problems.add(line, key, f"repeats line {mapping.lines[key]}; keep one of them")
            else:
                mapping.put(key, value, line)
        for line, part in merged:
            if not isinstance(part, Map):
                self.problems.add(line, "<<", "only a mapping can be merged; name one by its alias")
                continue
            for key in [key for key in part if key not in mapping]:
                mapping.put(key, part[key], part.lines[key])
        return mapping
