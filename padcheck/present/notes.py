"""Notes under a summary: what wasn't compared, adapters' remarks, and how cases were read."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from padcheck.core.account import Account, Reason
from padcheck.core.case import Case
from padcheck.core.pasted import pasted_frameworks
from padcheck.core.results import CaseResult, Result
from padcheck.core.run import Run
from padcheck.core.text import counted, listed, printable
from padcheck.core.verdict import Obstacle, Valueless
from padcheck.present.text import OBSTACLES, reason_text

MOST_REASONS = 300
"""For each backend. A kernel can word its reasons in any number of ways."""

VALUELESS: dict[Valueless, str] = {
    "shape-only": "only the shape was compared, since no values came back",
    "undefined": "no cell is defined, so any values pass, and so does a refusal",
    "no-output": "there is no output, so any refusal or empty result passes",
    "overflow": "some cells can overflow the type, so those weren't compared",
    "too-coarse": "the type rounds so much that a fault of one cell could pass",
}


class Note(NamedTuple):
    text: str
    parts: Sequence[Note] = ()

    def outline(self, depth: int = 0) -> Iterator[tuple[int, str]]:
        """Each line's depth and text, ready to print."""
        yield depth, printable(self.text)
        for part in self.parts:
            yield from part.outline(depth + 1)


def outline(notes: Iterable[Note]) -> list[tuple[int, str]]:
    return [line for note in notes for line in note.outline()]


def indented(notes: Iterable[Note]) -> list[str]:
    return ["  " * depth + text for depth, text in outline(notes)]


def account_notes(accounts: Mapping[str, Account]) -> Iterator[Note]:
    yield from unsupported_notes(accounts)
    yield from valueless_notes(accounts)
    yield from remark_notes(accounts)


def unsupported_notes(accounts: Mapping[str, Account], most: int = MOST_REASONS) -> Iterator[Note]:
    """For each backend that left cases unsupported: how many, and its `most` commonest reasons."""
    for name, account in accounts.items():
        if not account.unsupported:
            continue
        if account.compared:
            share = f"{account.unsupported:,} of {account.unsupported + account.compared:,} cases"
            lead = f"{name} left {share} unsupported"
        else:
            lead = f"{name} wasn't compared, and left {counted(account.unsupported, 'case')}"
            lead += " unsupported"
        if len(account.reasons) == 1:
            (reason,) = account.reasons
            yield Note(f"{lead}: {reason_text(reason)}.")
        else:
            yield Note(f"{lead}:", list(_by_obstacle(account.ranked_reasons(), most)))


def _by_obstacle(ranked: Sequence[tuple[Reason, int]], most: int) -> Iterator[Note]:
    groups: dict[Obstacle | None, list[Note]] = {obstacle: [] for obstacle in (*OBSTACLES, None)}
    for (obstacle, text), count in ranked[:most]:
        groups[obstacle].append(Note(f"{counted(count, 'case')}: {text}"))
    for obstacle, reasons in groups.items():
        if obstacle is None:
            yield from reasons
        elif reasons:
            words = OBSTACLES[obstacle]
            yield Note(f"{words.replace('it', 'It', 1)}:", reasons)
    if rest := ranked[most:]:
        cases = counted(sum(count for _, count in rest), "case")
        yield Note(f"And {counted(len(rest), 'more reason')}, for {cases}; --json lists them all.")


def obstacles_note(accounts: Mapping[str, Account]) -> Note:
    """In place of the reasons of several backends, where they are too many to show."""
    counts = _by_what_stood_in_the_way(accounts)
    parts = [Note(f"{counts[key]:,}: {words}") for key, words in OBSTACLES.items() if counts[key]]
    who = counted(sum(bool(each.unsupported) for each in accounts.values()), "default backend")
    return Note(
        f"{who} left a case unsupported {counted(counts.total(), 'time')}. To see a backend's "
        "reasons, name it with -b, or add -v.",
        parts,
    )


