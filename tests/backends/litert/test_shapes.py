"""Shapes and stops, against the interpreter, at the stored size and at others."""

import numpy as np
import pytest
from tflite_files import Tflite, interpreted, ints, numbers

from padcheck.backends.model_files import load_model

pytestmark = pytest.mark.heavy

STORED = (1, 8, 8, 2)
SHAPES = [STORED, (2, 8, 8, 2), (1, 12, 8, 2), (1, 9, 7, 2), (1, 2, 4, 2), (1, 1, 8, 2)]
POOL = {"padding": 0, "strideH": 2, "strideW": 2, "filterHeight": 2, "filterWidth": 2}
NO_PAD = ints([0, 0], [0, 0])


def down_and_up(m):
    pooled = m.op("MAX_POOL_2D", m.x, **POOL)
    return m.op("RESIZE_BILINEAR", pooled, ints(8, 8))


def transposed(m, shape, **options):
    x = m.op("RELU", m.x)
    return m.op("TRANSPOSE_CONV", shape, numbers(2, 3, 3, 2), x, strideH=2, strideW=2, **options)


def with_own_batch(m, *sizes):
    shape = m.op("SHAPE", m.x, held=("int32", None), outType=2)
    return m.op("CONCATENATION", m.op("SLICE", shape, ints(0), ints(1)), ints(*sizes))


MODELS = {
    "concat": lambda m: m.op("CONCATENATION", m.x, down_and_up(m), axis=3),
    "add": lambda m: m.op("ADD", m.x, down_and_up(m)),
    "reshape": lambda m: m.op("RESHAPE", m.x, ints(1, 64, 2)),
    "reshape-any-batch": lambda m: m.op("RESHAPE", m.x, ints(-1, 64, 2)),
    "dense": lambda m: m.op("FULLY_CONNECTED", m.x, numbers(3, 128)),
    "flatten-dense": lambda m: m.op(
        "FULLY_CONNECTED", m.op("RESHAPE", m.x, with_own_batch(m, -1)), numbers(3, 128)
    ),
    "conv": lambda m: m.conv(m.x, numbers(2, 3, 3, 2)),
    "transposed": lambda m: transposed(m, ints(1, 16, 15, 2)),
    "transposed-valid": lambda m: transposed(m, ints(1, 18, 17, 2), padding=1),
    "transposed-computed": lambda m: transposed(m, with_own_batch(m, 16, 16, 2)),
    "composite": lambda m: m.composite(m.x, lambda x: m.op("MAX_POOL_2D", x, **POOL)),
    "mirror": lambda m: m.op("MIRROR_PAD", m.x, ints([0, 0], [2, 2], [1, 1], [0, 0])),
    "to-batch": lambda m: m.op("SPACE_TO_BATCH_ND", m.x, ints(2, 2), NO_PAD),
    "to-depth": lambda m: m.op("SPACE_TO_DEPTH", m.x, blockSize=2),
    "split": lambda m: m.op("SPLIT", np.int32(1), m.x, results=2, numSplits=2),
    "split-v": lambda m: m.op("SPLIT_V", m.x, ints(3, 5), np.int32(1), results=2, numSplits=2),
    "squeeze": lambda m: m.op("SQUEEZE", m.x, squeezeDims=[0]),
    "tile": lambda m: m.op("TILE", m.x, ints(1, 2, 3, 1)),
    "gather": lambda m: m.op("GATHER", m.x, ints([0, 1], [1, 1]), axis=2),
    "pack": lambda m: m.op("PACK", m.x, m.x, valuesCount=2, axis=-2),
    "unpack": lambda m: m.op("UNPACK", m.x, results=2, num=2, axis=3),
    "arg-max": lambda m: m.op("ARG_MAX", m.x, np.int32(3), held=("int32", None), outputType=2),
    "crop": lambda m: m.op(
        "STRIDED_SLICE", m.x, ints(0, 0, 1, 0), ints(0, 0, -1, 0), ints(1, 1, 1, 1), endMask=11
    ),
}


@pytest.mark.parametrize("name", MODELS)
def test_a_model_stops_only_where_litert_does_and_else_has_its_shape(tmp_path, name):
    model = Tflite(STORED)
    MODELS[name](model)
    path = model.save(tmp_path / "model.tflite")
    found, real = {}, {}
    for shape in SHAPES:
        layers, y = load_model(path).layers({"image": shape}), interpreted(path, numbers(*shape))
        found[shape] = "stops" if layers.stops else layers.flows[-1].shape
        real[shape] = "stops" if y is None else y.shape
    assert found == real


def test_a_pool_larger_than_its_input_is_no_stop_since_xnnpack_runs_it(tmp_path):
    model = Tflite(STORED)
    model.op("MAX_POOL_2D", model.x, **POOL | {"padding": 1})
    path = model.save(tmp_path / "model.tflite")
    layers = load_model(path).layers({"image": (1, 1, 8, 2)})
    assert interpreted(path, numbers(1, 1, 8, 2)) is not None
    assert layers.stops == []
    assert layers.unread == [("MAX_POOL_2D", "its 2×2 window is larger than its input of 1×8")]


def test_a_convolution_of_an_empty_slice_stops_the_model(tmp_path):
    m = Tflite(STORED)
    rest = m.op("SLICE", m.x, ints(0, 1, 0, 0), ints(-1, -1, -1, -1))
    m.conv(rest, numbers(2, 1, 1, 2))
    model = load_model(m.save(tmp_path / "model.tflite"))
    ((_, reason),) = model.layers({model.inputs[0].name: (1, 1, 8, 2)}).stops
    assert reason.startswith("its input, 1×0×8×2, is empty because")
