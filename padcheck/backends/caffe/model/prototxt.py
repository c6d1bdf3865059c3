"""Protobuf's text format without a schema, since every fork of Caffe has its own."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from padcheck.backends.model import DEEPEST_NESTING, Malformed

_TOKEN = re.compile(r"""#.*|"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|[\w.+-]+|\S""")
_WORD = re.compile(r"[\w.+-]+")
_CLOSERS = {"{": "}", "<": ">"}


class Message(dict[str, list[Any]]):
    """Each field's values: text, or messages."""

    def texts(self, name: str) -> list[str]:
        return [value for value in self.get(name, []) if isinstance(value, str)]

    def text(self, name: str, default: str = "") -> str:
        return [default, *self.texts(name)][-1]

    def integers(self, name: str) -> list[int]:
        return [int(value) for value in self.texts(name)]

    def integer(self, name: str, default: int) -> int:
        return [default, *self.integers(name)][-1]

    def flag(self, name: str, default: bool = False) -> bool:
        return self.text(name, str(default)).lower() in ("true", "t", "1")

    def children(self, name: str) -> list[Message]:
        return [value for value in self.get(name, []) if isinstance(value, Message)]

    def child(self, *names: str) -> Message:
        """The first of these fields that is there, or else an empty message."""
        return next((child for name in names for child in self.children(name)), Message())


def parse(source: str) -> Message:
    return _Parser(source).message("", 0)


class _Parser:
    def __init__(self, source: str) -> None:
        self.source, self.position = source, 0
        self.tokens: Iterator[re.Match[str]] = _TOKEN.finditer(source)

    def next(self) -> str:
        """Empty at the end. Commas and semicolons only separate."""
        for token in self.tokens:
            if token[0][0] not in "#,;":
                self.position = token.start()
                return token[0]
        return ""

    def unexpected(self, token: str) -> Malformed:
        if not token:
            return Malformed("it is cut short: it ends in the middle of a field")
        line = self.source.count("\n", 0, self.position) + 1
        return Malformed(f"it is cut short, or isn't a prototxt (line {line})")

    def message(self, closer: str, depth: int) -> Message:
        if depth > DEEPEST_NESTING:
            raise Malformed(f"its braces nest past the limit of {DEEPEST_NESTING}")
        fields = Message()
        while (name := self.next()) != closer:
            if not name.isidentifier():
                raise self.unexpected(name)
            values, token = fields.setdefault(name, []), self.next()
            if token == ":":
                token = self.next()
            elif token not in (*_CLOSERS, "["):
                raise self.unexpected(token)
            if token == "[":
                values += [self.value(each, depth) for each in iter(self.next, "]")]
            else:
                values.append(self.value(token, depth))
        return fields

    def value(self, token: str, depth: int) -> str | Message:
        if token in _CLOSERS:
            return self.message(_CLOSERS[token], depth + 1)
        if len(token) > 1 and token[0] in "\"'":
            return re.sub(r"""\\(["'\\])""", r"\1", token[1:-1])
        if _WORD.fullmatch(token):
            return token
        raise self.unexpected(token)
