"""OpenCV's dnn module on its own CPU kernels, through its ONNX importer."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from padcheck.backends.call import Call, Unsupported, require
from padcheck.backends.onnx.adapter import OnnxBackend
from padcheck.backends.programs import spelled_as_image
from padcheck.core.case import Case
from padcheck.core.layer import Tensors
from padcheck.ops.conv_transpose.case import ConvTransposeCase
from padcheck.ops.crop.case import CropAndResizeCase
from padcheck.ops.pad.case import PadCase
from padcheck.ops.pool.case import AvgPoolCase, LpPoolCase, Pooling
from padcheck.ops.resize.case import ResizeCase
from padcheck.ops.unpool.case import PoolUnpoolCase
from padcheck.ops.unpool.ports import UnpoolByIndices

C = TypeVar("C", bound=Case)
P = TypeVar("P", bound=Pooling)


def _on_images(spell: Callable[[C, Tensors], Call], case: C, data: Tensors) -> Call:
    """Its only 1-D layers are Conv, the global pools, and pools that are padded with numbers."""
    return spelled_as_image(spell, case, data) if case.rank == 1 else spell(case, data)


def _pooled(spell: Callable[[P, Tensors], Call], case: P, data: Tensors) -> Call:
    has_pad_word = case.is_same or (case.pad == "valid" and not case.ceil)
    return _on_images(spell, case, data) if has_pad_word else spell(case, data)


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

    def conv_transpose(self, case: ConvTransposeCase, data: Tensors) -> Call:
        return _on_images(super().conv_transpose, case, data)

    def max_pool(self, case: Pooling, data: Tensors) -> Call:
        return _pooled(super().max_pool, case, data)

    def avg_pool(self, case: AvgPoolCase, data: Tensors) -> Call:
        return _pooled(super().avg_pool, case, data)

    def lp_pool(self, case: LpPoolCase, data: Tensors) -> Call:
        raise Unsupported("it has no LpPool layer")

    def pool_unpool(self, case: PoolUnpoolCase, data: Tensors) -> Call:
        require(case.rank == 2, "its MaxUnpool layer takes only images")
        return super().pool_unpool(case, data)

    def unpool_by_indices(self, case: UnpoolByIndices, data: Tensors) -> Call:
        require(case.rank > 1, "its pools with indices take only images")
        return super().unpool_by_indices(case, data)

    def crop_and_resize(self, case: CropAndResizeCase, data: Tensors) -> Call:
        raise Unsupported("its Resize layer takes no box")

    def resize(self, case: ResizeCase, data: Tensors) -> Call:
        require(case.rank < 3, "its Resize layer takes only images")
        require(case.method != "cubic", "its Resize layer is nearest or bilinear")
        return _on_images(super().resize, case, data)

    def pad(self, case: PadCase, data: Tensors) -> Call:
        require(case.mode != "wrap", "its Padding layer has no wrap mode")
        return _on_images(super().pad, case, data)
