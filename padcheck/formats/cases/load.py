"""Finds case files and reads them, reporting every problem in one pass."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from padcheck.core.case import Case
from padcheck.core.errors import BadInput, suggest
from padcheck.core.fields import plain
from padcheck.core.text import quoted
from padcheck.formats.cases.chains import entry_for
from padcheck.formats.cases.entries import FILE_KEYS, Entry, unknown_key
from padcheck.formats.cases.spellings import default_keys_of, keys_of, ops_taking
from padcheck.formats.cases.translated import as_written
from padcheck.formats.mistaken import CASE_SUFFIXES, if_no_case_file
from padcheck.formats.yaml_tree import Map, Problems, read_tree
from padcheck.ops.chain.case import own_keys

FORMAT = 1


def load_cases(paths: Iterable[str | os.PathLike[str]]) -> list[Case]:
    """The cases in the given files, and in the given folders and their subfolders."""
    messages: list[str] = []
    cases: list[Case] = []
    places: dict[str, str] = {}
    for path in _case_files(paths, messages):
        problems = Problems(path)
        try:
            for case, line in _read_file(path, problems):
                if case.name in places:
                    taken = f"{quoted(case.name)} is taken by {places[case.name]}"
                    problems.add(line, "name", f"{taken}; give this case another name")
                places.setdefault(case.name, f"{path}:{line}")
                cases.append(case)
            problems.raise_any()
        except BadInput as error:
            messages += if_no_case_file(str(path)) or error.problems
    if messages:
        raise BadInput(*messages)
    return cases


def case_from_keys(keys: Mapping[str, Any]) -> Case:
    """One case from the keys that a file would hold, with the same spellings and checks."""
    problems = Problems("case")
    case = entry_for(_as_written(keys), Map(0), problems).build("case")
    problems.raise_any()
    assert case is not None
    return case


def _as_written(keys: Mapping[str, Any]) -> Map:
    steps = keys.get("steps")
    if isinstance(steps, tuple | list):
        keys = {**keys, "steps": [own_keys(s) if isinstance(s, Case) else s for s in steps]}
    return as_written(keys, 0)


def _case_files(paths: Iterable[str | os.PathLike[str]], messages: list[str]) -> list[Path]:
    files: dict[str, Path] = {}
    for path in map(Path, paths):
        found = sorted(_walk(path, messages)) if os.path.isdir(path) else [path]
        if not os.path.lexists(path):
            remedy = "check the path, or get the shipped cases with: padcheck init cases"
            absent = [f"{path}: no such file or folder; {remedy}"]
            messages += if_no_case_file(str(path)) or absent
            continue
        if not found:
            remedy = "add one, or copy the shipped cases into it with padcheck init"
            messages.append(f"{path}: holds no .yaml or .yml file; {remedy}")
        for file in found:
            files.setdefault(os.path.realpath(file), file)
    return list(files.values())


def _walk(top: Path, messages: list[str]) -> Iterator[Path]:
    """Skips hidden entries, where editors, macOS and git keep files that only look like cases."""

    def unreadable(error: OSError) -> None:
        messages.append(f"{error.filename}: can't be read: {error.strerror}")

    visited = set()
    for folder, subfolders, names in os.walk(top, onerror=unreadable, followlinks=True):
        if os.path.realpath(folder) in visited:
            subfolders.clear()
            continue
        visited.add(os.path.realpath(folder))
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        for name in names:
            if name.lower().endswith(CASE_SUFFIXES) and not name.startswith("."):
                yield Path(folder, name)


def _read_file(path: Path, problems: Problems) -> Iterator[tuple[Case, int]]:
    root = read_tree(path, problems)
    if root is None:
        raise problems.fatal(1, "holds no case; add one, or delete the file")
    if not isinstance(root, Map):
        remedy = "put cases: above the list" if isinstance(root, list) else "write key: value lines"
        raise problems.fatal(1, f"holds {quoted(root)}, not a case; {remedy}")
    top, rest = Map(root.line), Map(root.line)
    for key, value in root.items():
        if plain(key) in FILE_KEYS and plain(key) not in top:
            top.put(plain(key), value, root.lines[key])
        else:
            rest.put(key, value, root.lines[key])
    if top.get("format", str(FORMAT)) != str(FORMAT):
        version = f"format: this padcheck reads format {FORMAT}, not {quoted(top['format'])}"
        raise problems.fatal(top.lines["format"], f"{version}; upgrade padcheck, or correct it")
    defaults = top.get("defaults") or Map()
    if not isinstance(defaults, Map):
        problems.add(top.lines["defaults"], "defaults", "write key: value pairs under it")
        defaults = Map()
    if "cases" in top or any(_lists_cases(key, value) for key, value in rest.items()):
        named = list(_listed_cases(top, rest, path.stem, problems))
    else:
        named = [(path.stem, rest)]
    entries = [entry_for(written, defaults, problems) for _, written in named]
    for (name, _), entry in zip(named, entries, strict=True):
        if case := entry.build(name):
            yield case, entry.keys.line_of(["name"])
    _check_defaults(defaults, entries, problems)


def _lists_cases(key: str, value: object) -> bool:
    return plain(key) != "steps" and isinstance(value, list) and Map in map(type, value)


def _listed_cases(top: Map, rest: Map, stem: str, problems: Problems) -> Iterator[tuple[str, Map]]:
    for key in rest:
        if "cases" in top and (ops_taking(key) or plain(key) == "call"):
            remedy = "can't stand beside cases; move it into a case, or under defaults:"
            problems.add(rest.lines[key], key, remedy)
        elif not ops_taking(key):
            problems.add(rest.lines[key], key, f"unknown key; {suggest(key, FILE_KEYS)}")
        elif _lists_cases(key, rest[key]):
            problems.add(rest.lines[key], key, "holds key: value pairs; give it plain values")
    if "cases" not in top:
        return
    if not isinstance(top["cases"], list) or not top["cases"]:
        problems.add(top.lines["cases"], "cases", "needs a list; start each case with '- '")
        return
    for number, written in enumerate(top["cases"], 1):
        if isinstance(written, Map):
            yield f"{stem}-{number}", written
        else:
            remedy = f"entry {number} is {quoted(written)}; write a case's key: value pairs"
            problems.add(top.lines["cases"], "cases", remedy)


def _check_defaults(defaults: Map, entries: list[Entry], problems: Problems) -> None:
    """A default reaches the cases whose op takes it, so it is a mistake only if it reaches none."""
    ops = {op for entry in entries for op in entry.classes}
    for key, line in defaults.lines.items():
        if any(entry.takes_default(key) for entry in entries):
            continue
        if problem := unknown_key(key, ""):
            problems.add(line, key, problem)
        elif any(op and plain(key) in keys_of(op) for op in ops) and None not in ops:
            remedy = "write it in each case that is to have it"
            problems.add(line, key, f"no case in this file takes it as a default; {remedy}")
        elif entries and None not in ops:
            problems.add(line, key, "no case in this file takes it; remove it")
    for op in filter(None, ops):
        meanings: dict[str, str] = {}
        for key, line in defaults.lines.items():
            meaning = default_keys_of(op).get(plain(key), key)
            if (first := meanings.setdefault(meaning, key)) != key and plain(key) != "autopad":
                problems.add(line, key, f"means the same as {first}; keep one of them")
