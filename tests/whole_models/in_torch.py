"""An architecture as a torch module, written as torch's users write one."""

import torch
import torch.nn.functional as F
from torch import nn
from whole_models.net import Net, noise, norm_arrays

ACTIVATIONS = {
    "relu": F.relu,
    "relu6": F.relu6,
    "leaky": lambda x: F.leaky_relu(x, 0.1),
    "gelu": F.gelu,
    "tanh": torch.tanh,
}
INTERPOLATIONS = {
    ("nearest", "asymmetric"): {"mode": "nearest"},
    ("nearest", "half_pixel"): {"mode": "nearest-exact"},
    ("bilinear", "half_pixel"): {"mode": "bilinear", "align_corners": False},
    ("bilinear", "align_corners"): {"mode": "bilinear", "align_corners": True},
    ("bicubic", "half_pixel"): {"mode": "bicubic", "align_corners": False},
}


class Model(nn.Module):
    """Its first run makes its layers."""

    def __init__(self, describe, changes, full):
        super().__init__()
        self.describe, self.changes, self.full = describe, changes, full

    def forward(self, x):
        return tuple(self.describe(TorchNet(self), x))


def torch_model(architecture, changes, full):
    """The module, and its window layers by name."""
    model = Model(architecture.describe, changes, full)
    net = TorchNet(model)
    with torch.no_grad():
        architecture.describe(net, torch.zeros(architecture.shape))
    return model.eval(), net.layers


class TorchNet(Net):
    def __init__(self, model):
        super().__init__(model.changes, model.full)
        self.model = model

    def module(self, name, make):
        if not hasattr(self.model, name):
            self.model.add_module(name, make().eval())
        return getattr(self.model, name)

    def channels(self, x):
        return int(x.shape[1])

    def apply(self, layer, x, like):
        if like is not None:
            kind = Resize if layer.op == "resize" else Crop
            return self.module(layer.name, lambda: kind(layer))(x, like)
        return self.module(layer.name, lambda: window(layer, x.shape[1], x.dim() - 2))(x)

    def norm(self, x, name):
        def make():
            norm = getattr(nn, f"BatchNorm{x.dim() - 2}d")(x.shape[1])
            held = (norm.weight, norm.bias, norm.running_mean, norm.running_var)
            return filled(norm, held, norm_arrays(name, x.shape[1]))

        return self.module(name, make)(x)

    def act(self, x, kind):
        return ACTIVATIONS[kind](x)

    def concat(self, parts):
        return torch.cat(parts, 1)

    def classify(self, x, classes):
        def make():
            dense = nn.Linear(x.shape[1], classes, bias=False)
            return filled(dense, [dense.weight], [noise("classes", (classes, x.shape[1]), 0.1)])

        return self.module("classes", make)(torch.flatten(x, 1))


def filled(module, tensors, arrays):
    for tensor, array in zip(tensors, arrays, strict=True):
        tensor.data = torch.from_numpy(array)
    return module


def window(layer, channels, rank):
    if layer.op == "adaptive_pool":
        return getattr(nn, f"AdaptiveAvgPool{rank}d")(layer.bins)
    apart = layer.pad == "same" or layer.pad_apart or any(a != b for a, b in layer.ends(rank))
    padding = 0 if apart else tuple(before for before, _ in layer.ends(rank))
    geometry = (layer.filter, layer.stride, padding)
    if layer.op == "max_pool":
        core = getattr(nn, f"MaxPool{rank}d")(*geometry, ceil_mode=layer.ceil)
    elif layer.op == "avg_pool":
        core = getattr(nn, f"AvgPool{rank}d")(*geometry, layer.ceil, layer.count_pad)
        core.divisor_override = layer.divisor
    elif layer.op == "conv":
        mode = "zeros" if apart else layer.mode
        core = getattr(nn, f"Conv{rank}d")(channels, layer.channels, *geometry, layer.dilation, layer.groups, padding_mode=mode)  # fmt: skip
    else:
        core = getattr(nn, f"ConvTranspose{rank}d")(channels, layer.channels, *geometry, layer.output_padding)  # fmt: skip
    if layer.op.startswith("conv"):
        filled(core, [core.weight, core.bias], [layer.weights(channels, rank), layer.bias()])
    if apart and layer.op == "conv_transpose":
        return nn.Sequential(core, Trim(layer.ends(rank)))
    if apart:
        return nn.Sequential(Pad(layer), core)
    if layer.drop_last:
        return nn.Sequential(core, Trim([(0, layer.drop_last)]))
    return core


class Pad(nn.Module):
    def __init__(self, layer):
        super().__init__()
        self.layer = layer

    def forward(self, x):
        layer = self.layer
        ends = self.same(x.shape[2:]) if layer.pad == "same" else layer.ends(x.dim() - 2)
        last_axis_first = [end for pair in reversed(ends) for end in pair]
        if layer.mode != "zeros":
            return F.pad(x, last_axis_first, layer.mode)
        never_wins = layer.op == "max_pool" and not layer.pad_apart
        return F.pad(x, last_axis_first, value=-torch.inf if never_wins else 0.0)

    def same(self, sizes):
        strides, spans = self.layer.by_axis("stride", len(sizes)), self.layer.spans(len(sizes))
        totals = [
            max(span - 1 - (int(size) - 1) % stride, 0)
            for size, stride, span in zip(sizes, strides, spans, strict=True)
        ]
        return [(total // 2, total - total // 2) for total in totals]


class Trim(nn.Module):
    def __init__(self, ends):
        super().__init__()
        self.kept = [slice(before, -after or None) for before, after in ends]

    def forward(self, x):
        return x[(..., *self.kept)]


class Resize(nn.Module):
    def __init__(self, layer):
        super().__init__()
        self.options = INTERPOLATIONS[layer.method, layer.coordinates]

    def forward(self, x, like):
        return F.interpolate(x, like.shape[2:], **self.options)


class Crop(nn.Module):
    def __init__(self, layer):
        super().__init__()
        self.centred = layer.centred

    def forward(self, x, like):
        height, width = like.shape[2:]
        top, left = ((x.shape[2] - height) // 2, (x.shape[3] - width) // 2) if self.centred else (0, 0)  # fmt: skip
        return x[:, :, top : top + height, left : left + width]
