"""Settles whose defaults an `op` that isn't written as padcheck's own name has, and says so."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import suppress

import numpy as np

from padcheck.backends.readers import Owner, owners_of
from padcheck.core.case import Case, Keys
from padcheck.core.fields import plain
from padcheck.core.file_values import file_value, shortest_form
from padcheck.formats.cases.entries import Entry
from padcheck.formats.cases.owned import OwnedEntry
from padcheck.formats.cases.spellings import is_own_name
from padcheck.formats.cases.translated import MakeEntry
from padcheck.formats.yaml_tree import Map, Problems

COMPARED_CELLS = 2**20
"""Past this, two cases with different keys are taken to differ, so that loading stays quick."""


def sole_owners(name: str) -> list[Owner]:
    """The functions of the one framework that spells an op so, if only one does."""
    owners = [] if is_own_name(name) else owners_of(name)
    return owners if len({owner.framework for owner in owners}) == 1 else []


class NamedEntry(Entry):
    """Reads its keys both as padcheck's and as those of each framework that has the name."""

    def __init__(
        self,
        name: str,
        written: Map,
        defaults: Map,
        problems: Problems,
        barred: Collection[str],
        make_entry: MakeEntry,
    ) -> None:
        super().__init__(written, defaults, problems, barred)
        self.name, self.make_entry = name, make_entry
        self.owners = sole_owners(name)
        self.settles_layout = bool(self.owners)
        self._chosen: Entry | None = None

    @property
    def classes(self) -> list[type[Case] | None]:
        return self._chosen.classes if self._chosen else [self.op]

    def takes_default(self, spelling: str) -> bool:
        return self._chosen is not None and self._chosen.takes_default(spelling)

    def check_names(self) -> None:
        if self.owners:
            self._chosen = self._as_theirs(self._best_first(self.owners)[0], self.problems)
            self._chosen.check_names()
        else:
            super().check_names()

    def read(self, default_name: str) -> Case | None:
        if not self.owners:
            case = super().read(default_name)
            return case and case.read_from(None, self._doubts_about(case))
        ours = _if_sound(Entry(self.written, self.defaults, Problems("")), default_name)
        owners = self._best_first(self.owners)
        owner = next((each for each in owners if self._meant_by(each)), None)
        if owner is None and ours is not None:
            return self._with_own_defaults(owners[0], default_name)
        owner = owner or owners[0]
        self._chosen = entry = self._as_theirs(owner, self.problems)
        case = entry.read(default_name)
        self.keys, self.spelled, self.ok = entry.keys, entry.spelled, entry.ok
        if case is None or ours is None or not (settling := _settling_keys(ours, case)):
            return case
        warning = (
            f"op: {self.name} means what it does in {owner.framework}, so it has "
            f"{_as_text(settling)}. op: {ours.op} gives another answer."
        )
        return case.read_from(None, [*case.warnings, warning])

    def _with_own_defaults(self, owner: Owner, default_name: str) -> Case | None:
        """A file that an earlier release read must still open, whatever the framework takes."""
        case = super().read(default_name)
        if case is None:
            return None
        warning = (
            f"{owner.framework}'s {self.name} doesn't take these keys, so the case has padcheck's "
            f"defaults. For {owner.framework}'s, use call; for padcheck's, write op: {case.op}."
        )
        return case.read_from(None, [warning])

    def _doubts_about(self, case: Case) -> Iterator[str]:
        exact = owners_of(self.name)
        by_framework: dict[str, Case] = {}
        for owner in self._best_first(exact or owners_of(self.name, exactly=False)):
            if owner.framework not in by_framework and (theirs := self._meant_by(owner)):
                by_framework[owner.framework] = theirs
        for framework, theirs in by_framework.items():
            if settling := _settling_keys(case, theirs):
                yield (
                    f"op: {self.name} has padcheck's defaults, and {framework}'s give another "
                    f"answer. For {framework}'s, write {_as_text(settling)}; for padcheck's, "
                    f"write op: {case.op}."
                )

    def _best_first(self, owners: list[Owner]) -> list[Owner]:
        """A framework's functions of one name, such as its versions, differ in their keys."""
        written = set(map(plain, self.written))
        return sorted(owners, key=lambda owner: -len(written & {*map(plain, owner.parameters)}))

    def _as_theirs(self, owner: Owner, problems: Problems) -> Entry:
        given = self.written, self.defaults, problems, self.barred, self.make_entry
        return OwnedEntry(owner, *given)

    def _meant_by(self, owner: Owner) -> Case | None:
        return _if_sound(self._as_theirs(owner, Problems("")), "case")


def _if_sound(entry: Entry, name: str) -> Case | None:
    case = entry.read(name)
    return None if entry.problems.messages() else case


def _settling_keys(ours: Case, theirs: Case) -> Keys:
    """The keys by which `theirs` gives another answer. Empty if it gives the same."""
    if theirs.op != ours.op:
        return {} if _answer_alike(ours, theirs) else {"op": theirs.op}
    own = ours.meaning()
    differing = {
        key: value
        for key, value in theirs.meaning().items()
        if key not in Case.model_fields and value != own[key]
    }
    if not differing or _answer_alike(ours, theirs):
        return {}
    needed = dict(differing)
    for key in differing:
        fewer = {other: file_value(value) for other, value in needed.items() if other != key}
        with suppress(ValueError):
            if _answer_alike(ours.changed(**fewer), theirs):
                del needed[key]
    return {key: value for key, value in needed.items() if value is not None}


def _answer_alike(one: Case, other: Case) -> bool:
    """On default data, since a case's own, such as all ones, may hide the difference."""
    if not (one.has_output and other.has_output):
        return one.has_output == other.has_output
    if (one.x_shape, one.y_shape) != (other.x_shape, other.y_shape):
        return False
    if one.total_cells > COMPARED_CELLS:
        return one.op == other.op and one.meaning() | {"name": ""} == other.meaning() | {"name": ""}
    cases = [case.changed(input=None, grad=None, cotangent=None) for case in (one, other)]
    with np.errstate(all="ignore"):
        first, second = (case.answer(case.tensors()) for case in cases)
    assert first is not None
    assert second is not None
    return bool(np.allclose(first.values, second.values, rtol=1e-9, atol=1e-9, equal_nan=True))


def _as_text(keys: Keys) -> str:
    def text(value: object) -> str:
        value = file_value(value)
        return str(shortest_form(value) if isinstance(value, list) else value).lower()

    return " and ".join(f"{key}: {text(value)}" for key, value in keys.items())
