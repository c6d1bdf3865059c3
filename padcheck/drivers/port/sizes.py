"""The other input sizes at which a port is tried."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import prod

from padcheck.backends.readers import speller_of
from padcheck.core.case import Case
from padcheck.core.errors import BadInput
from padcheck.core.probing import sibling
from padcheck.formats.cases.load import case_from_keys
from padcheck.formats.cases.write import case_keys

SMALL = 24
"""A longer axis is mostly tried at about this length, which shows as much and costs less."""
FEWEST_RESIDUES = 4
MOST_RESIDUES = 8
LARGE = 2**19
MOST_CELLS = 2**22
"""In the input of a trial that is much larger than the case."""


def is_large(case: Case) -> bool:
    """The reference then takes about a second at the case's own size."""
    return case.total_cells > LARGE


def other_sizes(case: Case) -> list[Case]:
    """The most telling first. An axis of one cell stays so, unless they all have one."""
    own = case.x_shape[2:]
    found = {}
    for lengths in _lengths(case):
        size = tuple(
            n if old > 1 or max(own) == 1 else 1 for n, old in zip(lengths, own, strict=True)
        )
        other = _at_size(case, size) if size != own and size not in found else None
        if other is not None and other.has_output:
            found[size] = other
    return list(found.values())


def small_twin(case: Case) -> Case:
    return _at_size(case, _small(case)) or case


def _at_size(case: Case, size: Sequence[int]) -> Case | None:
    """A call is read again, since it may work its settings out from the size, as a scale does."""
    other = sibling(case, size)
    if other is None or all(speller_of(each) for each in (other, *other.chain) if each.call):
        return other
    keys = case_keys(sibling(case) or case) | {"shape": other.shape}
    keys["export_shape"] = other.export_shape
    try:
        return case_from_keys({key: value for key, value in keys.items() if value is not None})
    except BadInput:  # It names a size that suits only the case's own.
        return other


def other_batch(case: Case) -> Case | None:
    """None where the output's batch isn't the input's, or a pasted call has none."""
    if case.call and "N" not in case.layout:
        return None
    other = sibling(case, batch=3 if case.x_shape[0] == 2 else 2)
    return other if other and other.has_output and other.y_shape[0] == other.x_shape[0] else None


def _small(case: Case) -> list[int]:
    """As short as leaves a few outputs on each axis."""
    own = case.x_shape[2:]
    least = SMALL
    while least < max(own):
        size = [min(n, least) for n in own]
        other = sibling(case, size)
        if other and all(n >= min(m, 3) for n, m in zip(other.y_shape, case.y_shape, strict=True)):
            return size
        least *= 2
    return list(own)


def _lengths(case: Case) -> Iterator[Sequence[int]]:
    own, small = case.x_shape[2:], _small(case)
    strides = case.entries_by_axis().get("stride", (1,) * case.rank)
    yield [n + 1 for n in own]
    if not is_large(case):
        yield [n + max(stride, 2) for n, stride in zip(own, strides, strict=True)]
    # Each axis gets every residue of its stride, and no two axes get the same length.
    for turn in range(min(max(*strides, FEWEST_RESIDUES), MOST_RESIDUES)):
        yield [
            n + _step(turn, stride) + 1 + index
            for index, (n, stride) in enumerate(zip(small, strides, strict=True))
        ]
    # A resize to a fixed size shrinks on one side of it, and grows on the other.
    far = [2 * max(n, m) + 1 for n, m in zip(small, case.y_shape[2:], strict=True)]
    fits = prod(case.x_shape[:2]) * prod(far) <= MOST_CELLS
    if fits and case.y_shape[2:] == _output_at(case, far):
        yield far
    if min(small) >= 8:
        yield [n // 2 + 1 for n in small]


def _step(turn: int, stride: int) -> int:
    """A stride with too many residues has those at its ends and middle tried."""
    if stride <= MOST_RESIDUES:
        return turn
    return (0, 1, 2, stride // 2 - 1, stride // 2, stride - 3, stride - 2, stride - 1)[turn]


def _output_at(case: Case, size: Sequence[int]) -> tuple[int, ...]:
    other = _at_size(case, size)
    return other.y_shape[2:] if other else ()
