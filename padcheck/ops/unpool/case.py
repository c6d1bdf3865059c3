"""The keys of pool_unpool."""

from __future__ import annotations

from typing import Literal

from pydantic import Field

from padcheck.ops.pool.case import Pooling
from padcheck.ops.unpool.reference import PoolUnpool


class PoolUnpoolCase(Pooling):
    """Max-pools with indices, then unpools: each maximum in its place, and 0 elsewhere."""

    op: Literal["pool_unpool"] = "pool_unpool"
    pass_size: bool = Field(False, description="Tells the framework the size to restore.")

    def layer(self) -> PoolUnpool:
        return PoolUnpool(self.axes)
