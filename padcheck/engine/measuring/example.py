"""What can always be said of a wrong map: how one of its cells differs."""

from __future__ import annotations

import numpy as np

from padcheck.engine.measuring.difference import Difference

MOST_TERMS = 2
"""Of each sort, in a sentence."""


def one_wrong_cell(d: Difference) -> str:
    row, probed = d.wrong[0], d.grids.probed
    got, right = d.got[row], d.right[row]
    differs = ~d.alike(got, right)
    sorts = {
        "also reads": differs & (right == 0),
        "doesn't read": differs & (got == 0),
        "weights": differs & (got != 0) & (right != 0),
    }
    clauses = []
    for verb, mask in sorts.items():
        if cells := np.flatnonzero(mask).tolist():
            terms = [f"({probed.cell(cell)})" for cell in cells[:MOST_TERMS]]
            if verb == "weights":
                changes = (_change(d, got[cell], right[cell]) for cell in cells)
                terms = [f"{term} {change}" for term, change in zip(terms, changes, strict=False)]
            more = [f"{len(cells) - MOST_TERMS:,} more"] if len(cells) > MOST_TERMS else []
            clauses.append(f"{verb} {probed.noun} {' and '.join([', '.join(terms), *more])}")
    if d.constant_differs[row]:
        kind = "floor" if d.is_maximum else "constant term"
        clauses.append(
            f"has a {kind} of {d.got_constant[row]:.4g}, not {d.right_constant[row]:.4g}"
        )
    return (
        f"differ in what they read: the one at {d.grids.result.cell(row)} {'; it '.join(clauses)}"
    )


def _change(d: Difference, got: float, right: float) -> str:
    if d.grids.weights is None:
        return f"by {got:.4g} (right: {right:.4g})"
    # The weights were numbered for measuring, so their values would mean nothing to the reader.
    return "by another weight"
