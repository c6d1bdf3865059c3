"""OpenCV's dnn module on its own CPU kernels, through its ONNX importer."""

from __future__ import annotations

from dataclasses import replace

from padcheck.backends.call import Call, Form, Unsupported, require
from padcheck.backends.onnx.adapter import OnnxBackend
from padcheck.core.case import Case
from padcheck.core.layer import Tensors
from padcheck.ops.crop.case import CropAndResizeCase
from padcheck.ops.pad.case import PadCase
from padcheck.ops.pool.case import LpPoolCase, Pooling
from padcheck.ops.resize.case import ResizeCase
from padcheck.ops.unpool.case import PoolUnpoolCase
from padcheck.ops.window.case import Windowed

_ROW = Form(lift=1)


def _has_no_1d_form(case: Case) -> bool:
    """Its 1-D layers are Conv, the global pools, and pools that are padded with numbers."""
    if isinstance(case, Pooling) and case.op != "pool_unpool":
        return case.is_same or (case.pad == "valid" and not case.ceil)
    return case.op in ("conv_transpose", "resize", "pad")


def _as_image(case: Case) -> Case:
    """The 1-D case on an image of height 1."""
    keys: dict[str, object] = {"shape": _ROW.shape(case.x_shape), "layout": "NCHW"}
    for key in ("filter", "stride", "dilation", "size", "scale", "output_padding"):
        if (value := getattr(case, key, None)) is not None:
            keys[key] = _ROW.spatial(value, int(key != "output_padding"))
    if isinstance(case, Windowed | PadCase) and not isinstance(case.pad, str):
        keys["pad"] = [[0, 0], list(case.pad[0])]
    return case.changed(**keys, input=None, expect=None, observed=None)


class OpenCvDnn(OnnxBackend):
    title = "OpenCV dnn"
    modules = ("cv2",)
    distributions = ("opencv-python-headless", "opencv-python", "opencv-contrib-python")
    imports = "import cv2"
    aborts_often = True
    version = "cv2.__version__"
    runner = (
        "net = cv2.dnn.readNetFromONNX(np.frombuffer(model, np.uint8))\n"
        "net.enableWinograd(False)  # It is documented to trade accuracy for speed.\n"
        'net.setInput(inputs["x"])\n'
        'outputs = [net.forward("y")]'
    )

    def spell(self, case: Case, data: Tensors) -> Call:
        if case.rank > 1 or case.grad or not _has_no_1d_form(case):
            return super().spell(case, data)
        weights = None if data.w is None else _ROW.lifted(data.w)
        call = super().spell(_as_image(case), data._replace(x=_ROW.lifted(data.x), w=weights))
        return replace(call, form=_ROW)

    def lp_pool(self, case: LpPoolCase, data: Tensors) -> Call:
        raise Unsupported("it has no LpPool layer")

    def pool_unpool(self, case: PoolUnpoolCase, data: Tensors) -> Call:
        require(case.rank == 2, "its MaxUnpool layer takes only images")
        return super().pool_unpool(case, data)

    def crop_and_resize(self, case: CropAndResizeCase, data: Tensors) -> Call:
        raise Unsupported("its Resize layer takes no box")

    def resize(self, case: ResizeCase, data: Tensors) -> Call:
        require(case.rank < 3, "its Resize layer takes only images")
        require(case.method != "cubic", "its Resize layer is nearest or bilinear")
        return super().resize(case, data)

    def pad(self, case: PadCase, data: Tensors) -> Call:
        require(case.mode != "wrap", "its Padding layer has no wrap mode")
        return super().pad(case, data)
