"""Reads FlatBuffers tables, checking every offset against the file's length."""

from __future__ import annotations

import struct
from mmap import mmap
from typing import Any

from padcheck.backends.model import MOST_NODES, Malformed

_LONGEST_TEXT = 4096


class Table:
    """Fields are numbered as in the schema."""

    def __init__(self, content: bytes | mmap, start: int) -> None:
        self.content, self.start = content, start
        self._slots = start - self._read("i", start)
        self._slot_bytes = self._read("H", self._slots)

    @classmethod
    def root(cls, content: bytes | mmap) -> Table:
        return cls(content, int.from_bytes(content[:4], "little"))

    def check_span(self, start: int, length: int) -> None:
        if start < 0 or start + length > len(self.content):
            raise Malformed("it is cut short or damaged: it points past its own end")

    def _read(self, kind: str, start: int) -> Any:
        self.check_span(start, struct.calcsize(kind))
        return struct.unpack_from(f"<{kind}", self.content, start)[0]

    def _place(self, field: int) -> int | None:
        slot = 4 + 2 * field
        offset = self._read("H", self._slots + slot) if slot < self._slot_bytes else 0
        return self.start + offset if offset else None

    def _follow(self, place: int) -> int:
        return int(place + self._read("I", place))

    def number(self, field: int, kind: str = "i", default: int = 0) -> int:
        """`kind` is a format character of the struct module."""
        place = self._place(field)
        return default if place is None else int(self._read(kind, place))

    def span(self, field: int, item_bytes: int = 1) -> tuple[int, int]:
        """Where a vector's items start, and how many there are."""
        if (place := self._place(field)) is None:
            return 0, 0
        vector = self._follow(place)
        count = self._read("I", vector)
        self.check_span(vector + 4, count * item_bytes)
        return vector + 4, count

    def _items(self, field: int, most: int) -> range:
        start, count = self.span(field, 4)
        if count > most:
            raise Malformed(f"one of its lists is longer than the limit of {most:,}")
        return range(start, start + 4 * count, 4)

    def integers(self, field: int) -> tuple[int, ...]:
        return tuple(self._read("i", place) for place in self._items(field, _LONGEST_TEXT))

    def first(self, field: int, kind: str) -> Any:
        """A vector's first number, or 0."""
        start, count = self.span(field, struct.calcsize(kind))
        return self._read(kind, start) if count else 0

    def text(self, field: int) -> str:
        start, count = self.span(field)
        return self.content[start : start + min(count, _LONGEST_TEXT)].decode(errors="replace")

    def table(self, field: int) -> Table:
        """One that is left out reads as empty."""
        place = self._place(field)
        return EMPTY if place is None else Table(self.content, self._follow(place))

    def tables(self, field: int) -> list[Table]:
        places = self._items(field, 4 * MOST_NODES)
        return [Table(self.content, self._follow(place)) for place in places]


EMPTY = Table(struct.pack("<HHi", 4, 4, 4), 4)
