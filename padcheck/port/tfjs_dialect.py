"""Steps in TF.js."""

from __future__ import annotations

from padcheck.backends.call import Form, arguments, javascript_float
from padcheck.core.case import Case
from padcheck.port.dialect import ExpressionDialect, shortest
from padcheck.port.python_dialects import require_plain_image_pool
from padcheck.port.steps import Along, Gather, Pad, Slice, Unpool


class TfjsDialect(ExpressionDialect):
    statement = "const {} = {};"
    operations = {
        "ones_like": "tf.onesLike({})",
        "abs": "tf.abs({})",
        "maximum": "tf.maximum({}, {})",
        "add": "tf.add({}, {})",
        "multiply": "tf.mul({}, {})",
        "divide": "tf.div({}, {})",
        "power": "tf.pow({}, {})",
    }

    @classmethod
    def unpool_form(cls, case: Case) -> Form:
        return Form(channels_last=True, lift=int(case.rank == 1))

    def pad(self, source: str, value: Pad) -> str:
        fill = [javascript_float(value.fill)] if value.fill else []
        return f"tf.pad({arguments(source, self.pairs(value), *fill)})"

    def slice(self, source: str, value: Slice) -> str:
        begin, end, strides, mask = self.strided_slice(value)
        return f"tf.stridedSlice({arguments(source, begin, end, strides, 0, bin(mask))})"

    def gather(self, source: str, value: Gather) -> str:
        return f"tf.gather({source}, {list(value.cells)}, {self.position(value.axis)})"

    def along(self, value: Along) -> str:
        return f"tf.tensor([{shortest(value.numbers)}], {self.shape_along(value)})"

    def unpool(self, name: str, step: Unpool) -> str:
        require_plain_image_pool(step, "maxPoolWithArgmax")
        x = step.source
        window = (self.form.spatial(each, 1) for each in (step.case.filter, step.case.stride))
        pool = arguments(x, *window, "'valid'", "true")
        return (
            f"const {{result, indexes}} = tf.maxPoolWithArgmax({pool});\n"
            "const cells = indexes.reshape([-1, 1]).toInt();\n"
            f"const flat = tf.tensorScatterUpdate(tf.zeros([{x}.size]), cells, result.flatten());\n"
            f"const {name} = flat.reshape({x}.shape);"
        )
