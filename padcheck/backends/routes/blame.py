"""Finds the stage of a route at which a mismatch arises, by stopping the route after each."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, cast

import numpy as np

from padcheck.backends.backend import Blamed
from padcheck.backends.call import Call
from padcheck.backends.model import Unreadable
from padcheck.backends.routes import script
from padcheck.core.diagnosis import ANY_WRONG_OUTPUT, PAD_FOLDED, Claim
from padcheck.core.outcome import Outcome
from padcheck.core.stages import Blame, Stage
from padcheck.core.trial import Trial
from padcheck.core.verdict import judge

if TYPE_CHECKING:
    from padcheck.backends.routes.route import Route

MOST_LINES = 24
ALIKE = 1e-4
"""As a share of the largest value. It tells two wrong results apart, and judges neither."""
_SILENT = "It converts without an error, and changes the result."
_CHANGES_THE_RESULT = (
    Claim("tie-rounding", "unspecified", "", ""),
    Claim(PAD_FOLDED, "bug", _SILENT, ""),
    Claim(ANY_WRONG_OUTPUT, "bug", _SILENT, ""),
)
_FAILING = {"error": "refuses it", "crash": "crashes on it", "timeout": "hangs on it"}


def blame_for(route: Route, mismatch: Trial, make: Callable[[Call], Outcome]) -> Blamed:
    search = _Search(route, mismatch, make)
    if found := search.in_the_source():
        return found
    for count in range(1, len(route.converters) + 1):
        so_far = replace(route, converters=route.converters[:count])
        if found := search.in_the_last_converter(so_far):
            return found
    return search.in_the_runtime()


class _Search:
    def __init__(self, route: Route, mismatch: Trial, make: Callable[[Call], Outcome]) -> None:
        self.route, self.mismatch, self.make, self.source = route, mismatch, make, route.source
        self.call = cast(script.RouteCall, route.spell_case(mismatch.case, mismatch.data))
        self.evidence: list[str] = []
        self.was_right = False
        """Whether what the next converter is given has been seen to be right."""
        self.emitted = ""
        self.opset, self.window_ops = 0, list[str]()

    def in_the_source(self) -> Blamed | None:
        if not self.source.runs:
            return None
        speller = self.source.speller
        outcome = self.make(self.source.unconverted(self.call.source))
        self.was_right = judge(self.mismatch.answer, outcome) == "ok"
        if self.was_right:
            self.evidence.append(f"{speller.title} itself is right")
            return None
        does = _FAILING.get(outcome.status)
        if not _alike(outcome, self.mismatch):
            wrong = does or "differs from the reference in another way"
            self.evidence.append(f"{speller.title} itself {wrong}")
            return None
        said = f"{speller.title} itself {f'{does} too' if does else 'gives the same'}"
        return Blamed(self._blame("source", said), speller, speller.code_base)

    def in_the_last_converter(self, route: Route) -> Blamed | None:
        """`route` is the whole one, up to that converter."""
        converter = route.converters[-1]
        title = converter.title
        outcome = self._converted(route)
        if outcome.values is None:
            self.emitted = ""
            return self._converter(route, f"{title} {_FAILING[outcome.status]}", ())
        made = outcome.values.astype(np.uint8).tobytes()
        if not converter.runner:
            return self._in_the_graph(route, made)
        self.emitted = made.decode(errors="replace")
        said = f"padcheck doesn't judge what {title} emits, so it and {converter.runtime_title}"
        return self._converter(route, f"{said} count as one", self._claims())

    def _converted(self, route: Route) -> Outcome:
        """Its values are bytes: of an ONNX model, or of the text that describes another kind."""
        last = route.converters[-1]
        made = f"({last.emitted}).encode()" if last.runner else "model"
        written = script.conversion(self.source, route.converters, [self.call])
        result = f"y = np.frombuffer({made}, np.uint8)"
        converting = script.converting_once(written, route.converters)
        return self.make(Call(f"{converting}\n{result}", written.constants))

    def _in_the_graph(self, route: Route, made: bytes) -> Blamed | None:
        import onnx  # Slow to import, as are these.

        from padcheck.backends.onnx.model.emitted import nodes_text, opset_of, window_ops
        from padcheck.backends.onnx.model.evaluate import evaluated, is_valid

        model, graph = onnx.load_from_string(made), f"the graph from {route.title}"
        self.emitted = nodes_text(model)
        self.opset, self.window_ops = opset_of(model), window_ops(model)
        try:
            meant = evaluated(model, self.call.arrays["x"])
        except Unreadable as reason:
            if self.mismatch.outcome.status == "error" and not is_valid(model):
                return self._converter(route, f"{graph} isn't valid ONNX", ())
            if self._is_alike_without(route):
                self.evidence.append(f"the result is the same without {route.title}")
                return None
            said = f"padcheck can't judge {graph} ({reason}), so it and what follows count as one"
            return self._converter(route, said, ())
        if meant.values is not None:
            meant = Outcome.of(self.call.result(meant.values))
        if judge(self.mismatch.answer, meant) == "ok":
            self.evidence.append(f"{graph} is right")
            self.was_right = True
            return None
        if not _alike(meant, self.mismatch):
            return self._converter(route, f"{graph} is wrong, though in another way", ())
        return self._converter(route, f"{graph} is wrong", self._claims())

    def _is_alike_without(self, route: Route) -> bool:
        """Its last converter can be left out only if it both takes and gives ONNX."""
        *earlier, last = route.converters
        runtime = self.route.runtime_kind
        if last.takes != "onnx" or runtime is None or route.converters != self.route.converters:
            return False
        written = script.conversion(self.source, earlier, [self.call])
        call = script.running(written.code, runtime.runner_in_worker(), [self.call], written)
        return _alike(self.make(replace(call, restore=self.call.result)), self.mismatch)

    def _claims(self) -> Sequence[Claim]:
        """A framework's result settles what a conversion owes, and a format's text does."""
        if self.source.runs:
            return _CHANGES_THE_RESULT if self.was_right else ()
        own = self.source.speller.claims_about(self.mismatch.case)
        # A converter doesn't promise to take all that the format can say.
        return [*_of_outputs(own), *_CHANGES_THE_RESULT]

    def in_the_runtime(self) -> Blamed:
        assert self.route.runtime_kind is not None
        runtime = self.route.runtime_kind(self.route.name, opset=self.opset)
        ops = " then ".join(self.window_ops)
        does = _FAILING.get(self.mismatch.outcome.status, "gets it wrong")
        blame = self._blame("runtime", f"{runtime.title} {does}")
        # What ONNX says of one op holds only if the converter emitted that op.
        case = self.mismatch.case
        claims = runtime.claims_about(case) if runtime.op_name(case) == ops else ()
        if self.source.runs:  # The node that is refused may have other attributes than the case.
            claims = _of_outputs(claims)
        return Blamed(blame, replace(self.route, own_claims=claims), runtime.code_base, ops)

    def _converter(self, route: Route, said: str, claims: Sequence[Claim]) -> Blamed:
        claimant = replace(route, own_claims=claims)
        return Blamed(self._blame("converter", said), claimant, route.code_base)

    def _blame(self, stage: Stage, last: str) -> Blame:
        lines = self.emitted.splitlines()
        if len(lines) > MOST_LINES:
            lines[MOST_LINES - 1 :] = [f"… and {len(lines) - MOST_LINES + 1:,} more lines"]
        reason = f"{', '.join(self.evidence)}, and {last}" if self.evidence else last
        return Blame(stage, reason, "\n".join(lines))


def _of_outputs(claims: Sequence[Claim]) -> list[Claim]:
    return [claim for claim in claims if not claim.cause.endswith("-refused")]


def _alike(other: Outcome, mismatch: Trial) -> bool:
    """Whether both fail in one way, or both give the same cells."""
    _, _, answer, own = mismatch
    if other.status != own.status:
        return False
    if other.shape != own.shape or other.values is None or own.values is None:
        return other.shape == own.shape
    largest = abs(own.values[np.isfinite(own.values)]).max(initial=0)
    close = np.isclose(other.values, own.values, 0, ALIKE * largest, equal_nan=True)
    if answer is not None and answer.values.shape == own.shape:
        close |= answer.undefined
    return bool(close.all())
