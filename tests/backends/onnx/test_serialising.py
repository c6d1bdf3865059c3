"""A worker's model is put together from pieces, and must be the one that a repro script builds."""

from contextlib import suppress

import numpy as np
import pytest
from helpers import needs

from padcheck.backends.call import Unsupported
from padcheck.backends.onnx.graph import building_code, constants_of
from padcheck.backends.onnx.serialising import model_of
from padcheck.backends.registry import backend_from
from padcheck.core.ranges import Ranges
from padcheck.drivers.sweep.space import Chunk, Space
from padcheck.ops.registry import OPS, build_case

pytestmark = pytest.mark.heavy


def graphs_of(cases):
    needs("onnxruntime")
    backend, graphs = backend_from("onnxruntime"), []
    for case in cases:
        with suppress(Unsupported):
            graphs.append(backend.spell_case(case, case.tensors()))
    return graphs


def as_a_script_builds_it(graphs):
    import onnx.numpy_helper
    import onnx.parser

    names = {"onnx": onnx, **constants_of(graphs)}
    exec(building_code(graphs, 22), names)
    return names["proto"].SerializeToString()


def test_alone_and_joined_it_is_the_scripts_model():
    space = Space(Ranges(op=tuple(OPS), rank=(2,), layers=True, dtype=("float32", "uint8")))
    for number in range(len(space.streams)):
        graphs = graphs_of(space.cases(Chunk(number, 0, 4)))
        for some in filter(None, [graphs, *[[each] for each in graphs]]):
            assert model_of(some, 22).serialised == as_a_script_builds_it(some)


def convs(**keys):
    settings = [(5, 1), (5, 2), (6, 2)]
    shared = {"op": "conv", "filter": 2, **keys}
    return [build_case(shared | {"shape": [size], "stride": stride}) for size, stride in settings]


def test_lone_nodes_share_equal_tensors_and_keep_their_results():
    cases = convs()
    model = model_of(graphs_of(cases), 22, sharing=True)
    import onnx
    import onnxruntime

    assert list(model.inputs) == ["x_0", "x_2"]
    assert len(onnx.load_from_string(model.serialised).graph.initializer) == 1
    outputs = onnxruntime.InferenceSession(model.serialised).run(None, model.inputs)
    for case, output in zip(cases, outputs, strict=True):
        np.testing.assert_array_equal(output, case.answer(case.tensors()).values)


def test_a_quantised_node_keeps_its_own_tensors_so_that_it_can_be_fused():
    graphs = graphs_of(convs(dtype="uint8"))
    assert model_of(graphs, 22, sharing=True).serialised == as_a_script_builds_it(graphs)
