"""Settles whose defaults an `op` that isn't written as padcheck's own name has, and says so."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from padcheck.backends.readers import Owner, namesakes_of, owners_of
from padcheck.core.case import Case
from padcheck.core.fields import counts_in, plain
from padcheck.core.file_values import file_value
from padcheck.formats.cases.differences import as_text, settling_keys
from padcheck.formats.cases.entries import Entry, if_sound
from padcheck.formats.cases.owned import OwnedEntry
from padcheck.formats.cases.spellings import is_own_name
from padcheck.formats.cases.translated import MakeEntry, as_written
from padcheck.formats.yaml_tree import Map, Problems

_OF_RESULTS = {"expect", "observed", "grad", "cotangent"}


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
        if self._chosen:
            return self._chosen.takes_default(spelling)
        return super().takes_default(spelling)

    def check_names(self) -> None:
        if self.owners:
            self._chosen = self._as_theirs(self._best_first(self.owners)[0], self.problems)
            self._chosen.check_names()
        else:
            super().check_names()

    def read(self, default_name: str) -> Case | None:
        ours = if_sound(Entry(self.written, self.defaults, Problems("")), default_name)
        owners = self._best_first(self.owners)
        owner = next((each for each in owners if self._meant_by(each)), None)
        if ours is None and owner is None and (taker := self._only_taker()):
            case = self._read_as(taker, default_name)
            warning = f"op: {self.name} is read as {taker.framework}'s, which takes these keys."
            return case and case.read_from(None, [*case.warnings, warning])
        if not self.owners:
            case = super().read(default_name)
            return case and case.read_from(None, self._doubts_about(case))
        if owner is None and ours is not None:
            return self._with_own_defaults(owners[0], default_name)
        if owner is None and self._own_keys_suffice(owners[0]):
            return self._read_as(owners[0], default_name, filler=1)
        owner = owner or owners[0]
        if (case := self._read_as(owner, default_name)) is None:
            return None
        warnings = [*case.warnings, *self._doubts_from_keys(case, owner)]
        if ours and (settling := settling_keys(ours, case)):
            warnings.append(
                f"op: {self.name} means what it does in {owner.framework}, so it has "
                f"{as_text(settling)}. op: {ours.op} gives another answer."
            )
        return case.read_from(None, warnings)

    def _own_keys_suffice(self, owner: Owner) -> bool:
        """Whether they replace the lacking arguments, as size does height and width."""
        one, other = (if_sound(self._as_theirs(owner, Problems(""), filler)) for filler in (1, 2))
        return bool(one and other and one.meaning() == other.meaning())

    def _read_as(self, owner: Owner, default_name: str, filler: int | None = None) -> Case | None:
        self._chosen = entry = self._as_theirs(owner, self.problems, filler)
        case = entry.read(default_name)
        self.keys, self.spelled, self.ok = entry.keys, entry.spelled, entry.ok
        return case

    def _namesakes_for_the_keys(self) -> list[Owner]:
        """Those that have a parameter for each key, as it is spelled."""
        words = set(map(plain, self.written)) - {*map(plain, Case.model_fields), "weights", "bias"}
        namesakes = namesakes_of(self.name)
        return [each for each in namesakes if words <= {*map(plain, each.parameters)}]

    def _only_taker(self) -> Owner | None:
        takers = [each for each in self._namesakes_for_the_keys() if self._meant_by(each)]
        return takers[0] if len({each.framework for each in takers}) == 1 else None

    def _doubts_from_keys(self, case: Case, owner: Owner) -> Iterator[str]:
        """Keys that aren't the owner's may show that another framework's name was meant."""
        others = {each.framework: each for each in self._namesakes_for_the_keys()}
        for other in () if owner.framework in others else others.values():
            if (theirs := self._meant_by(other)) and (settling := settling_keys(case, theirs)):
                yield (
                    f"op: {self.name} has {owner.framework}'s defaults, but its keys are "
                    f"{other.framework}'s, which gives another answer. For that, write "
                    f"{as_text(settling)}."
                )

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
        by_framework: dict[str, Case | None] = {}
        for owner in self._best_first(owners_of(self.name) or owners_of(self.name, exactly=False)):
            if owner.function.op and not by_framework.get(owner.framework):
                by_framework[owner.framework] = self._reading_of(case, owner)
        for framework, theirs in by_framework.items():
            if theirs is None:
                yield (
                    f"op: {self.name} has padcheck's defaults. {framework}'s doesn't take these "
                    f"keys, so it wasn't compared. For {framework}'s, use call; for padcheck's, "
                    f"write op: {case.op}."
                )
            elif settling := settling_keys(case, theirs):
                yield (
                    f"op: {self.name} has padcheck's defaults, and {framework}'s give another "
                    f"answer. For {framework}'s, write {as_text(settling)}; for padcheck's, "
                    f"write op: {case.op}."
                )

    def _reading_of(self, case: Case, owner: Owner) -> Case | None:
        """Where the owner refuses the keys as they are written, it gets what they mean here."""
        # Here a filter's whole shape is in TensorFlow's order, which another would misread.
        filter = counts_in(self.keys.get("filter")) or counts_in(self.keys.get("filters"))
        if len(filter) <= case.rank and (theirs := self._meant_by(owner)):
            return theirs
        meant = {key: file_value(value) for key, value in case if value is not None}
        stated = (case.model_fields_set & meant.keys()) - _OF_RESULTS | {"layout"}
        while True:
            written = as_written({key: meant[key] for key in meant if key in stated}, 0)
            entry = OwnedEntry(owner, written, Map(), Problems(""), (), self.make_entry)
            if (theirs := if_sound(entry)) or entry.lacking not in meant.keys() - stated:
                return theirs
            stated.add(entry.lacking)  # What it has no default for can't be in doubt.

    def _best_first(self, owners: list[Owner]) -> list[Owner]:
        """A framework's functions of one name, such as its versions, differ in their keys."""
        written = set(map(plain, self.written))
        return sorted(owners, key=lambda owner: -len(written & {*map(plain, owner.parameters)}))

    def _as_theirs(self, owner: Owner, problems: Problems, filler: int | None = None) -> Entry:
        given = self.written, self.defaults, problems, self.barred, self.make_entry
        return OwnedEntry(owner, *given, filler)

    def _meant_by(self, owner: Owner) -> Case | None:
        return if_sound(self._as_theirs(owner, Problems("")))
