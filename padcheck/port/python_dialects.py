"""Steps in PyTorch, TensorFlow, JAX and Keras."""

from __future__ import annotations

from padcheck.backends.call import Form, arguments, python_float, require
from padcheck.core.case import Case
from padcheck.ops.unpool.case import PoolUnpoolCase
from padcheck.port.dialect import ExpressionDialect, shortest, wrapped
from padcheck.port.steps import Along, Gather, Operation, Pad, Slice, Unpool

_WHOLE = slice(None)


def _operations(module: str) -> dict[Operation, str]:
    """Recipes nest only products in sums, so operators need no brackets."""
    return {
        "ones_like": f"{module}.ones_like({{}})",
        "abs": f"{module}.abs({{}})",
        "maximum": f"{module}.maximum({{}}, {{}})",
        "add": "{} + {}",
        "multiply": "{} * {}",
        "divide": "{} / {}",
        "power": "{} ** {}",
    }


def _fill(value: Pad) -> str | None:
    return python_float(value.fill) if value.fill else None


def _part(part: slice) -> str:
    ends = [part.start, part.stop] + ([part.step] if part.step not in (None, 1) else [])
    return ":".join("" if end is None else str(end) for end in ends)


def require_plain_image_pool(step: Unpool, name: str) -> None:
    """What the pools with indices of TensorFlow and TF.js can do."""
    case = step.case
    require(case.rank < 3 and not case.is_dilated, f"{name} takes only images, with no dilation")
    is_plain = step.way == "scatter" and not case.is_padded and not case.rounds_up
    require(is_plain, f"{name} is used on whole windows only")


class PythonDialect(ExpressionDialect):
    def slice(self, source: str, value: Slice) -> str:
        parts = self.form.whole(value.parts, _WHOLE)
        return f"{source}[{', '.join(map(_part, parts))}]"


class TorchDialect(PythonDialect):
    operations = _operations("torch")

    def pad(self, source: str, value: Pad) -> str:
        cells = tuple(cells for pair in reversed(value.pairs) for cells in pair)
        return f"F.pad({arguments(source, cells, value=_fill(value))})"

    def gather(self, source: str, value: Gather) -> str:
        cells = f"torch.tensor({list(value.cells)})"
        return f"{source}.index_select({self.position(value.axis)}, {cells})"

    def along(self, value: Along) -> str:
        return f"torch.tensor([{shortest(value.numbers)}]).reshape({self.shape_along(value)})"

    def unpool(self, name: str, step: Unpool) -> str:
        case = step.case
        is_plain = step.way == "scatter" and not case.is_padded and not case.rounds_up
        require(is_plain, "max_unpool is the way to unpool padded windows")
        window = arguments(step.source, case.filter, case.stride, dilation=case.dilation)
        return (
            f"pooled, indices = F.max_pool{case.rank}d({window}, return_indices=True)\n"
            f"zeros = torch.zeros_like({step.source}).flatten(2)\n"
            f"{name} = zeros.scatter(2, indices.flatten(2), pooled.flatten(2))"
            f".reshape({step.source}.shape)"
        )


class TensorFlowDialect(PythonDialect):
    operations = _operations("tf")

    @classmethod
    def unpool_form(cls, case: Case) -> Form:
        return Form(channels_last=True, lift=int(case.rank == 1))

    def pad(self, source: str, value: Pad) -> str:
        return f"tf.pad({arguments(source, self.pairs(value), constant_values=_fill(value))})"

    def gather(self, source: str, value: Gather) -> str:
        return f"tf.gather({source}, {list(value.cells)}, axis={self.position(value.axis)})"

    def along(self, value: Along) -> str:
        return f"tf.reshape([{shortest(value.numbers)}], {self.shape_along(value)})"

    def unpool(self, name: str, step: Unpool) -> str:
        require_plain_image_pool(step, "max_pool_with_argmax")
        window = (self.form.spatial(each, 1) for each in (step.case.filter, step.case.stride))
        pool = arguments(step.source, *window, '"VALID"', include_batch_in_index=True)
        return (
            f"pooled, indices = tf.nn.max_pool_with_argmax(\n    {pool})\n"
            "flat = tf.tensor_scatter_nd_update(\n"
            f"    tf.zeros([tf.size({step.source})]), tf.reshape(indices, [-1, 1]), "
            "tf.reshape(pooled, [-1]))\n"
            f"{name} = tf.reshape(flat, tf.shape({step.source}))"
        )


class JaxDialect(PythonDialect):
    operations = _operations("jnp")

    def pad(self, source: str, value: Pad) -> str:
        return f"jnp.pad({arguments(source, self.pairs(value), constant_values=_fill(value))})"

    def gather(self, source: str, value: Gather) -> str:
        cells = f"jnp.array({list(value.cells)})"
        return f"jnp.take({source}, {cells}, axis={self.position(value.axis)})"

    def along(self, value: Along) -> str:
        return f"jnp.array([{shortest(value.numbers)}]).reshape({self.shape_along(value)})"

    def unpool(self, name: str, step: Unpool) -> str:
        case, x = step.case, step.source
        is_plain = step.way == "scatter" and not case.is_padded and not case.rounds_up
        require(is_plain, "reduce_window is used on whole windows only")
        return "\n".join(
            [
                "",
                "def larger(a, b):",
                "    return jnp.maximum(a[0], b[0]), jnp.where(a[0] > b[0], a[1], b[1])",
                "",
                f"cells = jnp.arange({x}.size).reshape({x}.shape)",
                "pooled, indices = lax.reduce_window(",
                wrapped(f"    ({x}, cells), (-jnp.inf, {x}.size), larger, {self._window(case)})"),
                f'flat = jnp.zeros({x}.size).at[indices].set(pooled, mode="drop")',
                f"{name} = flat.reshape({x}.shape)",
            ]
        )

    def _window(self, case: PoolUnpoolCase) -> str:
        filter, stride, dilation = (
            tuple(self.form.whole(each, 1)) for each in (case.filter, case.stride, case.dilation)
        )
        dilated = dilation if case.is_dilated else None
        return arguments(filter, stride, '"VALID"', window_dilation=dilated)


class KerasDialect(PythonDialect):
    operations = _operations("keras.ops")

    def pad(self, source: str, value: Pad) -> str:
        call = arguments(source, self.pairs(value), constant_values=_fill(value))
        return f"keras.ops.pad({call})"

    def gather(self, source: str, value: Gather) -> str:
        cells = f"keras.ops.array({list(value.cells)})"
        return f"keras.ops.take({source}, {cells}, axis={self.position(value.axis)})"

    def along(self, value: Along) -> str:
        numbers = f"keras.ops.array([{shortest(value.numbers)}])"
        return f"keras.ops.reshape({numbers}, {self.shape_along(value)})"
