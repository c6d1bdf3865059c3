"""The cells and weights of a resize, as formulas in the input's size."""

from __future__ import annotations

from math import ceil, pi
from typing import NamedTuple

from padcheck.ops.basic.formulas import Formula, formula
from padcheck.ops.basic.ports import Reading, on_axis_named
from padcheck.ops.resize.case import LARGEST_DENOMINATOR, ResizeCase
from padcheck.ops.resize.kernels import RADII
from padcheck.ops.resize.reference import NearestRule

Number = int | float | str
"""Text is a formula, or the name of a length."""
_NEAR_ZERO = 1e-6
"""A sinc's distance is kept above this, so that it never divides by 0."""
_PI = round(pi, 8)


class Kernel(NamedTuple):
    method: str
    cubic_a: float = -0.75
    exclude_outside: bool = False
    widening: tuple[Number, Number] | None = None
    """For antialiasing: how many times wider it is, as a numerator and a denominator."""

    def weights(self, d: Formula) -> str:
        """Of a distance that is at most the radius, and in any proportion."""
        a, radius = self.cubic_a, RADII[self.method]
        if self.method == "linear":
            return f"1 - {d}"
        if self.method == "cubic":
            near = f"({a + 2} * {d} - {a + 3}) * {d} * {d} + 1"
            return f"where({d} < 1, {near}, {a} * ({d} - 1) * ({d} - 2) * ({d} - 2))"
        if self.method == "mitchell":
            near = f"(21 * {d} - 36) * {d} * {d} + 16"
            return f"where({d} < 1, {near}, (8 - 7 * {d}) * ({d} - 2) * ({d} - 2))"
        if self.method == "gaussian":
            return f"where({d} < {radius}, exp(-2 * {d} * {d}), 0.0)"
        if self.method == "hamming":
            return f"sin({_PI} * {d}) / {d} * (0.54 + 0.46 * cos({_PI} * {d}))"
        return f"sin({_PI} * {d}) * sin({_PI} * {d} / {radius}) / ({d} * {d})"


def _clamped(cells: str, axis: str) -> str:
    return f"clip({cells}, 0, {axis} - 1)"


def _summed(
    axis: str, cells: Formula, weights: str, exclude_outside: bool, scaled: bool
) -> Reading:
    """With `scaled`, the weights already add up to 1."""
    inside = formula(_clamped(cells, axis))
    if exclude_outside:
        weights = f"where({cells} == {inside}, {weights}, 0.0)"
    if exclude_outside or not scaled:
        kernel = on_axis_named("kernel", axis, weights)
        weights = f"{kernel} / row_sums({kernel})"
    return Reading(inside, "sum", on_axis_named("weights", axis, weights))


def kernel_reading(axis: str, positions: str, kernel: Kernel) -> Reading:
    """`positions` is a column of the samples' coordinates."""
    at, radius = on_axis_named("at", axis, positions), RADII[kernel.method]
    wide, narrow = kernel.widening or (1, 1)
    reach: str = formula(f"({ceil(radius)} * {wide} + ({narrow} - 1)) // {narrow}")
    if isinstance(wide, float):
        reach = str(ceil(radius * wide))
    elif isinstance(wide, str):
        reach = on_axis_named("reach", axis, reach)
    cells = on_axis_named("cells", axis, f"floor({at}) + arange(1 - {reach}, 1 + {reach})")
    distance = f"abs({cells} - {at}) * {narrow} / {wide}"
    if kernel.method == "hamming" or kernel.method.startswith("lanczos"):
        distance = f"clip({distance}, {_NEAR_ZERO}, {radius})"
    elif kernel.widening:
        distance = f"minimum({distance}, {radius})"
    d = formula(distance) if kernel.method == "linear" else on_axis_named("d", axis, distance)
    scaled = kernel.method in ("linear", "cubic") and not kernel.widening
    return _summed(axis, cells, kernel.weights(d), kernel.exclude_outside, scaled)


def nearest_reading(axis: str, positions: str, unit: Number, rule: NearestRule) -> Reading:
    """The samples lie at positions / unit, in whole numbers so that no tie is tipped."""
    cells = {
        "floor": f"({positions}) // {unit}",
        "ceil": f"({positions} + ({unit} - 1)) // {unit}",
        "round_up": f"({positions} + {unit} // 2) // {unit}",
        "round_down": f"({positions} + ({unit} - 1) // 2) // {unit}",
    }
    return Reading(on_axis_named("cells", axis, _clamped(cells[rule], axis)))


def output_count(case: ResizeCase, index: int) -> Number:
    """A scale that keeps the aspect depends on every axis, and is left as this size has it."""
    name, axis = case.axis_names[index], case.axes[index]
    times, per = axis.scale.as_integer_ratio()
    if case.scale is None or per > LARGEST_DENOMINATOR:
        return axis.outputs
    count = f"{name} * {times} // {per}"
    if case.round_size and per > 1:  # A half goes to the even number.
        count = f"({name} * {2 * times} + {per - 1} + {count} % 2) // {2 * per}"
    return formula(count)


