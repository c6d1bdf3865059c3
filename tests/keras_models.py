"""Keras models for the tests. Only a worker, or this file run as a script, imports it.

As a script it saves some of them in the current folder, with the shapes that Keras gives.
"""

import json
from pathlib import Path

import keras
import numpy as np
from keras import layers, ops


def windows(size):
    image = keras.Input((size, size + 1, 4), name="image")
    row = layers.Reshape((-1, 4), name="row")(image)
    clip = keras.Input((4, size, size, 2), name="clip")
    first = layers.Permute((3, 1, 2), name="first")(image)
    on_the_image = [
        layers.Conv2D(6, 3, 2, "same", groups=2, activation="relu", name="grouped"),
        layers.Conv2D(2, (2, 3), dilation_rate=2, dtype="mixed_float16", name="half"),
        layers.DepthwiseConv2D(3, 2, depth_multiplier=2, name="depthwise"),
        layers.SeparableConv2D(3, 3, 2, "same", name="separable"),
        layers.Conv2DTranspose(2, 2, 3, name="transposed"),
        layers.Conv2DTranspose(2, 3, 2, "same", output_padding=0, name="shorter"),
        layers.MaxPooling2D(3, 2, "same", name="max"),
        layers.AveragePooling2D(2, name="average"),
        layers.GlobalAveragePooling2D(name="global"),
        layers.GlobalMaxPooling2D(keepdims=True, name="kept"),
        layers.Cropping2D(((1, 0), (2, 1)), name="crop"),
        layers.UpSampling2D((2, 3), interpolation="bilinear", name="up"),
        layers.Resizing(5, 9, crop_to_aspect_ratio=True, name="resizing"),
        layers.CenterCrop(7, 8, name="centre"),
    ]
    padded = layers.ZeroPadding2D(((0, 1), (0, 1)), name="zeros")(image)
    kernel = np.ones((3, 3, 4, 3), "float32")
    outputs = [
        *[layer(image) for layer in on_the_image],
        layers.MaxPooling2D(3, 2, name="padded_max")(padded),
        layers.Conv2D(2, 3, 2, data_format="channels_first", name="nchw")(first),
        layers.Conv1D(2, 3, padding="causal", dilation_rate=2, name="causal")(row),
        layers.UpSampling1D(3, name="up_1d")(row),
        layers.Conv3D(2, 3, 2, "same", name="conv_3d")(clip),
        layers.TimeDistributed(layers.Conv2D(3, 2, name="each"), name="frames")(clip),
        ops.conv(image, kernel, 2, "same"),
        ops.depthwise_conv(image, kernel),
        ops.separable_conv(image, kernel, np.ones((1, 1, 12, 5), "float32")),
        ops.conv_transpose(image, kernel.reshape(3, 3, 3, 4), 2),
        ops.average_pool(image, 3, 2, "same"),
        ops.pad(image, ((0, 0), (1, 2), (0, 1), (0, 0)), "reflect"),
        ops.image.resize(image, (7, 5), "nearest"),
        ops.image.pad_images(image, 1, 2, target_height=20, target_width=20),
    ]
    return keras.Model([image, clip], outputs)


def others(size):
    """Each layer and op here has no window."""
    x = keras.Input((size, size + 1, 4), name="image")
    row = layers.Reshape((-1, 4), name="row")(x)
    vector = layers.Dense(4, activation="relu", name="dense")(ops.mean(x, (1, 2)))
    left, right = ops.split(x, [1], axis=-1)
    outputs = [
        layers.Add(name="sum")([x, layers.Reshape((1, 4), name="one")(vector)]),
        layers.Concatenate(axis=1, name="joined")([x, x]),
        layers.Flatten()(layers.Dropout(0.5)(layers.BatchNormalization()(x))),
        layers.Activation("gelu")(x),
        layers.ReLU(negative_slope=0.1, name="leaky")(x),
        layers.RepeatVector(3)(vector),
        layers.Embedding(5, 3)(vector),
        layers.Dot(axes=2)([row, row]),
        layers.EinsumDense("abc,cde->abde", (size * (size + 1), 2, 3))(row),
        layers.EinsumDense("...c,cd->...d", 7)(row),
        *layers.LSTM(3, return_state=True)(row),
        layers.Bidirectional(layers.GRU(3, return_sequences=True))(row),
        layers.MultiHeadAttention(2, 2)(row, row),
        layers.Attention()([row, row]),
        ops.concatenate([right, left], -1) * np.ones(4, "float32") - 1,
        x[:, 1:-1, ..., ::2],
        x[:, 0, None],
        ops.stack([x, x], 2),
        *ops.unstack(x, axis=-1),
        ops.squeeze(ops.expand_dims(x, -2), -2),
        ops.transpose(x, (0, 3, 1, 2)),
        ops.swapaxes(x, 1, -1),
        ops.moveaxis(x, -1, 1),
        ops.max(x, axis=1, keepdims=True),
        ops.matmul(row, ops.transpose(row, (0, 2, 1))),
        ops.tile(x, (1, 2, 1, 1)),
        ops.repeat(x, 2, axis=2),
        ops.depth_to_space(x, 2),
        ops.reshape(ops.clip(x, 0, 6), (-1, size, 4 * (size + 1))),
    ]
    return keras.Model(x, outputs)


