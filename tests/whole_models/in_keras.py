"""An architecture as a Keras model, written as a careful porter would write it."""

import keras
import numpy as np
import tensorflow as tf
from keras import layers
from whole_models.net import Net, noise, norm_arrays

ACTIVATIONS = {
    "relu": layers.ReLU,
    "relu6": lambda: layers.ReLU(6),
    "leaky": lambda: layers.LeakyReLU(0.1),
    "gelu": lambda: layers.Activation("gelu"),
    "tanh": lambda: layers.Activation("tanh"),
}


def keras_model(architecture, changes, full):
    _, channels, *sizes = architecture.shape
    x = keras.Input((*sizes, channels), batch_size=1, name="x")
    outputs = architecture.describe(KerasNet(changes, full), x)
    return keras.Model(x, list(outputs), name="model")


def rank_of(x):
    return len(x.shape) - 2


def kind(name, x):
    return getattr(layers, name.format(f"{rank_of(x)}D"))


def with_weights(layer, x, arrays):
    y = layer(x)
    layer.set_weights(arrays)
    return y


def cropped(x, ends, name):
    if not np.any(ends):
        return x
    return kind("Cropping{}", x)(ends[0] if len(ends) == 1 else ends, name=name)(x)


def padded(layer, x):
    """The input, padded where neither of Keras's words says the padding, and the word to use."""
    rank = rank_of(x)
    if layer.pad == "same":
        return x, "same"
    ends = layer.ends(rank)
    if not np.any(ends):
        return x, "same" if layer.ceil else "valid"
    if layer.mode != "zeros":
        return keras.ops.pad(x, [(0, 0), *ends, (0, 0)], layer.mode), "valid"
    spans = layer.spans(rank)
    counted = layer.op == "avg_pool" and layer.count_pad
    if layer.stride == 1 and not (layer.pad_apart or counted):
        if ends == [((span - 1) // 2, span // 2) for span in spans]:
            return x, "same"
        if ends == [(spans[0] - 1, 0)]:
            return x, "causal"
    pad = kind("ZeroPadding{}", x)(ends[0] if rank == 1 else ends, name=f"{layer.name}_pad")
    return pad(x), "valid"


class KerasNet(Net):
    def channels(self, x):
        return x.shape[-1]

    def apply(self, layer, x, like):
        make = globals()[layer.op]
        return make(layer, x) if like is None else make(layer, x, like.shape[1:-1])

    def norm(self, x, name):
        norm = layers.BatchNormalization(epsilon=1e-5, name=name)
        return with_weights(norm, x, norm_arrays(name, x.shape[-1]))

    def act(self, x, kind):
        return ACTIVATIONS[kind]()(x)

    def concat(self, parts):
        return layers.Concatenate()(parts)

    def classify(self, x, classes):
        weights = noise("classes", (classes, x.shape[-1]), 0.1).T
        return with_weights(layers.Dense(classes, use_bias=False), layers.Flatten()(x), [weights])


def conv(layer, x):
    weights = np.moveaxis(layer.weights(x.shape[-1], rank_of(x)), (0, 1), (-1, -2))
    x, padding = padded(layer, x)
    settings = {"strides": layer.stride, "padding": padding, "dilation_rate": layer.dilation, "name": layer.name}  # fmt: skip
    if layer.groups == x.shape[-1] > 1:
        made, weights = kind("DepthwiseConv{}", x)(layer.filter, **settings), weights.swapaxes(-1, -2)  # fmt: skip
    else:
        made = kind("Conv{}", x)(layer.channels, layer.filter, groups=layer.groups, **settings)
    y = with_weights(made, x, [weights, layer.bias()])
    return cropped(y, [(0, layer.drop_last)], f"{layer.name}_crop")


def conv_transpose(layer, x):
    weights = np.moveaxis(layer.weights(x.shape[-1], rank_of(x)), (0, 1), (-1, -2))
    same = layer.pad in ("same", (layer.filter - layer.stride) / 2)
    made = kind("Conv{}Transpose", x)(layer.channels, layer.filter, layer.stride, "same" if same else "valid", name=layer.name)  # fmt: skip
    y = with_weights(made, x, [weights, layer.bias()])
    if same:
        return y
    ends = [(before, after - layer.output_padding) for before, after in layer.ends(rank_of(x))]
    return cropped(y, ends, f"{layer.name}_crop")


def max_pool(layer, x):
    x, padding = padded(layer, x)
    return kind("MaxPooling{}", x)(layer.filter, layer.stride, padding, name=layer.name)(x)


def avg_pool(layer, x):
    x, padding = padded(layer, x)
    return kind("AveragePooling{}", x)(layer.filter, layer.stride, padding, name=layer.name)(x)


def adaptive_pool(layer, x):
    if layer.bins == 1:
        return kind("GlobalAveragePooling{}", x)(keepdims=True, name=layer.name)(x)
    filter = [size // layer.bins for size in x.shape[1:-1]]
    return kind("AveragePooling{}", x)(filter, name=layer.name)(x)


def resize(layer, x, size):
    if layer.method == "bilinear" and layer.coordinates != "half_pixel":
        corners = layer.coordinates == "align_corners"
        legacy = tf.compat.v1.image.resize_bilinear
        return layers.Lambda(lambda x: legacy(x, size, corners), name=layer.name)(x)
    factors, left = np.divmod(size, x.shape[1:-1])
    if left.any():
        return layers.Resizing(*size, layer.method, name=layer.name)(x)
    return layers.UpSampling2D(factors.tolist(), interpolation=layer.method, name=layer.name)(x)


def crop(layer, x, size):
    spare = np.subtract(x.shape[1:-1], size).tolist()
    ends = [(each // 2, each - each // 2) if layer.centred else (0, each) for each in spare]
    return cropped(x, ends, layer.name)
