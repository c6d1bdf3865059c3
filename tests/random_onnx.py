"""Small random ONNX models, written as exporters and quantisers write them, with their own data."""

import random
from dataclasses import dataclass, field

import numpy as np
import onnx
from onnx import helper, numpy_helper

TYPES = ["float32"] * 4 + ["float16", "qdq", "qdq", "integers"]
AFTERWARDS = {
    "Relu": lambda y: np.maximum(y, 0),
    "BatchNormalization": lambda y: (y - 2) * 2 / np.sqrt(2 + 1e-5) + 2,
    "Add": lambda y: y + y,
}


@dataclass
class RandomModel:
    """One window layer, perhaps with a pad before it and a cellwise op after it."""

    seed: int
    nodes: list = field(default_factory=list)
    constants: dict = field(default_factory=dict)
    w = bias = y_grid = afterwards = None

    def __post_init__(self):
        chance = self.chance = random.Random(self.seed)
        self.numbers = np.random.default_rng(self.seed)
        self.kind = chance.choice(TYPES)
        self.is_quantised = self.kind in ("qdq", "integers")
        self.opset = chance.randint(13 if self.is_quantised else 7, 22)
        self.real = np.float16 if self.kind == "float16" else np.float32
        self.codes = chance.choice([np.uint8, np.int8])
        self.rank = chance.choice([1, 2, 2, 2, 3])
        self.channels = chance.choice([1, 3, 8, 16, 40, 48, 64, 96])
        size = [chance.randint(5, 10) for _ in range(self.rank)]
        self.shape = [chance.choice([1, 1, 3]), self.channels, *size]
        self.x_grid = self.grid(1 / 32)
        codes = self.numbers.integers(-100, 100, self.shape)
        self.x = (codes / 32).astype(self.real)
        op = chance.choice(["Conv", "Conv", "ConvTranspose", "MaxPool", "AveragePool"] * 2 + _RARER)
        self.build(op)

    def grid(self, scale):
        return scale, self.chance.randint(-20, 20) + (128 if self.codes is np.uint8 else 0)

    def constant(self, value, kind):
        self.constants[name := f"c{len(self.constants)}"] = np.array(value, kind)
        return name

    def node(self, op, *inputs, **attributes):
        name = f"{op}{len(self.nodes)}"
        self.nodes.append(helper.make_node(op, inputs, [name], name, **attributes))
        return name

    def parameters(self, grid):
        return self.constant(grid[0], np.float32), self.constant(grid[1], self.codes)

    def per_axis(self, *choices):
        return [self.chance.choice(choices) for _ in range(self.rank)]

    def build(self, op):
        x, chance = "x", self.chance
        if op != "Pad" and not self.is_quantised and chance.random() < 0.3:
            x = self.pad(x, "constant")
        attributes, more = self.arguments(op)
        if self.is_quantised:
            x = self.quantised(op, x, attributes, more)
        else:
            x = self.pad(x) if op == "Pad" else self.in_floats(op, x, attributes, more)
            x = self.then(x) if chance.random() < 0.4 else x
        element = helper.np_dtype_to_tensor_dtype(np.dtype(self.real))
        lengths = ["N", self.channels, *"DHW"[: self.rank]] if chance.random() < 0.3 else self.shape
        graph = helper.make_graph(
            self.nodes,
            "random",
            [helper.make_tensor_value_info("x", element, lengths)],
            [helper.make_tensor_value_info(x, element, None)],
            [numpy_helper.from_array(array, name) for name, array in self.constants.items()],
        )
        opsets = [helper.make_opsetid("", self.opset), helper.make_opsetid("com.microsoft", 1)]
        self.proto = helper.make_model(graph, opset_imports=opsets, ir_version=10)

    def pad(self, x, mode=None):
        pads = [0, 0, *self.per_axis(0, 1), 0, 0, *self.per_axis(0, 1, 2)]
        mode = mode or self.chance.choice(["constant", "reflect", "edge"])
        if self.opset < 11:
            return self.node("Pad", x, pads=pads, mode=mode)
        return self.node("Pad", x, self.constant(pads, np.int64), mode=mode)

    def then(self, y):
        op = self.afterwards = self.chance.choice(list(AFTERWARDS))
        if op != "BatchNormalization":
            return self.node(op, *[y] * (2 if op == "Add" else 1))
        channels = self.channels if self.w is None else self.outputs
        return self.node(op, y, *[self.constant([2] * channels, self.real) for _ in range(4)])

    def arguments(self, op):
        """Its attributes, and its constant inputs other than weights."""
        if op == "Resize":
            return self.resize()
        if op in ("Pad", "GlobalAveragePool", "GlobalMaxPool"):
            return {}, []
        chance, opset = self.chance, self.opset
        given = {"kernel_shape": self.per_axis(1, 2, 3), "strides": self.per_axis(1, 2, 2, 3, 4)}
        if chance.random() < 0.4:
            given["auto_pad"] = chance.choice(["SAME_UPPER", "SAME_LOWER", "VALID"])
        else:
            given["pads"] = [chance.randrange(min(n, 2)) for n in given["kernel_shape"] * 2]
        first = {"MaxPool": (10, 10), "AveragePool": (10, 19), "LpPool": (18, 18)}.get(op, (99, 1))
        if opset >= first[0] and chance.random() < 0.5:
            given["ceil_mode"] = 1
        if opset >= first[1] and chance.random() < 0.25 and self.kind != "integers":
            given["dilations"] = self.per_axis(1, 2)
        if op == "AveragePool":
            given["count_include_pad"] = chance.randint(0, 1)
        if "Conv" in op:
            self.weights(op, given)
        return given, []

    def weights(self, op, given):
        chance, channels = self.chance, self.channels
        groups = given["group"] = chance.choice([1, 1, channels, 8 if channels % 8 == 0 else 1])
        self.outputs = groups * chance.choice([1, 2] if groups > 1 else [5, 32, 40])
        sides = (self.outputs, channels) if op == "Conv" else (channels, self.outputs)
        shape = (sides[0], sides[1] // groups, *given["kernel_shape"])
        self.w = self.numbers.integers(-60, 60, shape) / 64
        if chance.random() < 0.5:
            self.bias = self.numbers.integers(-60, 60, self.outputs) / 64
        if op == "ConvTranspose" and "pads" in given and not self.nodes and chance.random() < 0.4:
            del given["pads"]
            axes = zip(self.shape[2:], given["strides"], given["kernel_shape"], strict=True)
            given["output_shape"] = [(n - 1) * s + k - chance.randrange(k) for n, s, k in axes]

    def resize(self):
        chance = self.chance
        given = {"mode": chance.choice(["nearest", "linear"])}
        factors = (1, 1.5, 2, 2.3) if self.opset < 10 else (0.5, 0.7, 1.5, 2, 2.3)
        scales = [1.0, 1.0, *map(float, self.per_axis(*factors))]
        if self.opset < 9:
            return given | {"scales": scales}, []
        if self.opset < 11:
            return given, [self.constant(scales, np.float32)]
        modes = ["half_pixel", "asymmetric", "align_corners", "pytorch_half_pixel"]
        given["coordinate_transformation_mode"] = chance.choice(modes)
        given["nearest_mode"] = chance.choice(["floor", "round_prefer_floor"])
        empty = self.constant([], np.float32)
        if chance.random() < 0.5:
            return given, [empty, self.constant(scales, np.float32)]
        sizes = [*self.shape[:2], *self.per_axis(3, 7, 12)]
        return given, [empty, empty, self.constant(sizes, np.int64)]

    def in_floats(self, op, x, attributes, more):
        tensors = [self.constant(t, self.real) for t in (self.w, self.bias) if t is not None]
        op = "Upsample" if op == "Resize" and self.opset < 10 else op
        return self.node(op, x, *tensors, *more, **attributes)

    def quantised(self, op, x, attributes, more):
        chance, is_direct = self.chance, self.kind == "integers"
        copies = op in ("MaxPool", "Resize", "Pad")
        scale = 1 / 30 if self.w is None else np.sqrt(self.w.size / self.outputs) / 16
        is_same = self.w is None and ((copies and is_direct) or chance.random() < 0.5)
        self.y_grid = self.x_grid if is_same else self.grid(scale)
        x_grid, y_grid = self.parameters(self.x_grid), self.parameters(self.y_grid)
        x = self.node("QuantizeLinear", x, *x_grid)
        w, bias = self.quantised_weights(op)
        if is_direct and op == "Conv":
            y = self.node("QLinearConv", x, *x_grid, *w, *y_grid, *bias[:1], **attributes)
        elif is_direct and "Average" in op:
            y = self.node(f"QLinear{op}", x, *x_grid, *y_grid, domain="com.microsoft", **attributes)
        elif is_direct and copies:
            y = self.pad(x, "edge") if op == "Pad" else self.node(op, x, *more, **attributes)
        else:
            x = self.node("DequantizeLinear", x, *x_grid)
            tensors = [self.node("DequantizeLinear", *t, axis=0) for t in (w, bias) if t]
            y = self.pad(x) if op == "Pad" else self.node(op, x, *tensors, *more, **attributes)
            if self.w is not None and chance.random() < 0.3:
                self.afterwards, y = "Relu", self.node("Relu", y)
            y = self.node("QuantizeLinear", y, *y_grid)
        return self.node("DequantizeLinear", y, *y_grid)

    def quantised_weights(self, op):
        if self.w is None:
            return [], []
        kind = self.chance.choice([np.int8, self.codes])
        zero = 120 if kind is np.uint8 else 0
        each = [self.outputs] if op == "Conv" and self.chance.random() < 0.5 else []
        w = [
            (self.w * 64 + zero, kind),
            (np.full(each, 1 / 64), np.float32),
            (np.full(each, zero), kind),
        ]
        scale = np.full(each, 1 / 64 / 32)
        bias = [] if self.bias is None else [(self.bias * 64 * 32, np.int32), (scale, np.float32)]
        return [self.constant(*t) for t in w], [self.constant(*t) for t in bias]

    def saved(self, folder):
        onnx.save(self.proto, path := folder / f"random{self.seed}.onnx")
        return path

    def allowed(self, right):
        """How far a right result may be from the exact one."""
        if self.y_grid:
            return 2.5 * max(self.y_grid[0], self.x_grid[0])
        return (1e-2 if self.kind == "float16" else 1e-4) * max(np.nanmax(abs(right)), 1)

    def finished(self, y):
        """What the rest of the model makes of its window layer's exact result."""
        y = AFTERWARDS[self.afterwards](y) if self.afterwards else y
        if self.y_grid is None:
            return y
        (scale, zero), ends = self.y_grid, np.iinfo(self.codes)
        return np.clip(y, (ends.min - zero) * scale, (ends.max - zero) * scale)


_RARER = ["LpPool", "GlobalAveragePool", "GlobalMaxPool", "Resize", "Resize", "Resize", "Pad"]
