"""Spells a resize or a crop as ONNX's Resize, whose form has changed with the opset."""

from __future__ import annotations

from padcheck.backends.call import Call, Form, require
from padcheck.backends.onnx.graph import (
    floats,
    graph,
    integers,
    node,
    require_finite,
    require_opset,
)
from padcheck.backends.resizing import method_named, size_or_scale
from padcheck.core.case import Case
from padcheck.core.layer import Array, Tensors
from padcheck.ops.crop.case import CropAndResizeCase
from padcheck.ops.resize.case import ResizeCase

_MODES = {method: f'"{method}"' for method in ("nearest", "linear", "cubic")}
_NEAREST = {"round_up": "round_prefer_ceil", "round_down": "round_prefer_floor"}


def _resize(
    opset: int, case: Case, data: Tensors, given: dict[str, Array], **attributes: object
) -> Call:
    if opset < 13:  # Until then roi and scales had to be there, even if empty.
        given = {"roi": floats([]), "scales": floats([])} | given
    inputs = ",".join(name if name in given else "" for name in ("roi", "scales", "sizes"))
    resize = node("Resize", f"x,{inputs.rstrip(',')}", **attributes)
    return graph(resize, data, Form(case.channels_last), **given)


def crop_graph(case: CropAndResizeCase, data: Tensors, opset: int) -> Call:
    each_once = case.box_indices == tuple(range(case.x_shape[0]))
    require(each_once and len(set(case.boxes)) == 1, "Resize crops every image by one box")
    require_opset(opset, 11, "Resize's roi", True)
    require_finite(case.extrapolation)
    form, box = Form(case.channels_last), case.boxes[0]
    roi = floats(form.whole(box[:2], 0) + form.whole(box[2:], 1))
    return _resize(
        opset,
        case,
        data,
        {"roi": roi, "sizes": integers(form.shape(case.y_shape))},
        mode=_MODES[case.method],
        coordinate_transformation_mode='"tf_crop_and_resize"',
        nearest_mode='"round_prefer_ceil"' if case.method == "nearest" else None,
        extrapolation_value=repr(case.extrapolation),
    )


def resize_graph(case: ResizeCase, data: Tensors, opset: int) -> Call:
    mode, form = method_named(case, _MODES), Form(case.channels_last)
    nearest, cubic = case.method == "nearest", case.method == "cubic"
    antialias = case.antialias and not nearest
    require_opset(opset, 18, "Resize's antialias", antialias)
    require_opset(opset, 18, "Resize's keep_aspect_ratio_policy", case.keeps_aspect)
    require_opset(opset, 19, "Resize's half_pixel_symmetric", case.half_pixel_symmetric)
    if opset < 11:
        return _early_resize(case, data, opset)
    policy: dict[str, object] = {}
    if case.keeps_aspect and case.size:
        # Without axes, N and C would count in the aspect ratio too.
        axes = [form.layout(case.rank).index(name) for name in case.axis_names]
        policy = {"axes": axes, "keep_aspect_ratio_policy": f'"{case.keep_aspect}"'}
        target = {"sizes": integers(case.size)}
    elif scale := size_or_scale(case)[1]:
        target = {"scales": floats(form.whole(scale, 1))}
    else:
        target = {"sizes": integers(form.shape(case.y_shape))}
    return _resize(
        opset,
        case,
        data,
        target,
        mode=mode,
        coordinate_transformation_mode=f'"{case.coordinates}"',
        nearest_mode=f'"{_NEAREST.get(case.nearest, case.nearest)}"' if nearest else None,
        cubic_coeff_a=repr(case.cubic_a) if cubic else None,
        # Without antialias, leaving out the cell past a linear edge changes nothing.
        exclude_outside=1 if case.exclude_outside and (cubic or antialias) else None,
        antialias=1 if antialias else None,
        **policy,
    )


def _early_resize(case: ResizeCase, data: Tensors, opset: int) -> Call:
    require_opset(opset, 11, "Resize's sizes", case.size is not None)
    require_opset(opset, 11, "Resize's cubic mode", case.method == "cubic")
    floors = case.method != "nearest" or case.nearest == "floor"
    require_opset(
        opset, 11, "a choice of coordinates", case.coordinates != "asymmetric" or not floors
    )
    form, mode = Form(case.channels_last), _MODES[case.method]
    scales = form.whole(size_or_scale(case)[1] or (), 1.0)
    require_opset(opset, 10, "a scale below 1", min(scales) < 1)
    if opset < 9:
        return graph(node("Upsample", "x", mode=mode, scales=scales), data, form)
    resize = node("Upsample" if opset == 9 else "Resize", "x,scales", mode=mode)
    return graph(resize, data, form, scales=floats(scales))
