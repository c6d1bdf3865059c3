"""The lists of pasted calls in docs/calls.md, from the readers' own tables."""

from __future__ import annotations

import re

from padcheck.backends.readers import readers

RANK = re.compile(r"(?<![\d_])[1-4](?=[dD])")


def with_ranks_joined(names):
    """conv1d and conv2d become conv{1,2}d."""
    ranks = {}
    for name in sorted(names):
        ranks.setdefault(RANK.sub("#", name, 1), []).extend(RANK.findall(name)[:1])
    return [
        pattern.replace("#", "".join(its) if len(its) < 2 else f"{{{','.join(its)}}}")
        for pattern, its in ranks.items()
    ]


def listed(names):
    return ", ".join(f"`{name}`" for name in with_ranks_joined(names))


def rows(reader):
    """Modules that have the same calls share a row."""
    by_module = {}
    for name, function in reader.functions.items():
        module, _, own = name.rpartition(".")
        if function.op:
            by_module.setdefault(module, []).append(own)
    by_names = {}
    for module, names in sorted(by_module.items()):
        by_names.setdefault(listed(names), []).append(f"`{module}.`")
    return [f"| {', '.join(modules)} | {names} |" for names, modules in by_names.items()]


def call_tables():
    lines = []
    for reader in readers():
        lines += [
            f"### {reader.framework}",
            "",
            "| After | Calls |",
            "|---|---|",
            *rows(reader),
            "",
        ]
        functions = reader.functions
        refused = {name.rpartition(".")[2] for name in functions if not functions[name].op}
        if refused:
            lines += [f"These are refused, each with its reason: {listed(refused)}.", ""]
    return "\n".join(lines).strip()
