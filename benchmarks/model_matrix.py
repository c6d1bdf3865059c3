"""Holds diff and audit against real runs, for every architecture through every converter.

The tests run the quick part of this. It exits 1 if padcheck and a run disagree anywhere.
"""

from __future__ import annotations

import argparse
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import ROOT

sys.path.append(str(ROOT / "tests"))

from whole_models import asking
from whole_models.architectures import ARCHITECTURES
from whole_models.conversions import MISRUN, converted
from whole_models.forms import FROM_KERAS, QUANTISED, SUFFIXES
from whole_models.mistakes import HARMLESS, MISTAKES, Port
from whole_models.ported import Zoo
from whole_models.running import outputs

COLUMNS = ("files", "unfaithful", "diff agrees", "audited", "audit agrees", "layers", "misrun")


def agreed(right: bool, port: Port, answer: asking.Answer) -> bool:
    if not right:
        print(f"Disagrees with a run, on {port.name}:\n{answer.text}", flush=True)
    return right


def conversion_counts(zoo: Zoo, architecture: str, form: str) -> Counter[str]:
    """The original is in the other framework, so that the two share as little as they can."""
    port = converted(architecture, form, original="pt2" if form in FROM_KERAS else "keras")
    try:
        outputs(zoo.port(port), form)
    except Exception as refusal:  # Each converter and runtime has errors of its own.
        print(f"No {form} of {architecture} that runs: {str(refusal)[:100]!r}", flush=True)
        return Counter()
    unfaithful = form not in QUANTISED and asking.outputs_differ(zoo, port)
    answer = asking.diff_of(zoo, port)
    right = agreed(answer.status == unfaithful, port, answer)
    counts = Counter({"files": 1, "unfaithful": unfaithful, "diff agrees": right})
    return counts + audit_counts(zoo, port) if SUFFIXES[form] in asking.RUNTIMES else counts


def audit_counts(zoo: Zoo, port: Port) -> Counter[str]:
    forms, form = zoo.port(port), port.forms[1]
    answer, really = asking.audit_of(forms, form), asking.verdicts_of_a_run(forms, form)
    misrun = sum(count for (_, verdict), count in really.items() if verdict == "wrong")
    same = asking.verdicts_of_audit(answer, forms.layers) == really
    right = agreed(same and answer.status == bool(misrun), port, answer)
    return Counter(
        {"audited": 1, "audit agrees": right, "layers": really.total(), "misrun": misrun}
    )


def is_told_exactly(zoo: Zoo, port: Port) -> bool:
    answer = asking.diff_of(zoo, port)
    named = asking.causes_by_layer(answer, zoo.original(port).layers)
    if port.sizes:
        shown = answer.json["sizes"] == asking.sizes_of_runs(zoo, port)
    else:
        shown = asking.outputs_differ(zoo, port) == bool(port.wrong)
    return agreed(named == port.wrong and answer.status == bool(named) and shown, port, answer)


def print_row(title: str, cells: list[object]) -> None:
    row = "".join(f"{cell:>{len(name) + 2}}" for cell, name in zip(cells, COLUMNS, strict=True))
    print(f"{title:<17}{row}", flush=True)


def conversions_agree(zoo: Zoo, architectures: list[str], forms: list[str]) -> bool:
    """The table comes last, since a converter that refuses a model can print pages."""
    rows = {
        form: sum((conversion_counts(zoo, each, form) for each in architectures), Counter())
        for form in forms
    }
    total = sum(rows.values(), Counter())
    print_row("", list(COLUMNS))
    for title, counts in (rows | {"all": total}).items():
        print_row(title, [counts[name] for name in COLUMNS])
    return (total["diff agrees"], total["audit agrees"]) == (total["files"], total["audited"])


def planted_ones_agree(zoo: Zoo) -> bool:
    answers = {
        "Ports whose mistakes diff names exactly": [is_told_exactly(zoo, p) for p in MISTAKES],
        "Harmless rewrites on which diff is silent": [is_told_exactly(zoo, p) for p in HARMLESS],
        "Misrun files on which the audit agrees with a run": [
            audit_counts(zoo, port)["audit agrees"] for port in MISRUN
        ],
    }
    for title, rights in answers.items():
        print(f"{title}: {sum(rights)} of {len(rights)}")
    return all(map(all, answers.values()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["conversions", "planted"])
    parser.add_argument("--architectures", nargs="+", choices=ARCHITECTURES, default=ARCHITECTURES)
    parser.add_argument("--forms", nargs="+", choices=SUFFIXES, default=SUFFIXES)
    parser.add_argument("--keep", type=Path, help="a folder in which to keep and reuse the models")
    asked = parser.parse_args()
    with TemporaryDirectory() as scratch:
        models = Zoo((asked.keep or Path(scratch)).resolve())
        rights = [
            asked.only == "planted" or conversions_agree(models, asked.architectures, asked.forms),
            asked.only == "conversions" or planted_ones_agree(models),
        ]
    sys.exit(0 if all(rights) else 1)
