"""The report of a diff: each difference with its cause, its picture and its change."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from padcheck.core.text import printable
from padcheck.drivers.diff.result import Diff, Difference
from padcheck.drivers.exhibits.pair import exhibit_of_picture
from padcheck.present.diff_text import cause_sentence, headline, layers_text, parting_text
from padcheck.present.distance_text import calls_headline, distance_text
from padcheck.present.html.document import Parts, document
from padcheck.present.html.exhibits import exhibit_data
from padcheck.present.text import printable_lines


def diff_page(diff: Diff) -> str:
    parts = Parts()
    data = {
        "headline": printable(calls_headline(diff) if diff.is_of_calls else headline(diff)),
        "about": list(map(printable, _about(diff))),
        "problems": list(map(printable, diff.problems)),
        "differences": [_difference(each, diff, parts) for each in diff.differences],
        "unpaired": [
            list(map(printable, (each.layer, each.side.upper(), each.settings, each.reason)))
            for each in diff.unpaired
        ],
        "notes": list(map(printable, diff.notes)),
        "parts": parts.stored,
    }
    return document(data, ["diff"])


def _about(diff: Diff) -> Iterator[str]:
    for letter, side in (("A", diff.a), ("B", diff.b)):
        yield f"{letter} is {side.name}, {'given' if diff.is_of_calls else 'with'} {side.inputs}."
    if diff.distance:
        yield distance_text(diff.distance)
    if diff.sizes and diff.asked_sizes:
        yield parting_text(diff.sizes, diff.asked_sizes)


def _difference(each: Difference, diff: Diff, parts: Parts) -> dict[str, Any]:
    asked, change = diff.asked_sizes, each.change
    facts = {
        "A": each.settings[0],
        "B": each.settings[1],
        "sizes": parting_text(each.sizes, asked) if each.sizes and asked else "",
        "distance": distance_text(each.distance) if each.distance else "",
    }
    exhibit = each.picture and exhibit_of_picture(each.picture)
    return {
        "layers": "" if diff.is_of_calls else printable(layers_text(each)),
        "cause": printable(cause_sentence(each)),
        "facts": [[label, printable(text)] for label, text in facts.items() if text],
        "exhibit": exhibit and exhibit_data(exhibit, parts),
        "change": change and [printable(change.says), "\n".join(printable_lines(change.code))],
    }
