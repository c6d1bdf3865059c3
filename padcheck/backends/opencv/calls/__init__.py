"""OpenCV's calls, as people paste them."""

from __future__ import annotations

from padcheck.backends.calls.reader import Function, Reader, refused
from padcheck.backends.opencv.calls import geometry, windows
from padcheck.backends.opencv.flags import NUMBERS

_WINDOW = "dst=None, anchor=(-1, -1)"
_ANY_PLACES = refused("it reads at any places, and a case reads each axis alone; check cv2.resize")
_OWN_KERNEL = refused("it works its own weights out; give them to cv2.filter2D")
_BLOB = refused("it also scales the values and moves the channels; check cv2.resize")

_FUNCTIONS = {
    "resize": Function(
        "resize", "src, dsize, dst=None, fx=0, fy=0, interpolation=1", geometry.resize
    ),
    "copyMakeBorder": Function(
        "pad", "src, top, bottom, left, right, borderType, dst=None, value=0", geometry.border
    ),
    "getRectSubPix": Function(
        "pad", "image, patchSize, center, patch=None, patchType=-1", geometry.patch
    ),
    "blur": Function("avg_pool", f"src, ksize, {_WINDOW}, borderType=4", windows.blur),
    "boxFilter": Function(
        "avg_pool",
        f"src, ddepth, ksize, {_WINDOW}, normalize=True, borderType=4",
        windows.box_filter,
    ),
    "filter2D": Function(
        "conv", f"src, ddepth, kernel, {_WINDOW}, delta=0, borderType=4", windows.filter_2d
    ),
    "sepFilter2D": Function(
        "conv",
        f"src, ddepth, kernelX, kernelY, {_WINDOW}, delta=0, borderType=4",
        windows.separable_filter,
    ),
    "dilate": Function(
        "max_pool",
        f"src, kernel, {_WINDOW}, iterations=1, borderType=0, borderValue=None",
        windows.dilate,
    ),
    "pyrDown": Function("conv", "src, dst=None, dstsize=None, borderType=4", windows.pyramid_down),
    "pyrUp": refused("its docs don't say what it reads past the edges; check cv2.resize"),
    "erode": refused("it takes each window's minimum; check cv2.dilate, which has its windows"),
    "medianBlur": refused("it takes each window's median; check cv2.blur"),
    "morphologyEx": refused("its operations are built on erode and dilate; check cv2.dilate"),
    "sqrBoxFilter": refused("it sums squares; check cv2.boxFilter, which has its windows"),
    "bilateralFilter": refused("its weights depend on the image; check cv2.blur"),
    **dict.fromkeys(["GaussianBlur", "stackBlur", "Sobel", "Scharr", "Laplacian"], _OWN_KERNEL),
    **dict.fromkeys(["warpAffine", "warpPerspective", "warpPolar", "remap"], _ANY_PLACES),
    **dict.fromkeys(["dnn.blobFromImage", "dnn.blobFromImages"], _BLOB),
    **dict.fromkeys(
        ["dnn.blobFromImageWithParams", "dnn.blobFromImagesWithParams"],
        _BLOB._replace(owns_name=False),
    ),
}

READER = Reader(
    "OpenCV",
    width_first=True,
    prefixes={
        **dict.fromkeys(["cv2.", "cv."], "cv2."),
        **{start: f"cv2.{start}" for start in ("INTER_", "BORDER_", "CV_")},
    },
    functions={f"cv2.{name}": function for name, function in _FUNCTIONS.items()},
    constants={f"cv2.{name}": number for name, number in NUMBERS.items()},
)
