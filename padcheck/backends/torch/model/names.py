"""Names a graph's nodes after the modules that run them."""

from __future__ import annotations

import re
from collections import Counter

from padcheck.backends.torch.model.graph import Module

_FAMILIES = re.compile("conv|pool|pad|upsample")


class Namer:
    def __init__(self) -> None:
        self._taken: Counter[str] = Counter()

    def name(self, module: Module, op: str) -> str:
        """layer1.0.conv1 for a layer's own op, and up1.pad, then up1.pad_1, for a function's."""
        if module.path and module.is_torchs_own:
            return module.path
        op = op.rpartition(".")[2].strip("_")
        family = _FAMILIES.search(op)
        is_its_own = family is not None and family[0] in module.class_name.lower()
        if module.path and is_its_own and not self._taken[module.path]:
            stem = module.path
        else:
            stem = f"{module.path}.{op}" if module.path else op
        earlier = self._taken[stem]
        self._taken[stem] += 1
        return f"{stem}_{earlier}" if earlier else stem
