"""Whether a black box may be an adaptive pool."""

from __future__ import annotations

from collections.abc import Iterator

from padcheck.core.black_box import BlackBox, Guess
from padcheck.core.layer import Array, Tensors
from padcheck.core.windows import AdaptiveAxis
from padcheck.ops.pool.reference import AvgPool, MaxPool


def identify_adaptive(
    box: BlackBox, op: str, pool: type[AvgPool[AdaptiveAxis] | MaxPool[AdaptiveAxis]]
) -> Iterator[Guess]:
    def fits(index: int) -> bool:
        def forward(rows: Array) -> Array:
            axis = AdaptiveAxis(box.size_in[index], box.size_out[index], 0)
            return pool((axis,)).forward(Tensors(rows))

        return not box.misfit(index, forward)

    if box.keeps_channels and all(map(fits, range(box.rank))):
        grows = any(new > old for new, old in zip(box.size_out, box.size_in, strict=True))
        yield Guess([{"op": op, "size": list(box.size_out)}], 1.4 + 2 * grows)
