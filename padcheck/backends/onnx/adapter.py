"""Spells a case as an ONNX graph, for every backend that is fed ONNX."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar, cast

import numpy as np

from padcheck.backends.backend import Backend, Listing, Snippet
from padcheck.backends.call import Call, Form, require, require_covered
from padcheck.backends.onnx.claims import onnx_claims
from padcheck.backends.onnx.graph import (
    FIRST_OPSET,
    Graph,
    building_code,
    floats,
    graph,
    integers,
    newest_opset,
    node,
    require_finite,
    require_opset,
    starts_then_ends,
)
from padcheck.backends.onnx.joining import join_graphs
from padcheck.backends.onnx.opsets import FRAMEWORK, opsets_of
from padcheck.backends.onnx.port_steps import OnnxSteps
from padcheck.backends.onnx.resizes import crop_graph, resize_graph
from padcheck.backends.onnx.serialising import model_of
from padcheck.backends.onnx.snippets import graph_snippet
from padcheck.backends.onnx.typed import in_float16, in_integers
from padcheck.backends.padding import fill_value, quoted_mode
from padcheck.backends.python.backend import PythonBackend
from padcheck.core.case import Case
from padcheck.core.diagnosis import Claim
from padcheck.core.grid import Grid
from padcheck.core.layer import Tensors
from padcheck.core.low_types import LowType
from padcheck.core.program import Program, Step, every_step, with_cases
from padcheck.core.windows import same_ends
from padcheck.ops.adaptive.case import AdaptivePooling
from padcheck.ops.conv.case import ConvCase, Convolution
from padcheck.ops.conv_transpose.case import ConvTransposeCase
from padcheck.ops.crop.case import CropAndResizeCase
from padcheck.ops.pad.case import PadCase
from padcheck.ops.pool.case import AvgPoolCase, LpPoolCase, Pooling
from padcheck.ops.registry import OPS
from padcheck.ops.resize.case import ResizeCase
from padcheck.ops.unpool.case import PoolUnpoolCase
from padcheck.ops.window.case import Windowed

_AUTO_PAD = {"valid": '"VALID"', "same": '"SAME_UPPER"', "same_lower": '"SAME_LOWER"'}
_ANY_AXES = ("pad", "resize", "crop_and_resize")
"""ONNX's other ops are channels-first."""


def _window(case: Windowed, spell_valid: bool = True) -> dict[str, Any]:
    window: dict[str, Any] = {"kernel_shape": list(case.filter), "strides": list(case.stride)}
    if case.is_dilated:
        window["dilations"] = list(case.dilation)
    if isinstance(case.pad, str) and (case.is_same or spell_valid):
        return window | {"auto_pad": _AUTO_PAD[case.pad]}
    return window | {"pads": starts_then_ends(case.pairs)}


def _channels_first(case: Case) -> Case:
    return case.rearranged(Form().layout(case.rank)) if case.channels_last else case


def _output_shape_crops_alike(case: ConvTransposeCase) -> bool:
    """Whether the crop that ONNX works out from output_shape starts where the case's does."""
    return all(a.before == same_ends(a.before + a.after, "same_lower")[0] for a in case.axes)


