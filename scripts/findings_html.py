"""reports/findings.html: each fault of findings.md, with its example run again.

It is made from that page, and not from the sweeps, so that it can be rewritten in minutes.
"""

from __future__ import annotations

import html
import os
import re
from dataclasses import replace
from typing import NamedTuple

import yaml

from padcheck.core.run import Run
from padcheck.core.text import counted
from padcheck.drivers.details import details_of
from padcheck.drivers.faults import faults_in
from padcheck.drivers.run import with_stated
from padcheck.engine.judge import live_result
from padcheck.formats.cases.load import case_from_keys
from padcheck.present.faults import heading_of
from padcheck.present.html.document import document
from padcheck.present.html.page import SCRIPTS, report_data
from padcheck.present.text import cause_ids

CELLS_FOR_EACH = 144
"""Of a result, so that the page stays small enough to keep in git."""
_SECTION = re.compile(
    r"^### Fault (?P<number>\w+)\n\n\*\*(?P<title>.*?)\.\*\* Cause `(?P<cause>.*?)`.*\n\n"
    r"On (?P<backend>[\w-]+), `(?P<keys>.*?)`(?s:.*?)\n\n(?P<findings>(?:- .*\n)+)",
    re.MULTILINE,
)
_FINDING = re.compile(r"- ([\w-]+), \w+ \((\w+)\): (.*)")


class Listed(NamedTuple):
    """A fault, as findings.md has it."""

    number: str
    title: str
    cause: str
    backend: str
    keys: dict
    verdict: str
    condition: str
    backends: list[str]

    @property
    def name(self):
        return f"fault-{self.number}"


def unescaped(text):
    return html.unescape(re.sub(r"\\(.)", r"\1", text)).replace("\N{ZERO WIDTH SPACE}", "")


def listed_in(markdown):
    found = []
    for section in _SECTION.finditer(markdown):
        findings = _FINDING.findall(section["findings"])
        _, verdict, condition = findings[0]
        number, title, cause, backend = section.group("number", "title", "cause", "backend")
        keys, backends = yaml.safe_load(section["keys"]), sorted({each[0] for each in findings})
        texts = unescaped(title), cause, backend, keys, verdict, unescaped(condition)
        found.append(Listed(number, *texts, backends))
    assert len(found) == markdown.count("\n### Fault "), "a fault's section couldn't be read"
    return found


def run_again(name, job, faults):
    """A run of the faults' examples and its details, under the name that findings.md uses."""
    os.environ["TF_ENABLE_ONEDNN_OPTS"] = "1" if job.onednn else "0"
    cases = [case_from_keys({"name": each.name, **each.keys}) for each in faults]
    with job.session() as session:
        session.start()
        ran = [with_stated(case, live_result(case, session)) for case in cases]
    backend = session.backend
    ran = [replace(each, results=each.results[:1]) for each in ran]
    details = details_of(Run(ran, []), [backend], CELLS_FOR_EACH * len(ran))
    renamed = [replace(each, results=[replace(each.results[0], backend=name)]) for each in ran]
    details = {
        case: each._replace(mismatches={name: each.mismatches[backend.name]})
        for case, each in details.items()
    }
    print(f"{name}: {counted(len(ran), 'example')}", flush=True)
    return Run(renamed, [backend.info()._replace(name=name)]), details


def reruns_of(listed, jobs):
    """`jobs` are by name. A fault whose backend has none is left out."""
    names = [name for name in dict.fromkeys(each.backend for each in listed) if name in jobs]
    return [
        run_again(name, jobs[name], [each for each in listed if each.backend == name])
        for name in names
    ]


def fault_of(listed, each):
    """If diagnosis now names another cause than in the sweep, the title is that cause's."""
    (found,) = faults_in([each])
    title = listed.title if has_same_cause(listed, each) else found.title
    return replace(found, title=f"{listed.number}. {title}")


def has_same_cause(listed, each):
    return cause_ids(each.results[0]) == listed.cause


def facts_of(listed, each):
    if has_same_cause(listed, each):
        return f"{listed.cause} on {', '.join(listed.backends)}"
    now = cause_ids(each.results[0])
    return f"{now} on {listed.backend}; findings.md has the cause {listed.cause}"


def about(passed_over, changed):
    yield (
        "Each fault has its number in findings.md, and one example, which was run again for this "
        "page. Titles, conditions and the other backends that have a fault come from the sweeps "
        "behind findings.md, which also says how much they covered."
    )
    if passed_over:
        backends = ", ".join(sorted({each.backend for each in passed_over}))
        faults = counted(len(passed_over), "fault")
        yield f"Only findings.md has the {faults} whose examples weren't run again: on {backends}."
    if changed:
        examples = counted(len(changed), "example")
        yield f"The notes list {examples} that gave another verdict this time, and are left out."


def findings_html(listed, reruns):
    ran = {each.case.name: each for run, _ in reruns for each in run.cases}
    details = {name: each for _, some in reruns for name, each in some.items()}
    verdicts = {name: each.results[0].verdict for name, each in ran.items()}
    passed_over = [each for each in listed if each.name not in ran]
    changed = [each for each in listed if verdicts.get(each.name, each.verdict) != each.verdict]
    shown = [each for each in listed if verdicts.get(each.name) == each.verdict]
    faults = {each.name: fault_of(each, ran[each.name]) for each in shown}
    headings = list(dict.fromkeys(map(heading_of, faults.values())))
    shown.sort(key=lambda each: headings.index(heading_of(faults[each.name])))

    backends = sorted(info for run, _ in reruns for info in run.backends)
    run = Run([ran[each.name] for each in shown], backends)
    data = report_data(run, details, [faults[each.name] for each in shown])
    for each, fault, row in zip(shown, data["faults"], data["rows"], strict=True):
        fault["facts"], row["when"] = facts_of(each, ran[each.name]), each.condition
        row["about"].append(len(data["parts"]))
        data["parts"].append(f"Fault {each.number} of findings.md: {fault['facts']}.")
    for each in changed:
        gave = f"gave {verdicts[each.name]} on {each.backend}, and findings.md has {each.verdict}"
        data["notes"].append([(0, f"The example of fault {each.number} {gave}.")])
    data |= {
        "headline": f"{len(shown):,} of the {counted(len(listed), 'fault')} that sweeps have found",
        "about": list(about(passed_over, changed)),
        "caveats": "",
        "subject": "finding",
    }
    return document(data, SCRIPTS)
