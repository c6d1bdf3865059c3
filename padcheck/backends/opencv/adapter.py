"""OpenCV's image functions, on float32 and uint8 images."""

from __future__ import annotations

from typing import Any

from padcheck.backends.call import Call, arguments, python_float, require
from padcheck.backends.notation import Notation
from padcheck.backends.opencv.flags import BORDERS, INTERPOLATIONS
from padcheck.backends.python.backend import PythonBackend
from padcheck.backends.python.images import ImageTypes, on_each_image, only_as_pasted, require_image
from padcheck.backends.resizing import coordinate_rule, fixed_resize_rules, method_named
from padcheck.core.case import Case
from padcheck.core.diagnosis import Claim
from padcheck.core.layer import Tensors
from padcheck.ops.pad.case import PadCase
from padcheck.ops.resize.case import ResizeCase

_RESIZE = (
    "https://docs.opencv.org/4.x/da/d54/group__imgproc__transform.html"
    "#ga47a974309e9102f5f08231edc7e7529d"
)
_NEAREST_EXACT = (
    "These settings are OpenCV's INTER_NEAREST_EXACT. For the usual INTER_NEAREST, write "
    "coordinates: asymmetric and nearest: floor."
)


def _size_or_scale(case: ResizeCase) -> tuple[list[int] | None, list[float] | None]:
    """fx and fy round the size, which is what round_size asks for, and keep_aspect nearly so."""
    if case.size and all(axis.is_exact for axis in case.axes):
        return [axis.outputs for axis in case.axes], None
    if case.keeps_aspect:
        alike = all(round(axis.size * axis.scale) == axis.outputs for axis in case.axes)
        require(alike, "fx and fy round a half to the even size, and keep_aspect rounds it up")
    return None, [float(axis.scale) for axis in case.axes]


class OpenCv(ImageTypes, PythonBackend):
    title = framework = "OpenCV"
    respelled = ("resize",)
    op_pattern = r"\bcv2\.\w+(?=\()"
    modules = ("cv2",)
    distributions = (
        "opencv-python-headless",
        "opencv-python",
        "opencv-contrib-python-headless",
        "opencv-contrib-python",
    )
    imports = "import cv2"
    version = "cv2.__version__"
    notation = Notation(transposed="np.transpose({}, {})")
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

    @property
    def most_channels(self) -> int:
        """In one image. OpenCV 5 lowered the limit."""
        return 512 if self.facts.get("version", "").startswith(("3.", "4.")) else 128

    def resize(self, case: ResizeCase, data: Tensors) -> Call:
        form, rule = require_image(case), coordinate_rule(case)
        flag = method_named(case, INTERPOLATIONS).get(rule)
        require(flag, f"resize has no {rule} coordinates for {case.method}")
        require(not case.filters, f"its {case.method} never antialiases")
        size, scale = _size_or_scale(case)
        fy, fx = form.spatial(scale, 1.0) if scale else (None, None)
        dsize = size and tuple(form.spatial(size, 1)[::-1])
        given = arguments("{}", dsize, fx=fx, fy=fy, interpolation=f"cv2.{flag}")
        call = on_each_image(f"cv2.resize({given})", case, data, self.most_channels)
        asked_for_it = case.call is not None and case.call.framework == self.framework
        if flag == "INTER_NEAREST_EXACT" and not asked_for_it:
            call.remark = _NEAREST_EXACT
        return call

    def pad(self, case: PadCase, data: Tensors) -> Call:
        if case.negative_pad and (case.only_crops or case.mode == "edge"):
            raise only_as_pasted("getRectSubPix", case)
        require(not case.negative_pad, "copyMakeBorder only adds cells")
        rows, columns = require_image(case).spatial(case.pad, (0, 0))
        # A lone number would colour only the first channel.
        value = f"[{python_float(case.value)}] * 4" if case.mode == "constant" else None
        call = arguments("{}", *rows, *columns, f"cv2.{BORDERS[case.mode]}", value=value)
        return on_each_image(f"cv2.copyMakeBorder({call})", case, data, self.most_channels)

    def conv(self, case: Case, data: Tensors) -> Call:
        raise only_as_pasted("filter2D", case)

    def avg_pool(self, case: Case, data: Tensors) -> Call:
        raise only_as_pasted("blur", case)

    def max_pool(self, case: Case, data: Tensors) -> Call:
        raise only_as_pasted("dilate", case)
