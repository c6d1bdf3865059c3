"""MLX's pools, which are all layers."""

from __future__ import annotations

from functools import partial

from padcheck.backends.calls.given import Given
from padcheck.backends.calls.reader import Function, Meaning
from padcheck.backends.mlx.calls.common import LAYOUTS, layer_as_pasted
from padcheck.core.case import Keys


def _pool(op: str, rank: int, given: Given) -> Meaning:
    given.takes(LAYOUTS[rank])
    filter = given.cells("kernel_size", rank)
    keys: Keys = {
        "op": op,
        "filter": filter,
        "stride": filter if given["stride"] is None else given.cells("stride", rank),
        "pad": given.cells("padding", rank, least=0),
    }
    if op == "avg_pool":
        keys["count_pad"] = True
    return Meaning(keys, layer_as_pasted(given))


FUNCTIONS = {
    f"mlx.nn.{name}{rank}d": Function(
        op, "kernel_size, stride=None, padding=0", partial(_pool, op, rank), is_layer=True
    )
    for op, name in (("max_pool", "MaxPool"), ("avg_pool", "AvgPool"))
    for rank in LAYOUTS
}
