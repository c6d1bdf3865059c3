"""Steps as LiteRT's builtin ops, each run by the adapter's `run`."""

from __future__ import annotations

from padcheck.backends.call import arguments, python_float
from padcheck.port.dialect import ExpressionDialect, shortest
from padcheck.port.steps import Along, Gather, Pad, Slice


def _op(name: str, options: str, *operands: str, **fields: object) -> str:
    return f'run("{name}", fb.{options}OptionsT({arguments(**fields)}), [{", ".join(operands)}])'


def _integers(values: object) -> str:
    return f"np.int32({values})"


class LiteRtDialect(ExpressionDialect):
    operations = {
        "ones_like": "np.ones_like({})",
        "abs": _op("ABS", "Abs", "{}"),
        "maximum": _op("MAXIMUM", "MaximumMinimum", "{}", "{}"),
        "add": _op("ADD", "Add", "{}", "{}"),
        "multiply": _op("MUL", "Mul", "{}", "{}"),
        "divide": _op("DIV", "Div", "{}", "{}"),
        "power": _op("POW", "Pow", "{}", "{}"),
    }

    def number(self, value: float) -> str:
        return f"np.float32([{python_float(value)}])"

    def pad(self, source: str, value: Pad) -> str:
        pairs = _integers(self.pairs(value))
        if not value.fill:
            return _op("PAD", "Pad", source, pairs)
        return _op("PADV2", "PadV2", source, pairs, self.number(value.fill))

    def slice(self, source: str, value: Slice) -> str:
        *bounds, mask = self.strided_slice(value)
        return _op(
            "STRIDED_SLICE", "StridedSlice", source, *map(_integers, bounds), endMask=bin(mask)
        )

    def gather(self, source: str, value: Gather) -> str:
        cells = _integers(list(value.cells))
        return _op("GATHER", "Gather", source, cells, axis=self.position(value.axis))

    def along(self, value: Along) -> str:
        return f"np.float32([{shortest(value.numbers)}]).reshape({self.shape_along(value)})"
