"""How each framework writes a case, whether or not that framework is installed."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain, islice
from typing import NamedTuple

from padcheck.backends.backend import Backend
from padcheck.backends.call import Unsupported
from padcheck.backends.registry import one_for_each_framework
from padcheck.core.case import Case
from padcheck.core.layer import Tensors
from padcheck.core.results import CaseResult, Result
from padcheck.drivers.conventions import Convention, conventions_on
from padcheck.drivers.port.arrays import describe_arrays
from padcheck.drivers.port.candidates import AS_WRITTEN, candidates, in_usual_layout, spell_recipe


class Matching(NamedTuple):
    framework: str
    backend: str
    """The one that spelled it."""
    obstacle: str = ""
    """Why it has no single call for the case, if it has none."""
    does: str = ""
    """What the code does, if it is several calls."""
    code: str = ""
    arrays: str = ""
    results: Sequence[Result] = ()
    """Of the framework's backends that ran this very code."""
    conventions: Sequence[Convention] = ()
    """By which its docs lead one to expect another answer of this code."""
    may_be_ported: bool = True


def matching_calls(each: CaseResult, ran: Sequence[Backend], opset: int) -> list[Matching]:
    data, by_name = each.case.tensors(), {backend.name: backend for backend in ran}
    found = []
    for spare in one_for_each_framework(opset):
        if not spare.calls_are_code:
            continue
        results = [
            result
            for result in each.results
            if not result.recorded and result.verdict != "unsupported"
            if (its := by_name.get(result.label)) and its.framework == spare.framework
            if not its.is_plug_in
        ]
        backend = by_name[results[0].label] if results else spare
        matching = matching_call(each.case, data, backend)
        same_code = [
            result
            for result in results
            if matching_call(each.case, data, by_name[result.label]).code == matching.code
        ]
        found.append(matching._replace(results=same_code))
    return found


def matching_call(case: Case, data: Tensors, backend: Backend) -> Matching:
    """The first way to write the case that the backend can spell. It needn't have started."""
    matching, backend = Matching(backend.framework, backend.name), backend.for_cases([case])
    matching = matching._replace(may_be_ported=case.dtype == "float32")
    ports = islice(candidates(in_usual_layout(case, backend)), 1, None)
    for recipe in chain(islice(candidates(case), 1), ports if matching.may_be_ported else ()):
        try:
            call = spell_recipe(backend, case, recipe, data)
        except Unsupported as reason:
            if not case.has_output:
                return matching._replace(obstacle=str(reason))
            matching = matching._replace(obstacle=matching.obstacle or str(reason))
            continue
        snippet = backend.snippet(call)
        does = "" if recipe.does == AS_WRITTEN else recipe.does
        arrays = describe_arrays(case, call, snippet)
        expected = [] if does else conventions_on(case, data, backend, call)
        return matching._replace(does=does, code=snippet.code, arrays=arrays, conventions=expected)
    return matching
