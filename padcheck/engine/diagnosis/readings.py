"""Every reading of a case that its op's named causes give."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence

from padcheck.core.case import Case
from padcheck.core.cause import Causes
from padcheck.core.chain import with_step_varied
from padcheck.core.reading import Reading
from padcheck.ops.registry import op_of


def readings(case: Case, causes: Causes | None = None) -> Iterator[Reading]:
    """With one rule changed. By default, for all of the op's causes."""
    if case.is_chain:
        yield from _chain_readings(case.chain)
        return
    op = op_of(case)
    if (layer := op.layer_to_vary(case)) is None:
        return
    seen = set()
    for cause in op.causes if causes is None else causes:
        for variant in cause.rule(case, layer):
            if (cause.id, variant.layer) not in seen:
                seen.add((cause.id, variant.layer))
                yield Reading((cause.id,), *variant)


def _chain_readings(steps: Sequence[Case]) -> Iterator[Reading]:
    for index, step in enumerate(steps):
        for reading in readings(step):
            if varied := with_step_varied(steps, index, reading.layer):
                sentence = f"in step {index + 1} ({step.op}), {reading.sentence}"
                yield reading._replace(layer=varied, sentence=sentence, step=index + 1)


def paired_readings(case: Case, singles: Iterable[Reading]) -> Iterator[Reading]:
    """With two rules changed. A rule that moves windows comes first, so the second sees that."""
    op = op_of(case)
    if not op.causes_combine:
        return
    order, plain_layer = [cause.id for cause in op.causes], type(case.layer())
    for first in singles:
        if type(first.layer) is plain_layer and not first.partial:
            later = op.causes[order.index(first.causes[0]) :]
            for second in (cause for cause in later if cause.id not in first.causes):
                for layer, sentence, partial, *_ in second.rule(case, first.layer):
                    both = f"{first.sentence}; also, {sentence}"
                    yield Reading((*first.causes, second.id), layer, both, partial)


def readings_named(case: Case, wanted: Collection[tuple[str, ...]]) -> Iterator[Reading]:
    """The readings of just these causes and pairs of causes."""
    named = {causes[0] for causes in wanted if causes}
    singles = list(readings(case, tuple(each for each in op_of(case).causes if each.id in named)))
    starts = {causes[:1] for causes in wanted if len(causes) > 1}
    firsts = [single for single in singles if single.causes in starts]
    pairs = paired_readings(case, firsts) if firsts else ()
    return (reading for reading in (*singles, *pairs) if reading.causes in wanted)