def _by_what_stood_in_the_way(accounts: Mapping[str, Account]) -> Counter[Obstacle | None]:
    counts: Counter[Obstacle | None] = Counter()
    for account in accounts.values():
        for reason, count in account.reasons.items():
            counts[reason.obstacle] += count
    return counts


def gap_totals(accounts: Mapping[str, Account]) -> Iterator[Note]:
    """In place of the notes of each backend, where there is no room for them."""
    if counts := _by_what_stood_in_the_way(accounts):
        why = [f"{words} ({counts[key]:,})" for key, words in OBSTACLES.items() if counts[key]]
        times = counted(counts.total(), "time")
        yield Note(f"A backend left a case unsupported {times}: {'; '.join(why)}.")


def valueless_notes(accounts: Mapping[str, Account]) -> Iterator[Note]:
    for why, words in VALUELESS.items():
        by_count: dict[int, list[str]] = {}
        for name, account in accounts.items():
            if count := account.valueless[why]:
                by_count.setdefault(count, []).append(name)
        groups = [f"{counted(n, 'case')} on {listed(names)}" for n, names in by_count.items()]
        if groups:
            yield Note(f"Counted as ok, though {words}: {'; '.join(groups)}.")


def remark_notes(accounts: Mapping[str, Account]) -> Iterator[Note]:
    for name, account in accounts.items():
        for remark, count in sorted(account.remarks.items()):
            yield Note(f"Remark on {name} ({counted(count, 'case')}): {remark}")


def remark_text(label: str, remark: str) -> str:
    return printable(f"Remark on {label}: {remark}")


def verdict_text(result: Result) -> str:
    """The verdict, which is a plain ok only if values were compared."""
    why = result.comparison.valueless
    return f"ok, though {VALUELESS[why]}" if why else result.verdict


def stated_difference(each: CaseResult) -> str:
    """Which of the outputs that a case states differ from the reference. Empty if none does."""
    labels = [result.label for result in each.mismatches if not result.is_live]
    if not labels:
        return ""
    return f"{listed(labels)} {'differs' if len(labels) == 1 else 'differ'} from the reference"


def read_as(case: Case) -> str:
    """Which framework a pasted call was taken for. Empty for any other case."""
    return "; ".join(
        f"{f'step {step} ' if step else ''}read as {call.framework}'s {' '.join(call.text.split())}"
        for step, call in case.calls_by_step.items()
    )


def case_remarks(case: Case) -> list[str]:
    """What a reader must know of how one case was understood."""
    lines = [read_as(case), *[f"warning: {warning}" for warning in case.warnings]]
    return [printable(line) for line in lines if line]


def case_sentences(case: Case) -> list[str]:
    return [remark[0].upper() + remark[1:] for remark in case_remarks(case)]


def call_notes(run: Run, most: int | None = None) -> Iterator[Note]:
    if run.audited:  # Its calls are the model's own nodes, which nobody pasted.
        return
    yield from _read_as_notes([each.case for each in run.cases], most)
    for framework, backend in run.absent.items():
        yield Note(
            f"{framework} itself wasn't run, so other backends got the same op in their own words. "
            f"-b {backend} makes its calls as pasted."
        )


def _read_as_notes(cases: Sequence[Case], most: int | None) -> Iterator[Note]:
    """One for each pasted call or, if there are more than `most`, one that counts them."""
    pasted = [case for case in cases if case.calls_by_step]
    if most is None or len(pasted) <= most:
        yield from (Note(f"{case.name}: {read_as(case)}") for case in pasted)
        return
    counts = Counter(pasted_frameworks(pasted))
    read = listed([f"{count:,} as {framework}'s" for framework, count in counts.most_common()])
    yield Note(f"Of {counts.total():,} pasted calls, padcheck read {read}; --json has each.")


def warning_notes(cases: Sequence[Case], most_names: int | None = None) -> Iterator[Note]:
    """Each warning once, with the cases that it is about."""
    names: dict[str, list[str]] = {}
    for case in cases:
        for warning in case.warnings:
            names.setdefault(warning, []).append(case.name)
    for warning, about in names.items():
        yield Note(f"Warning for {listed(about, most_names)}: {warning}")
