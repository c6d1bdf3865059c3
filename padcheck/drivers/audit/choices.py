"""Settles the form in which each layer is reported, by what the backends do with each form."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from math import prod

from padcheck.backends.model import ModelLayer, steps_of
from padcheck.core.case import Case
from padcheck.core.text import counted, listed
from padcheck.drivers.audit.cases import is_reduced
from padcheck.drivers.audit.plan import Merged, Plan
from padcheck.drivers.audit.survey import Judge
from padcheck.ops.registry import OPS

MOST_WHOLE_CELLS = 2**22
MOST_WHOLE_PRODUCTS = 2**28
"""Up to these, the reference takes well under a second for a layer with all of its channels."""


class Chooser:
    def __init__(self, plan: Plan, judge: Judge, checked_whole: Collection[str]) -> None:
        """`checked_whole` are the backends that also get layers with all of their channels."""
        self._plan, self._judge, self._checked_whole = plan, judge, checked_whole
        self._only_reduced: set[str] = set()
        self._in_float32: dict[tuple[str, str], set[str]] = {}

    def chosen(self) -> list[Merged]:
        alone_or_fused = map(self._with_or_without_its_pad, self._plan.merged)
        in_types = [each for merged in alone_or_fused for each in self._in_types(merged)]
        return [each for merged in in_types for each in self._with_enough_channels(merged)]

    def notes(self) -> Iterator[str]:
        if self._only_reduced:
            layers = counted(len(self._only_reduced), "layer")
            yield f"{layers} ran only on fewer channels or images; --keep-channels runs all whole."
        by_count: dict[tuple[str, int], list[str]] = {}
        for (backend, dtype), nodes in self._in_float32.items():
            by_count.setdefault((dtype, len(nodes)), []).append(backend)
        for (dtype, count), backends in by_count.items():
            yield (
                f"{counted(count, f'{dtype} layer')} ran in float32 on {listed(backends)}, "
                "where padcheck can't give them their own type."
            )

    def _with_or_without_its_pad(self, merged: Merged) -> Merged:
        """The pair stays if it changes a verdict, or if all is well. Else the layer is clearer."""
        if merged.layers[0].before is None:
            return merged
        alone, cases = merged.in_form(fused=False), self._plan.cases
        in_float32 = merged.form._replace(typed=False)
        fused = replace(merged, form=in_float32)
        is_well = self._plan.case(alone).dtype == "float32"
        for layer in (merged.layers[0], *merged.at_sizes.values()):
            if layer.before is None:
                continue
            for backend, verdict in self._judge.verdicts(cases.of(layer, in_float32)).items():
                # A chain runs only in float32, so a layer in another type must be tried alone.
                if verdict == "ok" and is_well:
                    continue
                is_well = False
                pad = self._judge.verdicts(cases.of(layer.before, in_float32)).get(backend)
                single = cases.of(layer, in_float32._replace(fused=False))
                if pad == "ok" and verdict not in (
                    "unsupported",
                    self._judge.verdicts(single).get(backend),
                ):
                    return fused
        return fused if is_well else alone

    def _in_types(self, merged: Merged) -> list[Merged]:
        """A backend that can't take the layer's type is still checked on its windows."""
        case = self._plan.case(merged)
        if case.dtype == "float32":
            return [merged]
        takes = self._judge.can_spell(case)
        able = frozenset(name for name in takes if takes[name])
        twin = replace(merged.in_form(typed=False), not_on=able)
        if not (unable := frozenset(takes) - able):
            return [merged]
        for name, can in self._judge.can_spell(self._plan.case(twin)).items():
            if can and name in unable:
                self._in_float32.setdefault((name, case.dtype), set()).update(merged.nodes)
        if not able:
            return [twin]
        twin = replace(twin, name=self._plan.unused(f"{merged.name}-float32"))
        return [replace(merged, not_on=unable), twin]

    def _with_enough_channels(self, merged: Merged) -> Iterator[Merged]:
        """A layer whose verdict is another with all of its channels is reported with them."""
        groups: dict[int | None, list[ModelLayer]] = {}
        for layer in merged.layers:
            whole = self._whole_if_it_differs(merged, layer)
            groups.setdefault(id(whole) if whole else None, []).append(layer)
        for whole_id, layers in groups.items():
            part = replace(merged, layers=tuple(layers))
            if layers[0] is not merged.layers[0]:
                sized = {} if whole_id else merged.at_sizes
                part = replace(part, name=self._plan.name_for(layers[0].node), at_sizes=sized)
            yield part.in_form(whole=True) if whole_id else part

    def _whole_if_it_differs(self, merged: Merged, layer: ModelLayer) -> Case | None:
        cases = self._plan.cases
        if merged.form.whole or not is_reduced(layer):
            return None
        whole = (
            None if _is_routine(layer) else cases.if_any(layer, merged.form._replace(whole=True))
        )
        backends = set(self._checked_whole) - merged.not_on
        if whole is None or not backends or not _is_quick(whole.chain):
            self._only_reduced.add(layer.node)
            return None
        reduced = self._judge.verdicts(self._plan.case(merged), backends)
        pairs = self._judge.verdicts(whole, backends).items()
        # A large layer may take a slow backend too long, which says nothing of its windows.
        differs = any(verdict not in ("timeout", reduced.get(name)) for name, verdict in pairs)
        return whole if differs else None


def _is_routine(layer: ModelLayer) -> bool:
    first = steps_of(layer.keys)[0]
    return "dtype" not in layer.keys and OPS[first["op"]].is_routine(first)


def _is_quick(steps: Sequence[Case]) -> bool:
    def products(step: Case) -> int:
        larger = max(prod(step.x_shape[2:]), prod(step.y_shape[2:]))
        return step.x_shape[0] * larger * prod(step.w_shape or ())

    cells = sum(step.total_cells for step in steps)
    return cells <= MOST_WHOLE_CELLS and sum(map(products, steps)) <= MOST_WHOLE_PRODUCTS
