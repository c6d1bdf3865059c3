"""Whether a cause is a bug or a convention. That rests on the framework's own documentation."""

from __future__ import annotations

from padcheck.backends.backend import Backend, Claim
from padcheck.core.case import Case
from padcheck.engine.diagnosis.inquiry import Diagnosis

UNSETTLED = Claim("", "unspecified", "", "")


def claim_for(backend: Backend | None, case: Case, diagnosis: Diagnosis) -> Claim:
    # A framework may have its own way to work out a size, but not once it has been told the size.
    told = getattr(case, "pass_size", False) and "unpool-size-guessed" in diagnosis.causes
    if backend is None or told:
        return UNSETTLED

    def about(cause: str) -> Claim:
        claims = (c for c in backend.claims_in_force() if c.cause == cause)
        return next((c for c in claims if not c.ops or case.op in c.ops), UNSETTLED)

    together = [about(cause) for cause in diagnosis.causes]
    # One bug among causes that act together makes a bug. A convention needs them all to be one.
    claim = min(together, key=lambda claim: ("bug", "unspecified", "convention").index(claim.kind))
    agreed = all(about(cause).kind == claim.kind for cause in diagnosis.alternatives)
    # A rule of its own for resizing doesn't excuse a gradient that follows another.
    excused = claim.kind == "convention" and case.grad and case.op == "resize"
    return claim if agreed and not excused else UNSETTLED
