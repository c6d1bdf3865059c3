"""Spells a case in TF.js, and runs it under Node.js on the cpu and wasm backends."""

from __future__ import annotations

import json
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import ClassVar

from padcheck.backends.backend import Backend, Launch, Listing
from padcheck.backends.call import Call, Form, javascript_float, require
from padcheck.backends.resizing import (
    coordinate_rule,
    fixed_resize_rules,
    size_for_api_without_scale,
)
from padcheck.backends.tensorflow.adapter import IMAGE, PADDING_CLAIMS, require_mirror_fits
from padcheck.backends.tfjs import npm
from padcheck.backends.tfjs.npm import WORKERS
from padcheck.core.case import Case
from padcheck.core.diagnosis import Claim
from padcheck.core.layer import Tensors
from padcheck.ops.conv.case import ConvCase, Convolution
from padcheck.ops.conv_transpose.case import ConvTransposeCase
from padcheck.ops.crop.case import CropAndResizeCase
from padcheck.ops.pad.case import PadCase
from padcheck.ops.pool.case import AvgPoolCase, Pooling
from padcheck.ops.resize.case import ResizeCase
from padcheck.ops.window.case import Windowed

_DOCS = "https://js.tensorflow.org/api/latest/#"
_WITHOUT_GRADIENT = {
    ("crop_and_resize", 2): "CropAndResize",
    ("conv_transpose", 3): "Conv3DBackpropInputV2",
}
"""By op and rank, the kernels that have no gradient in 4.22. The worker says which ones do."""


def _form(case: Case) -> Form:
    return Form(channels_last=True, lift=int(case.rank == 1))


def _padding(case: Windowed, form: Form, as_numbers: bool = False) -> str:
    require(case.pad != "same_lower", "it has no same_lower padding")
    if case.is_same or (case.pad == "valid" and not as_numbers):
        return f"'{case.pad}'"
    amounts = {cells for pair in form.spatial(case.pairs, (0, 0)) for cells in pair}
    # With one number, TF.js sizes W by H's filter and stride, which an added H must not decide.
    if len(amounts) == 1 and not form.lift:
        return str(amounts.pop())
    require(case.rank < 3, "its 3-D ops take one number for all padding")
    return str(form.whole([list(pair) for pair in case.pairs], [0, 0]))


def _word_padding(case: Windowed) -> str:
    require(case.pad != "same_lower", "it has no same_lower padding")
    require(case.is_same or not case.is_padded, "its 3-D convolutions take only same or valid")
    return "'same'" if case.is_same else "'valid'"


def _require_one_step(case: Windowed) -> None:
    require(not (case.is_strided and case.is_dilated), "its docs forbid stride with dilation")


def _gradient_kernel(case: Case) -> str | None:
    """What a 1-D or 2-D convolution's gradient runs on. Not every backend has each of these."""
    if not isinstance(case, Convolution) or case.rank == 3:
        return None
    family = "DepthwiseConv2dNative" if case.groups > 1 else "Conv2D"
    return f"{family}Backprop{'Input' if case.grad == 'input' else 'Filter'}"


def _call(name: str, *given: object) -> str:
    return f"tf.{name}({', '.join(str(piece) for piece in given if piece is not None)})"


def _statement(call: str, data: Tensors, form: Form = IMAGE) -> str:
    if data.bias is None:
        return f"const y = {call};"
    return f"const y = tf.add({call}, {'b' if form.channels_last else 'b.reshape([-1, 1, 1])'});"


