"""Reads reports/findings.md back, as findings_page.py wrote it."""

from __future__ import annotations

import html
import re
from typing import NamedTuple

import yaml

_SECTION = re.compile(
    r"^### Fault (?P<number>\w+)\n\n"
    r"\*\*(?P<title>.*?)\.\*\* Cause `(?P<cause>.*?)`, "
    r"kind \[?(?P<kind>\w+)(?:\]\((?P<doc>\S+)\))?(?:, in the (?P<stage>\w+))?\. ?(?P<says>.*)\n\n"
    r"On (?P<backend>[\w-]+), `(?P<keys>.*?)`: (?P<message>.*)\n\n"
    r"(?:(?P<blame>The stage .*)\n\n)?"
    r"(?:```+text\n(?P<emitted>(?s:.*?))\n```+\n\n)?"
    r"(?P<findings>(?:- .*\n)+)",
    re.MULTILINE,
)
_FINDING = re.compile(r"- ([\w-]+), (\w+) \((\w+)\): (.*)")
_HEADING_OR_FAULT = re.compile(r"^\| (?: \| \*\*(.*)\*\*|\[(\w+)\]\(#fault-)", re.MULTILINE)
_BACKENDS_TABLE = re.compile(r"^(\| Backend \|.*)\n.*\n((?:\|.*\n)+)", re.MULTILINE)


class Finding(NamedTuple):
    backend: str
    op: str
    verdict: str
    condition: str


class Listed(NamedTuple):
    """A fault. A text that its section doesn't have is empty."""

    number: str
    heading: str
    title: str
    cause: str
    kind: str
    doc: str
    stage: str
    says: str
    backend: str
    keys: dict
    """Of its example, which is the first finding's."""
    message: str
    blame: str
    emitted: str
    findings: list[Finding]

    @property
    def name(self):
        return f"fault-{self.number}"


def unescaped(text):
    return html.unescape(re.sub(r"\\(.)", r"\1", text)).replace("\N{ZERO WIDTH SPACE}", "")


def headings_by_number(markdown):
    found, current = {}, ""
    for heading, number in _HEADING_OR_FAULT.findall(markdown):
        current = heading or current
        found[number] = current
    return found


def listed_in(markdown):
    found, headings = [], headings_by_number(markdown)
    for section in _SECTION.finditer(markdown):
        fields = section.groupdict("")
        fields |= {name: unescaped(fields[name]) for name in ("title", "says", "message", "blame")}
        fields["keys"] = yaml.safe_load(fields["keys"])
        fields["findings"] = [
            Finding(*map(unescaped, line)) for line in _FINDING.findall(fields["findings"])
        ]
        found.append(Listed(heading=headings[fields["number"]], **fields))
    assert len(found) == markdown.count("\n### Fault "), "a fault's section couldn't be read"
    return found


def backends_in(markdown):
    """The headings and the rows of both tables of backends."""

    def cells(line):
        return line.strip("| ").split(" | ")

    tables = _BACKENDS_TABLE.findall(markdown)
    rows = [cells(line) for _, lines in tables for line in lines.splitlines()]
    return cells(tables[0][0].lower()), rows