class OnnxBackend(OnnxSteps, PythonBackend):
    runner: ClassVar[str]
    """Source that runs the bytes `model` on the dict `inputs`, and leaves a list in `outputs`."""
    worker_runner: ClassVar[str] = ""
    """What a worker runs in its place, if that may keep something from call to call."""
    framework = FRAMEWORK
    respelled = ("resize",)
    pasted_in_types = tuple(OPS)
    op_pattern = r"= (Conv\w*|\w*Pool|MaxUnpool|Resize|Upsample|\w*Pad)\b"
    lacks: ClassVar[tuple[str, ...]] = ()
    """Operators that only pasted calls use, and that it can't read."""
    takes_dynamic_axes: ClassVar[bool] = False
    """Whether it runs a model whose input's lengths are left open, as a pasted call may ask."""
    shares_tensors: ClassVar[bool] = False
    """Whether joined nodes should read one copy of equal inputs, which is quicker."""

    @classmethod
    def runner_in_worker(cls) -> str:
        return cls.worker_runner or cls.runner

    def own_name(self, spelled: str) -> str:
        return spelled.removeprefix("onnx.")

    def for_cases(self, cases: Sequence[Case]) -> OnnxBackend:
        named = [opsets_of(case) for case in cases]
        return replace(self, opset=named[0][0]) if named and all(named) else self

    def claims_about(self, case: Case) -> Sequence[Claim]:
        return [*self.claims, *onnx_claims(case, self.opset)]

    def listing(self, call: Call) -> Listing:
        if not isinstance(call, Graph):
            return super().listing(call)
        lines = [
            building_code([call], self.opset),
            'model, inputs = proto.SerializeToString(), {"x": x}',
            self.runner,
            "y = outputs[0]",
        ]
        if call.left_out and self.shapes_only:
            lines.append(f'y["shape"][:0] = {[1] * call.left_out}')
        elif call.left_out:
            lines.append(f"y = y[{', '.join(['None'] * call.left_out)}]")
        imports = f"import onnx.numpy_helper\nimport onnx.parser\n{self.prelude()}"
        return Listing(imports, call.arrays | call.constants, "\n".join(lines))

    def snippet(self, call: Call) -> Snippet:
        return graph_snippet(call, self.opset) if isinstance(call, Graph) else super().snippet(call)

    def in_float(self, case: Case, data: Tensors, low: LowType) -> Call:
        return in_float16(self.spell_float32(case, data))

    def quantised(self, case: Case, data: Tensors, grid: Grid, result: Grid) -> Call:
        return in_integers(self.spell_float32(case, data), grid, result, self.opset)

    def spell_case(self, case: Case, data: Tensors) -> Call:
        if not ((case.call or case.is_chain) and (named := opsets_of(case))):
            return super().spell_case(case, data)
        listed = " and ".join(map(str, named))
        require(len(named) == 1, f"a model has one opset, and the steps name {listed}")
        newest = newest_opset()
        require_covered(named[0] <= newest, f"the installed onnx package ends at opset {newest}")
        call = super(OnnxBackend, self.for_cases([case])).spell_case(case, data)
        own = "" if named[0] == self.opset else f"It ran at opset {listed}, which is its call's."
        remark = f"{call.remark} {own}".strip()
        return replace(call, opset=named[0], remark=remark) if isinstance(call, Graph) else call

    def spell_program(self, program: Program, data: Tensors) -> Call:
        cases = [step.case for step in every_step(program)]
        is_port = any(case.is_port_step for case in cases)
        require_covered(
            not is_port or self.opset >= FIRST_OPSET,
            f"padcheck writes ports from opset {FIRST_OPSET} on",
        )
        has_channels_last = any(case.channels_last for case in cases)
        is_one_call = len(cases) == 1 and self._as_pasted(cases[0])
        if has_channels_last and not is_one_call and not all(c.op in _ANY_AXES for c in cases):
            program = with_cases(program, _channels_first)
        return super().spell_program(program, data)

    def spell(self, case: Case, data: Tensors) -> Call:
        self.require_within_limits(case)
        return super().spell(case, data)

    def require_operator(self, op_type: str) -> None:
        require(op_type not in self.lacks, f"it has no {op_type}")

    def join(self, program: Program, calls: Mapping[Step, Call], data: Tensors) -> Call:
        return join_graphs(program, cast(Mapping[Step, Graph], calls), data, self.opset)

    def with_older_settings(self) -> Iterator[Backend]:
        """Old runtimes don't know new opsets, so each gets the newest that it reads."""
        return (replace(self, opset=opset) for opset in range(self.opset - 1, FIRST_OPSET - 1, -1))

    def settings(self) -> dict[str, Any]:
        return {"opset": self.opset}

    def since(self, opset: int, what: str, used: bool) -> None:
        require_opset(self.opset, opset, what, used)

    def fuse(self, calls: Sequence[Call]) -> Call:
        graphs = [call for call in calls if isinstance(call, Graph)]
        if not graphs:
            return super().fuse(calls)
        model, inputs = model_of(graphs, self.opset, self.shares_tensors and len(graphs) > 1)
        arrays = inputs | {"model": np.frombuffer(model, np.uint8)}
        prepare = "inputs = arrays.copy()\nmodel = inputs.pop('model').tobytes()"
        result = "y = outputs[0]" if len(graphs) == 1 else "y = list(outputs)"
        return Call(f"{prepare}\n{self.runner_in_worker()}\n{result}", arrays)

    def trial_call(self) -> Call:
        """A runtime that doesn't know the opset would otherwise be blamed on every case."""
        return graph(node("Relu", "x"), Tensors(np.ones((1, 1, 2, 2), np.float32)))

    def _conv(self, op: str, case: Convolution, data: Tensors, **more: object) -> Call:
        groups = case.groups if case.groups > 1 else None
        inputs = "x,w" if data.bias is None else "x,w,b"
        conv = node(op, inputs, **_window(case) | {"group": groups} | more)
        return graph(conv, data, w=data.w, b=data.bias)

    def conv(self, case: ConvCase, data: Tensors) -> Call:
        require(not (case.pads_by_copying and case.is_padded), "Conv pads only with zeros")
        return self._conv("Conv", case, data)

    def conv_transpose(self, case: ConvTransposeCase, data: Tensors) -> Call:
        extra = list(case.output_padding) if any(case.output_padding) else None
        more: dict[str, object] = {"output_padding": extra}
        if case.size:
            self.since(11, "ConvTranspose's present rule for output_shape", True)
            more["output_shape"] = list(case.size)
        if case.size and not case.is_same:
            require(
                _output_shape_crops_alike(case),
                "ConvTranspose ignores pads beside output_shape, and works out another crop",
            )
            more |= {"pads": None, "auto_pad": None}
        return self._conv("ConvTranspose", case, data, **more)

    def _pool_window(self, case: Pooling) -> dict[str, Any]:
        self.since(10, "a pool's dilations or ceil_mode", case.is_dilated or case.ceil)
        # auto_pad=VALID with ceil_mode is defined otherwise than zero pads with ceil_mode.
        return _window(case, spell_valid=not case.ceil) | {"ceil_mode": 1 if case.ceil else None}

    def max_pool(self, case: Pooling, data: Tensors) -> Call:
        return graph(node("MaxPool", "x", **self._pool_window(case)), data)

    def avg_pool(self, case: AvgPoolCase, data: Tensors) -> Call:
        require(not case.divisor, "AveragePool takes no divisor")
        self.since(19, "AveragePool's dilations", case.is_dilated)
        counts = 1 if case.count_pad else None
        return graph(
            node("AveragePool", "x", **self._pool_window(case), count_include_pad=counts), data
        )

    def lp_pool(self, case: LpPoolCase, data: Tensors) -> Call:
        require(case.p.is_integer(), "LpPool's p is a whole number")
        self.since(18, "LpPool's dilations or ceil_mode", case.is_dilated or case.ceil)
        return graph(node("LpPool", "x", **self._pool_window(case), p=int(case.p)), data)

    def pool_unpool(self, case: PoolUnpoolCase, data: Tensors) -> Call:
        if case.pass_size:
            reason = "padcheck doesn't let output_shape stand in for dilations or auto_pad"
            require_covered(not (case.is_dilated or case.is_same), reason)
        require(not case.is_dilated, "MaxUnpool has no dilations")
        require(not case.is_same, "MaxUnpool has no auto_pad")
        self.since(9, "MaxUnpool", True)
        pool = node("MaxPool", "x", "pooled,indices", **self._pool_window(case))
        inputs = "pooled,indices,size" if case.pass_size else "pooled,indices"
        window = _window(case, spell_valid=False) | ({} if case.is_padded else {"pads": None})
        unpool = node("MaxUnpool", inputs, **window)
        size = integers(case.x_shape) if case.pass_size else None
        return graph(f"{pool}\n{unpool}", data, size=size)

    def _global_pool(self, op: str, case: AdaptivePooling, data: Tensors) -> Call:
        require(max(case.size) == 1, "ONNX's only adaptive pools are the global ones")
        return graph(node(op, "x"), data)

    def adaptive_max_pool(self, case: AdaptivePooling, data: Tensors) -> Call:
        return self._global_pool("GlobalMaxPool", case, data)

    def adaptive_avg_pool(self, case: AdaptivePooling, data: Tensors) -> Call:
        return self._global_pool("GlobalAveragePool", case, data)

    def crop_and_resize(self, case: CropAndResizeCase, data: Tensors) -> Call:
        return crop_graph(case, data, self.opset)

    def resize(self, case: ResizeCase, data: Tensors) -> Call:
        return resize_graph(case, data, self.opset)

    def pad(self, case: PadCase, data: Tensors) -> Call:
        require(case.mode != "symmetric", "Pad has no symmetric mode")
        self.since(19, "Pad's wrap mode", case.mode == "wrap")
        form, mode = Form(case.channels_last), quoted_mode(case, case.mode)
        pads = starts_then_ends(form.whole(case.pad, (0, 0)))
        if self.opset < 11:
            require_finite(case.value)
            return graph(node("Pad", "x", mode=mode, pads=pads, value=fill_value(case)), data, form)
        fill = floats(case.value) if fill_value(case) else None
        inputs = "x,pads" if fill is None else "x,pads,fill"
        return graph(node("Pad", inputs, mode=mode), data, form, fill=fill, pads=integers(pads))