class Tfjs(Backend):
    title = "TF.js"
    language = "javascript"
    engine: ClassVar[str]
    """The name that tf.setBackend takes."""
    channels_first_conv: ClassVar[bool] = True
    claims = (
        *[
            claim._replace(says=f"{claim.says} TF.js's docs defer to TensorFlow's on padding.")
            for claim in PADDING_CLAIMS
        ],
        Claim(
            "edge-rounding",
            "bug",
            "Boxes are in the image's normalized coordinates, so 1 is on it.",
            f"{_DOCS}image.cropAndResize",
        ),
        Claim("max-starts-at-zero", "bug", "It computes max pooling.", f"{_DOCS}maxPool3d"),
        Claim(
            "ceil-sizes-only", "bug", "Its pools take dimRoundingMode 'ceil'.", f"{_DOCS}avgPool"
        ),
        Claim(
            "size-from-first-axis",
            "bug",
            "Filter and strides are given for each axis.",
            f"{_DOCS}conv2d",
        ),
        *[
            Claim(
                cause, "bug", "boxInd says which image a box is on.", f"{_DOCS}image.cropAndResize"
            )
            for cause in ("box-index-ignored", "box-index-limited")
        ],
        Claim("gradient-ignores-ceil", "bug", "It gives the function's gradient.", f"{_DOCS}grad"),
        Claim(
            "pad-mode",
            "bug",
            "mirrorPad's padding is copies of the input's cells, and grad gives its gradient.",
            f"{_DOCS}mirrorPad",
        ),
        *fixed_resize_rules(f"{_DOCS}image.resizeNearestNeighbor"),
    )

    def packages(self) -> Path:
        """The folder whose node_modules has TF.js."""
        return Path(self.location).absolute() if self.location else npm.folder()

    def missing(self) -> str | None:
        if shutil.which("node") is None:
            return "install Node.js, then: padcheck setup tfjs"
        if self.installed_version() is None:
            return (
                f"npm install {' '.join(self.modules())}"
                if self.location
                else "padcheck setup tfjs"
            )
        return None

    def installed_version(self) -> str | None:
        manifest = self.packages() / "node_modules/@tensorflow/tfjs/package.json"
        return json.loads(manifest.read_bytes())["version"] if manifest.is_file() else None

    def install(self) -> None:
        npm.install()

    def modules(self) -> list[str]:
        """The npm packages to load. The first is tf."""
        own = [] if self.engine in ("cpu", "webgl") else [f"@tensorflow/tfjs-backend-{self.engine}"]
        return ["@tensorflow/tfjs", *own]

    def engine_flags(self) -> dict[str, bool]:
        """What to set in tf.env() before the backend starts."""
        return {}

    def launch(self, quick: bool) -> Launch:
        setup = {
            "folder": str(self.packages()),
            "modules": self.modules(),
            "engine": self.engine,
            "flags": self.engine_flags(),
        }
        return Launch(["node", str(WORKERS / "tfjs_worker.js")], {}, setup)

    def listing(self, call: Call) -> Listing:
        tf, *others = self.modules()
        imports = [f"const tf = require('{tf}');", *[f"require('{name}');" for name in others]]
        return Listing("\n".join(imports), call.arrays, call.code)

    def script_command(self, script: Path) -> tuple[list[str], Mapping[str, str]]:
        return ["node", str(script)], {"NODE_PATH": str(self.packages() / "node_modules")}

    def conv(self, case: ConvCase, data: Tensors) -> Call:
        _require_one_step(case)
        require(case.groups == 1 or (case.is_depthwise and case.rank < 3), "it has no groups")
        first = case.layout == "NCHW" and case.groups == 1 and self.channels_first_conv
        form = Form(not first, lift=int(case.rank == 1))
        strides, dilations = form.spatial(case.stride, 1), form.spatial(case.dilation, 1)
        if case.rank == 1 and case.groups == 1 and isinstance(case.pad, str):
            form, name = IMAGE, "conv1d"
            steps: tuple[object, object] = case.stride[0], case.dilation[0]
        else:
            name = "depthwiseConv2d" if case.groups > 1 else f"conv{case.rank + form.lift}d"
            steps = strides, dilations
        padding = _word_padding(case) if case.rank == 3 else _padding(case, form)
        layout = f"'{form.layout(case.rank)}'" if first or case.is_dilated else None
        call = _call(
            name, "x", "w", steps[0], padding, layout, steps[1] if case.is_dilated else None
        )
        weights = form.depthwise(case.groups) if case.groups > 1 else form.filter_first
        return Call.of(_statement(call, data, form), data, form, weights)

    def conv_transpose(self, case: ConvTransposeCase, data: Tensors) -> Call:
        require(case.groups == 1, "its transposed convolutions have no groups")
        require(not case.is_dilated, "its transposed convolutions have no dilation")
        form = _form(case)
        padding = _word_padding(case) if case.rank == 3 else _padding(case, form)
        name, strides = f"conv{case.rank + form.lift}dTranspose", form.spatial(case.stride, 1)
        call = _call(name, "x", "w", form.shape(case.y_shape), strides, padding)
        return Call.of(_statement(call, data), data, form, form.filter_first)

    def _pool(self, kind: str, case: Pooling, data: Tensors) -> Call:
        form = _form(case)
        filter, strides = form.spatial(case.filter, 1), form.spatial(case.stride, 1)
        padding = _padding(case, form, as_numbers=case.ceil)
        rounding = "'ceil'" if case.rounds_up else None
        if case.is_dilated:
            require(case.rank < 3, "its 3-D pools have no dilation")
            _require_one_step(case)
            dilations = form.spatial(case.dilation, 1)
            call = _call("pool", "x", filter, f"'{kind}'", padding, dilations, strides, rounding)
        else:
            name = f"{kind}Pool3d" if case.rank == 3 else f"{kind}Pool"
            call = _call(name, "x", filter, strides, padding, rounding)
        return Call.of(_statement(call, data), data, form)

    def max_pool(self, case: Pooling, data: Tensors) -> Call:
        return self._pool("max", case, data)

    def avg_pool(self, case: AvgPoolCase, data: Tensors) -> Call:
        require(not (case.count_pad and case.is_padded), "avgPool has no option to count padding")
        return self._pool("avg", case, data)

    def crop_and_resize(self, case: CropAndResizeCase, data: Tensors) -> Call:
        boxes = ", ".join(f"[{', '.join(map(javascript_float, box))}]" for box in case.boxes)
        method = "'bilinear'" if case.method == "linear" else "'nearest'"
        given = f"[{boxes}]", list(case.box_indices), list(case.size), method
        call = _call("image.cropAndResize", "x", *given, javascript_float(case.extrapolation))
        return Call.of(_statement(call, data), data, IMAGE)

    def resize(self, case: ResizeCase, data: Tensors) -> Call:
        rule, form = coordinate_rule(case), _form(case)
        require(case.rank < 3, "it resizes only images")
        require(case.method in ("nearest", "linear"), f"it has no {case.method} resize")
        require(not case.filters, "it has no antialiasing")
        require(rule != "pytorch_half_pixel", "it has no pytorch_half_pixel coordinates")
        name = "resizeBilinear" if case.method == "linear" else "resizeNearestNeighbor"
        flags = [json.dumps(rule == wanted) for wanted in ("align_corners", "half_pixel")]
        call = _call(
            f"image.{name}", "x", form.spatial(size_for_api_without_scale(case), 1), *flags
        )
        return Call.of(_statement(call, data), data, form)

    def pad(self, case: PadCase, data: Tensors) -> Call:
        require(case.mode not in ("edge", "wrap"), f"it has no {case.mode} padding")
        require_mirror_fits(case)
        form = Form(case.channels_last)
        pairs = form.whole([list(pair) for pair in case.pad], [0, 0])
        if case.mode == "constant":
            call = _call("pad", "x", pairs, javascript_float(case.value))
        else:
            call = _call("mirrorPad", "x", pairs, f"'{case.mode}'")
        return Call.of(_statement(call, data), data, form)

    def differentiate(self, case: Case, code: str, variable: str) -> str:
        if op := _WITHOUT_GRADIENT.get((case.op, case.rank)):
            require(op in self.facts["gradients"], f"it has no gradient for {op}")
        if kernel := _gradient_kernel(case):
            require(kernel in self.facts["kernels"], f"{self.engine} has no {kernel} kernel")
        forward = code.removeprefix("const y = ").removesuffix(";")
        return f"const y = tf.grad(({variable}) => {forward})({variable}, dy);"