class _Line(NamedTuple):
    """One axis of a resize, on which `outputs` samples lie `cells` / `per` apart."""

    axis: str
    rule: str
    outputs: Number
    cells: Number
    per: Number

    def real(self) -> str:
        """The samples' coordinates."""
        axis, rule, outputs, cells, per = self
        rows = f"column({outputs})"
        if rule == "asymmetric":
            return f"{rows} * {cells} / {per}"
        if rule == "align_corners":
            return f"{rows} * ({axis} - 1) / maximum({outputs} - 1, 1)"
        if rule == "half_pixel_symmetric":
            return f"(({rows} * 2 + 1 - {outputs}) / {per} * {cells} + {axis} - 1) / 2"
        at = f"({rows} + 0.5) * {cells} / {per} - 0.5"
        return f"({at}) * minimum({outputs} - 1, 1)" if rule == "pytorch_half_pixel" else at

    def whole(self, rows: str) -> tuple[str, Formula]:
        """The same, as numerators and their denominator."""
        axis, rule, outputs, cells, per = self
        rows, unit = f"{rows}({outputs})", formula(f"2 * {per}")
        if rule == "asymmetric":
            return f"{rows} * {cells}", formula(str(per))
        if rule == "align_corners":
            return f"{rows} * ({axis} - 1)", formula(f"maximum({outputs} - 1, 1)")
        if rule == "half_pixel_symmetric":
            return f"({rows} * 2 + 1 - {outputs}) * {cells} + ({axis} - 1) * {per}", unit
        at = f"({rows} * 2 + 1) * {cells} - {per}"
        return f"({at}) * minimum({outputs} - 1, 1)" if rule == "pytorch_half_pixel" else at, unit


def _line(case: ResizeCase, index: int) -> _Line:
    name, axis, outputs = case.axis_names[index], case.axes[index], output_count(case, index)
    rule, is_sized = case.coordinates, case.size is not None and not case.keeps_aspect
    never_one = outputs != 1 if is_sized else axis.scale >= 1
    if (rule == "pytorch_half_pixel" and never_one) or (case.half_pixel_symmetric and is_sized):
        rule = "half_pixel"
    if is_sized:
        return _Line(name, rule, outputs, name, outputs)
    if axis.scale.denominator > LARGEST_DENOMINATOR:
        return _Line(name, rule, outputs, float(1 / axis.scale), 1)
    return _Line(name, rule, outputs, axis.scale.denominator, axis.scale.numerator)


def resize_reading(case: ResizeCase, index: int) -> Reading | None:
    """None for a method that needs whole numbers, where there are none short enough."""
    line = _line(case, index)
    widening: tuple[Number, Number] | None = None
    if case.antialias and isinstance(line.cells, str):
        widening = formula(f"maximum({line.cells}, {line.per})"), line.per
    elif case.antialias and case.axes[index].scale < 1:
        widening = line.cells, line.per
    if case.method not in ("nearest", "box", "area"):
        # Without antialias, leaving out the cell past a linear edge changes nothing.
        excludes = case.exclude_outside and bool(widening or case.method != "linear")
        kernel = Kernel(case.method, case.cubic_a, excludes, widening)
        return kernel_reading(line.axis, line.real(), kernel)
    if isinstance(line.cells, float):
        return None
    if case.method == "area":
        return _area_reading(line)
    if case.box and widening:
        return _box_reading(line, widening[0], case.exclude_outside)
    rule = "round_up" if case.box else case.nearest
    if (line.rule, rule) == ("half_pixel", "round_up"):
        middles = f"(arange({line.outputs}) * 2 + 1) * {line.cells}"
        return nearest_reading(line.axis, middles, formula(f"2 * {line.per}"), "floor")
    return nearest_reading(line.axis, *line.whole("arange"), rule)


def _area_reading(line: _Line) -> Reading:
    axis, _, outputs, step, per = line
    start = on_axis_named("start", axis, f"column({outputs}) * {step}")
    cells = on_axis_named("cells", axis, f"{start} // {per} + arange({step} // {per} + 2)")
    stop = f"minimum(minimum({cells} + 1, {axis}) * {per}, {start} + {step})"
    stop = on_axis_named("stop", axis, stop)
    overlap = f"maximum({stop} - maximum({start}, {cells} * {per}), 0)"
    return _summed(axis, cells, overlap, exclude_outside=False, scaled=False)


def _box_reading(line: _Line, width: Number, exclude_outside: bool) -> Reading | None:
    """A box is width / per cells wide, and a cell on its first edge belongs to the one before."""
    if line.rule == "align_corners":
        return None
    axis, per = line.axis, line.per
    positions, unit = line.whole("column")
    if line.rule == "asymmetric":
        positions, unit = f"{positions} * 2", formula(f"2 * {per}")
    # Two box widths are added to keep the first edge above 0, and taken off the cells again.
    spare = formula(f"{width} // {per} + 1")
    edge = on_axis_named("edge", axis, f"{positions} - {width}")
    first = f"({edge} + {spare} * {unit}) // {unit} - {spare}"
    cells = on_axis_named("cells", axis, f"{first} + arange(1, {spare} + 1)")
    within = f"where({edge} + 2 * {width} < {cells} * {unit}, 0.0, 1.0)"
    if exclude_outside:  # A box of one cell has no others to reweight, and reads the edge.
        within = f"where({cells} == {_clamped(cells, axis)}, {within}, {within} * 1e-20)"
    return _summed(axis, cells, within, exclude_outside=False, scaled=False)