def nested(size):
    x = keras.Input((size, size, 2), name="image")
    a, b = keras.Input((None, None, 2), name="z"), keras.Input((None, None, 2), name="a")
    both = [layers.MaxPooling2D(name="down")(a), layers.UpSampling2D(name="up")(b)]
    pair = keras.Model({"z": a, "a": b}, both, name="pair")
    stem = keras.Sequential([layers.Conv2D(2, 2, name="conv")], name="stem")
    shared = layers.Conv2D(2, 3, name="shared")
    down, up = pair({"z": shared(stem(shared(x))), "a": x})
    return keras.Model(x, [layers.Identity()(up), pair({"z": up, "a": down})[1]])


def u_net():
    x = keras.Input((None, None, 1), name="image")
    y = layers.UpSampling2D(name="up")(layers.MaxPooling2D(name="down")(x))
    return keras.Model(x, layers.Conv2D(1, 1, name="head")(layers.Concatenate(name="skip")([x, y])))


def with_a_lambda():
    first = [keras.Input((8, 8, 1), name="image"), layers.Lambda(_halved, (4, 4, 1), name="halved")]
    rest = [layers.MaxPooling2D(name="pool"), layers.Flatten(), layers.Dense(2, name="dense")]
    return keras.Sequential(first + rest)


def _halved(x):
    return ops.average_pool(x, 2)


class Block(keras.Layer):
    def __init__(self, **options):
        super().__init__(**options)
        self.conv = layers.Conv2D(2, 3, name="conv")

    def call(self, x):
        return ops.relu(self.conv(ops.pad(x, ((0, 0), (1, 1), (1, 1), (0, 0)), "reflect")))


class Foreign(keras.Layer):
    """It leaves Keras, so it can only be run."""

    def __init__(self, **options):
        super().__init__(**options)
        self.pool = layers.MaxPooling2D(name="pool")

    def compute_output_shape(self, shape):
        return (shape[0], shape[1] // 2, shape[2] // 2, shape[3])

    def call(self, x):
        return self.pool(ops.convert_to_tensor(np.flip(np.asarray(x), 1)))


class Subclassed(keras.Model):
    def __init__(self):
        super().__init__(name="whole")
        self.block, self.foreign = Block(name="block"), Foreign(name="foreign")
        self.up, self.head = layers.UpSampling2D(name="up"), layers.Conv2D(1, 1, name="head")

    def call(self, image):
        x = self.block(image)
        return self.head(x + self.up(self.foreign(x)))


def _shapes(model):
    """By name: the shape of each output of each call."""
    return {
        each.name: [tensor.shape for node in each._inbound_nodes for tensor in node.output_tensors]
        for each in model.operations
    }


if __name__ == "__main__":
    shapes = {}
    for make, size in ((windows, 15), (windows, 12), (others, 12), (nested, 12)):
        keras.utils.clear_session(free_memory=False)
        model = make(size)
        shapes[f"{make.__name__}-{size}"] = _shapes(model)
        if size == 12:
            model.save(f"{make.__name__}.keras")
            model.save(f"{make.__name__}.h5")
    Path("shapes.json").write_text(json.dumps(shapes))
    u_net().save("u_net.keras")
    with_a_lambda().save("with_a_lambda.keras")
    Subclassed().save("subclassed.keras")
    u_net().save_weights("only.weights.h5")
