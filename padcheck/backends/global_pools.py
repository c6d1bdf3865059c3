"""Adaptive pools, for a framework whose only ones are reductions to one cell."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Literal

from padcheck.backends.call import Call, Form, require
from padcheck.core.layer import Tensors
from padcheck.ops.adaptive.case import AdaptivePooling

Reduction = Literal["max", "mean"]


class GlobalPools(ABC):
    """Mixed into an adapter. A reduction takes any axes, so it gets the case's own layout."""

    @abstractmethod
    def reduced(self, name: Reduction, axes: tuple[int, ...]) -> str:
        """A statement that reduces x into y, and keeps the axes."""

    def _global_pool(self, name: Reduction, case: AdaptivePooling, data: Tensors) -> Call:
        require(max(case.size) == 1, "its only adaptive pools are reductions to one cell")
        first = 1 if case.channels_last else 2
        code = self.reduced(name, tuple(range(first, first + case.rank)))
        return Call.of(code, data, Form(case.channels_last))

    def adaptive_max_pool(self, case: AdaptivePooling, data: Tensors) -> Call:
        return self._global_pool("max", case, data)

    def adaptive_avg_pool(self, case: AdaptivePooling, data: Tensors) -> Call:
        return self._global_pool("mean", case, data)
