"""Models written straight as flows of data, for tests that need no file and no framework."""

from padcheck.backends.model import Layers, Value
from padcheck.backends.names import NO_NAMES
from padcheck.drivers.diff.models.compare import compare


class Net:
    """Each method adds an op, and gives its result. Tensors are channels-first."""

    def __init__(self, *shape):
        self.layers = Layers()
        self.x = self.layers.enter("x", Value(shape))

    def layer(self, name, x, op, names=NO_NAMES, **keys):
        layout = "NC" + "DHW"[2 - len(x.shape) :]
        keys = {"op": op, "shape": list(x.shape), "layout": layout, **keys}
        output = Value(self.layers.add(name, keys, names=names))
        return self.layers.follow(name, op, "window", [x], output, keys=keys)

    def conv(self, name, x, channels, filter=1, **keys):
        return self.layer(name, x, "conv", out_channels=channels, filter=filter, **keys)

    def op(self, role, *inputs, shape=None, op="op", **details):
        name = f"{role}{len(self.layers.flows)}"
        output = Value(shape or inputs[0].shape)
        return self.layers.follow(name, op, role, inputs, output, **details)

    def concat(self, *inputs, axis=1):
        shape = list(inputs[0].shape)
        shape[axis] = sum(each.shape[axis] for each in inputs)
        return self.op("concat", *inputs, shape=tuple(shape), axes=(axis,))

    def slice(self, x, *parts):
        parts = (*[slice(None)] * (len(x.shape) - len(parts)), *parts)
        spans = tuple(range(cells)[part] for cells, part in zip(x.shape, parts, strict=True))
        return self.op("slice", x, shape=tuple(map(len, spans)), spans=spans)


def compared(a, b):
    return compare(a.layers, b.layers, {})


def partings(a, b):
    """Each pair that differs, with its causes. Every layer must have been compared."""
    found = compared(a, b)
    assert found.unpaired == []
    return {(p.a.name, p.b.name): [each.cause for each in p.contrasts] for p in found.parted}
