"""LiteRT's ops on quantised tensors."""

from __future__ import annotations

import re
from dataclasses import replace

from padcheck.backends.call import Call, require
from padcheck.backends.calls.reader import Speller
from padcheck.backends.readers import speller_of
from padcheck.backends.typed import Types, turned_back, with_fill_rounded
from padcheck.core.case import Case
from padcheck.core.dtypes import INTEGERS
from padcheck.core.grid import Grid, bias_grid, weights_grid
from padcheck.core.layer import Tensors

_ONLY_FLOAT = re.compile(r'"(CONV_3D\w*|L2_POOL_2D)"')
_FILL = re.compile(r"np\.float32\(\[(.*?)\]\)")


class LiteRtTypes(Types):
    dtypes = INTEGERS
    pasted_in_types = ("conv", "conv_transpose", "max_pool", "avg_pool", "resize", "pad")

    def _own_node(self, case: Case) -> Speller | None:
        """A model's node brings its own types and quantisation."""
        return speller_of(case) if case.call and case.call.framework == self.framework else None

    def require_dtype(self, case: Case) -> None:
        if case.dtype != "float16" or not self._own_node(case):
            super().require_dtype(case)

    def quantised(self, case: Case, data: Tensors, grid: Grid, result: Grid) -> Call:
        if spell := self._own_node(case):
            return spell(self, case, data)
        call = self.spell_float32(with_fill_rounded(case, grid), data)
        lacking = _ONLY_FLOAT.search(call.code)
        require(not lacking, f"{lacking and lacking[1]} has no integer kernel")
        code, grids = call.code, {"x": grid}
        if data.w is not None:
            grids["w"] = weights_grid(data.w)
            if grid.name == "uint8":  # Its uint8 kernels take their weights in uint8 too.
                grids["w"] = grids["w"]._replace(name="uint8", zero_point=128)
            grids["b"] = bias_grid(grid, data.w)
        arrays = {name: grids[name].codes(array) for name, array in call.arrays.items()}
        if fill := _FILL.search(code):
            code, grids["fill"] = _FILL.sub("fill", code), grid
            arrays["fill"] = grid.codes(float(fill[1])).reshape(1)
        listed = [f"({name}, {grids[name].scale}, {grids[name].zero_point})" for name in arrays]
        listed.append(f"(None, {result.scale}, {result.zero_point})")
        run = f"{code.removesuffix(')')}, quant=quant)"
        code = f"quant = [{', '.join(listed)}]\n{run}{turned_back(result)}"
        return replace(call, code=code, arrays=arrays)
