"""OpenCV's image functions, on float32."""

from __future__ import annotations

from typing import Any

from padcheck.backends.call import Call, arguments, python_float, require
from padcheck.backends.notation import Notation
from padcheck.backends.python.backend import PythonBackend
from padcheck.backends.python.images import on_each_image, require_image
from padcheck.backends.resizing import coordinate_rule, fixed_resize_rules
from padcheck.core.diagnosis import Claim
from padcheck.core.layer import Tensors
from padcheck.ops.pad.case import PadCase
from padcheck.ops.resize.case import ResizeCase

_RESIZE = "https://docs.opencv.org/4.x/da/d54/group__imgproc__transform.html"
_MOST_CHANNELS = 4
"""A border's colour has four numbers, and some resize kernels take no more channels."""
_INTERPOLATIONS = {
    ("nearest", "asymmetric"): "NEAREST",
    ("nearest", "half_pixel"): "NEAREST_EXACT",
    ("linear", "half_pixel"): "LINEAR",
    ("cubic", "half_pixel"): "CUBIC",
    ("area", "half_pixel"): "AREA",
}
_BORDERS = {
    "constant": "CONSTANT",
    "reflect": "REFLECT_101",
    "symmetric": "REFLECT",
    "edge": "REPLICATE",
    "wrap": "WRAP",
}


class OpenCv(PythonBackend):
    title = "OpenCV"
    modules = ("cv2",)
    distributions = (
        "opencv-python-headless",
        "opencv-python",
        "opencv-contrib-python-headless",
        "opencv-contrib-python",
    )
    imports = "import cv2"
    version = "cv2.__version__"
    notation = Notation()
    asks = {"ipp": "cv2.ipp.useIPP()"}
    claims = (
        Claim(
            "size-rounded",
            "convention",
            "Given fx and fy, the size is rounded to the nearest whole number.",
            _RESIZE,
        ),
        *fixed_resize_rules(_RESIZE),
    )

    def settings(self) -> dict[str, Any]:
        """Intel's IPP brings resize kernels of its own."""
        return {"ipp": self.facts.get("ipp")}

    def resize(self, case: ResizeCase, data: Tensors) -> Call:
        form, rule = require_image(case), coordinate_rule(case)
        flag = _INTERPOLATIONS.get((case.method, rule))
        require(flag, f"{case.method} has no {rule} coordinates")
        require(not case.filters, f"{case.method} never antialiases")
        size = case.size and tuple(form.spatial(case.size, 1)[::-1])
        fy, fx = form.spatial(case.scale, 1.0) if case.scale else (None, None)
        call = arguments("{}", size, fx=fx, fy=fy, interpolation=f"cv2.INTER_{flag}")
        return on_each_image(f"cv2.resize({call})", case, data, _MOST_CHANNELS)

    def pad(self, case: PadCase, data: Tensors) -> Call:
        require(not case.negative_pad, "copyMakeBorder only adds cells")
        rows, columns = require_image(case).spatial(case.pad, (0, 0))
        # A lone number would colour only the first channel.
        value = f"[{python_float(case.value)}] * 4" if case.mode == "constant" else None
        call = arguments("{}", *rows, *columns, f"cv2.BORDER_{_BORDERS[case.mode]}", value=value)
        return on_each_image(f"cv2.copyMakeBorder({call})", case, data, _MOST_CHANNELS)
