"""The shapes and roles of Keras's layers that have no window."""

from __future__ import annotations

from functools import partial
from math import prod
from typing import Any

from padcheck.backends.flow import Role
from padcheck.backends.keras.model.applied import (
    Applied,
    Made,
    Rule,
    axes_among,
    broadcast,
    concatenated,
    operand,
    reshaped,
    rules,
    transposed,
    whole_numbers,
    with_length,
)
from padcheck.backends.model import CannotRun, Shape, Unreadable
from padcheck.core.text import counted

RECTIFIERS = "relu relu6 sigmoid hard_sigmoid sparse_sigmoid softplus softmax exponential"
WITHOUT_WINDOWS = (
    "CategoryEncoding",
    "Discretization",
    "HashedCrossing",
    "Hashing",
    "IntegerLookup",
    "StringLookup",
    "TextVectorization",
    "ReversibleEmbedding",
    "MaxNumBoundingBoxes",
    "InstanceProperty",
)
"""Layers that have no rule, and can hide no window."""


def activated(activation: Any, shape: Shape) -> Made | None:
    """None where there is no activation."""
    if activation in (None, "linear"):
        return None
    if activation == "glu":
        return Made(with_length(shape, -1, shape[-1] // 2))
    return Made(shape, "rectifier" if activation in RECTIFIERS.split() else "cellwise")


def require_as_built(call: Applied, axis: int) -> None:
    """A layer's weights fit only the length that it was built for."""
    built, shape = call.node.built_for, call.shape
    if built and len(built) == len(shape) and built[axis] not in (None, shape[axis]):
        weights = f"its weights are for {counted(built[axis] or 0, 'channel')}"
        raise CannotRun(f"{weights}, but its input has {shape[axis]:,}")


def same_shape(role: Role, call: Applied) -> Made:
    return Made(call.shape, role)


def _at_random(call: Applied) -> Made:
    """These only act while training."""
    return Made(call.shape, "other" if call.kwargs.get("training") else "copy")


def _rescaling(call: Applied) -> Made:
    scale, offset = call.config.get("scale"), call.config.get("offset", 0)
    only_scales = isinstance(scale, int | float) and isinstance(offset, int | float) and not offset
    return Made(call.shape, "cellwise", factors=(operand(scale),) if only_scales else ())


def _activation(call: Applied) -> Made:
    return activated(call.config["activation"], call.shape) or Made(call.shape, "copy")


def relu(call: Applied) -> Made:
    is_plain = not call.setting(None, "negative_slope") and not call.setting(None, "threshold")
    return Made(call.shape, "rectifier" if is_plain else "cellwise")


def _merge(call: Applied) -> Made:
    """Unlike NumPy, these line an input with fewer axes up on the batch."""
    shapes = [operand(each).known_shape for each in call.args[0]]
    rank = max(map(len, shapes))
    lined_up = [shape[:1] + (1,) * (rank - len(shape)) + shape[1:] for shape in shapes]
    return Made(broadcast(lined_up), "cellwise")


def concatenate(call: Applied) -> Made:
    parts = call.args[0] if isinstance(call.args[0], list) else call.args[:1]
    return concatenated(list(map(operand, parts)), call.setting(1, "axis", default=0))


def _dense(call: Applied) -> Made:
    require_as_built(call, -1)
    return Made(with_length(call.shape, -1, call.config["units"]))


def _einsum_dense(call: Applied) -> Made:
    """Its `output_shape` leaves out the batch, and whatever an ellipsis stands for."""
    inputs, output = call.config["equation"].split("->")
    letters, shape, stated = inputs.split(",")[0], call.shape, call.config["output_shape"]
    stated = stated if isinstance(stated, list) else [stated]
    before, _, after = letters.partition("...")
    last = len(shape) - len(after)
    lengths = dict(zip(before + after, shape[: len(before)] + shape[last:], strict=True))
    named = output.replace("...", "")
    lengths = dict(zip(reversed(named), reversed(stated), strict=False)) | lengths
    first, _, rest = output.partition("...")
    middle = shape[len(before) : last]
    return Made(whole_numbers([*map(lengths.get, first), *middle, *map(lengths.get, rest)]))


def _dot(call: Applied) -> Made:
    first, second = (value.known_shape for value in call.tensors[:2])
    axes = whole_numbers(call.config["axes"])
    (left,), (right,) = axes_among(axes[0], len(first)), axes_among(axes[-1], len(second))
    rest = first[1:left] + first[left + 1 :] + second[1:right] + second[right + 1 :]
    return Made((first[0], *(rest or (1,))))


def _reshape(call: Applied) -> Made:
    batch, *rest = call.shape
    return Made((batch, *reshaped(tuple(rest), call.config["target_shape"])), "reshape")


def _flatten(call: Applied) -> Made:
    """With channels first, it moves them to the end beforehand."""
    moves = call.config.get("data_format") == "channels_first" and len(call.shape) > 2
    return Made((call.shape[0], prod(call.shape[1:])), "other" if moves else "reshape")


def _permute(call: Applied) -> Made:
    return transposed(call.shape, (0, *whole_numbers(call.config["dims"])))


def _repeat_vector(call: Applied) -> Made:
    return Made(whole_numbers([call.shape[0], call.config["n"], call.shape[1]]))


def _embedding(call: Applied) -> Made:
    return Made(whole_numbers([*call.shape, call.config["output_dim"]]))


def _recurrent_shapes(op: str, config: dict[str, Any], shape: Shape) -> list[Shape]:
    if op not in ("LSTM", "GRU", "SimpleRNN") or config.get("time_major"):
        raise Unreadable("padcheck doesn't read a layer or cell of this kind inside it")
    state = whole_numbers([shape[0], config["units"]])
    output = (*shape[:2], state[1]) if config.get("return_sequences") else state
    states = [state] * (2 if op == "LSTM" else 1) if config.get("return_state") else []
    return [output, *states]


def _recurrent(call: Applied) -> list[Made]:
    return list(map(Made, _recurrent_shapes(call.node.op, call.config, call.shape)))


def _bidirectional(call: Applied) -> list[Made]:
    forward = call.config["layer"]
    (output, *states), (other, *other_states) = (
        _recurrent_shapes(layer["class_name"], layer["config"], call.shape)
        for layer in (forward, call.config.get("backward_layer") or forward)
    )
    joined = with_length(output, -1, output[-1] + other[-1])
    outputs = {"concat": [joined], None: [output, other]}.get(call.config["merge_mode"], [output])
    return list(map(Made, [*outputs, *states, *other_states]))


def _attention(call: Applied) -> Made:
    query, value = (each.known_shape for each in call.tensors[:2])
    return Made(with_length(query, -1, value[-1]))


def _multi_head_attention(call: Applied) -> Made:
    query = operand(call.given(0, "query")).known_shape
    return Made(query[:-1] + whole_numbers(call.config.get("output_shape") or query[-1]))


LAYER_RULES: dict[str, Rule] = {
    **rules(partial(same_shape, "copy"), "InputLayer Identity ActivityRegularization"),
    **rules(
        _at_random,
        "Dropout AlphaDropout GaussianDropout GaussianNoise SpatialDropout1D SpatialDropout2D "
        "SpatialDropout3D AugMix CutMix MixUp Mosaic RandAugment RandomBrightness RandomContrast "
        "RandomColorDegeneration RandomColorJitter RandomElasticTransform RandomErasing RandomFlip "
        "RandomGaussianBlur RandomGrayscale RandomHue RandomInvert RandomPerspective RandomShear "
        "RandomPosterization RandomRotation RandomSaturation RandomSharpness RandomTranslation "
        "RandomZoom",
    ),
    **rules(
        partial(same_shape, "cellwise"),
        "BatchNormalization SyncBatchNormalization GroupNormalization LayerNormalization "
        "RMSNormalization UnitNormalization Normalization Masking ELU LeakyReLU PReLU "
        "ThresholdedReLU",
    ),
    **rules(
        partial(same_shape, "other"),
        "AutoContrast Equalization Solarization ContrastLimitedAdaptiveHistogramEqualization",
    ),
    **rules(_merge, "Add Subtract Multiply Average Maximum Minimum"),
    **rules(_dense, "Dense TernaryDense"),
    **rules(_recurrent, "LSTM GRU SimpleRNN"),
    **rules(_attention, "Attention AdditiveAttention"),
    **rules(_multi_head_attention, "MultiHeadAttention GroupQueryAttention GroupedQueryAttention"),
    "Activation": _activation,
    "Bidirectional": _bidirectional,
    "Concatenate": concatenate,
    "Dot": _dot,
    "EinsumDense": _einsum_dense,
    "Embedding": _embedding,
    "Flatten": _flatten,
    "Permute": _permute,
    "ReLU": relu,
    "RepeatVector": _repeat_vector,
    "Rescaling": _rescaling,
    "Reshape": _reshape,
    "Softmax": partial(same_shape, "rectifier"),
}

APPLICATION_RULES: dict[tuple[str, ...], Rule] = {
    ("LayerScale", "init_values", "projection_dim"): partial(same_shape, "cellwise"),
    ("StochasticDepth", "drop_path_rate"): _at_random,
    ("CustomScaleLayer", "scale"): _merge,
}
"""The layers of keras.applications, with their settings, since other code has the same names."""
