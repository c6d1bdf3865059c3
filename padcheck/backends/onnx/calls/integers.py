"""What a pasted node says of how it runs in int8 or uint8, beyond its case's dtype and quant."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from padcheck.backends.calls.given import Given
from padcheck.backends.calls.syntax import CallProblem
from padcheck.backends.onnx.graph import CONTRIB, Integers, node

OF_WEIGHTS = "w_type=None, w_axis=None"
OF_THE_OUTPUT = "y_scale=None, y_zero_point=None"
OF_A_COPY = f"{OF_THE_OUTPUT}, integers=None"
"""Parameters that aren't ONNX's attributes. `integers` says that the op takes the codes."""

_SCALED = "x_codes,x_scale,x_zero,y_scale,y_zero"


class IntegerOp(NamedTuple):
    in_floats: str
    """The op that has its attributes and its windows."""
    inputs: str
    domain: str = ""


INTEGER_OPS = {
    "QLinearConv": IntegerOp("Conv", "x_codes,x_scale,x_zero,w,w_scale,w_zero,y_scale,y_zero"),
    "ConvInteger": IntegerOp("Conv", "x_codes,w,x_zero,w_zero"),
    "QLinearAveragePool": IntegerOp("AveragePool", _SCALED, f"{CONTRIB}."),
    "QLinearGlobalAveragePool": IntegerOp("GlobalAveragePool", _SCALED, f"{CONTRIB}."),
}


class IntegerArguments:
    def __init__(self, given: Given, op_type: str) -> None:
        self.given, self.op_type = given, op_type
        self.takes_codes = op_type in INTEGER_OPS or (
            self._has("integers") and given.flag("integers")
        )
        self.form = Integers(sums=op_type == "ConvInteger")
        if self._has("w_type"):
            is_unsigned = given.word("w_type", {"int8": False, "uint8": True})
            self.form = self.form._replace(unsigned_weights=is_unsigned)
        if self._has("w_axis"):
            self.form = self.form._replace(weights_axis=given.word("w_axis", {0: 0, 1: 1}))
        if self._has("y_scale") or self._has("y_zero_point"):
            self.form = self.form._replace(output=self._output())
        self.are_given = self.takes_codes or self.form != Integers()
        if given.loose and self.are_given:
            raise CallProblem(f"its integers hold only in a call; write call: {given.callee}(...)")

    def _has(self, name: str) -> bool:
        return name in self.given.signature.names and self.given.has(name)

    def _output(self) -> tuple[float, int]:
        given = self.given
        if self.takes_codes and self.op_type not in INTEGER_OPS:
            raise CallProblem("the output then has the input's; keep one of them", "integers")
        if not 1e-12 <= (scale := given.number("y_scale")) <= 1e12:
            raise given.wrong("y_scale", "a number from 1e-12 to 1e12")
        return scale, given.count("y_zero_point", -128) if given.has("y_zero_point") else 0

    def for_node(self, inputs: Sequence[str], attributes: Mapping[str, str]) -> Integers:
        """`inputs` are those of the op in floats."""
        if not self.takes_codes:
            return self.form
        op_type, names = self.op_type, ["x_codes", *inputs[1:]]
        if own := INTEGER_OPS.get(op_type):
            has_bias = "b" in inputs and not self.form.sums
            op_type, names = own.domain + op_type, [own.inputs, *["b"] * has_bias]
        line = node(op_type, ",".join(names).rstrip(","), "y_codes", **attributes)
        return self.form._replace(node=line)
