"""Proof from outside: the reference against the node tests that the onnx package generates."""

import importlib
import os
import pickle
import zlib
from collections import Counter
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx.backend.test.case import node as generated

from padcheck.backends.model import Unreadable
from padcheck.backends.onnx.model.nodes import READERS, Node
from padcheck.formats.cases.load import case_from_keys

pytestmark = pytest.mark.heavy

MODULES = """conv convtranspose maxpool averagepool lppool globalaveragepool globalmaxpool
maxunpool resize upsample pad center_crop_pad"""
DISPUTED = "test_averagepool_3d_dilations_large_count_include_pad_is_1_ceil_mode_is_True"


def generate():
    np.random.seed(0)
    for module in MODULES.split():
        importlib.import_module(f"{generated.__name__}.{module}")
    return {test.name: test for test in generated._NodeTestCases if "_expanded" not in test.name}


def collect():
    """onnx takes seconds to work out its answers in loops, so they are kept beside the bytecode."""
    key = zlib.crc32(f"{onnx.__version__} {np.__version__} {MODULES}".encode())
    kept = Path(__file__).with_name("__pycache__") / f"node-tests-{key:08x}.pickle"
    if not kept.exists():
        kept.parent.mkdir(exist_ok=True)
        part = kept.with_suffix(f".{os.getpid()}")
        part.write_bytes(pickle.dumps(generate()))
        part.replace(kept)
    return pickle.loads(kept.read_bytes())


NODE_TESTS = collect()


def as_case(test):
    (node,) = test.model.graph.node
    if node.op_type not in READERS:
        raise Unreadable("MaxUnpool alone takes indices, which a case doesn't have")
    given = iter(test.data_sets[0][0])
    inputs = {place: np.asarray(next(given)) for place, name in enumerate(node.input) if name}
    attributes = {a.name: onnx.helper.get_attribute_value(a) for a in node.attribute}
    attributes = {k: v.decode() if isinstance(v, bytes) else v for k, v in attributes.items()}
    shapes = [inputs[p].shape if p in inputs else None for p in range(len(node.input))]
    opset = test.model.opset_import[0].version
    keys = READERS[node.op_type](Node(node.op_type, attributes, shapes, inputs, opset))
    keys["input"] = inputs[0].astype(float)
    if node.op_type.startswith("Conv"):
        keys["weights"] = inputs[1]
        if 2 in inputs:
            keys["bias"] = inputs[2].tolist()
    if not test.data_sets[0][1][0].size:
        keys["expect"] = "error"
    return case_from_keys(keys)


def split():
    expressible, left_out = {}, Counter()
    for name, test in NODE_TESTS.items():
        try:
            expressible[name] = as_case(test)
        except Unreadable as reason:
            left_out[str(reason)] += 1
    return expressible, left_out


EXPRESSIBLE, LEFT_OUT = split()


def reference_and_expected(name):
    case = EXPRESSIBLE[name]
    answer = case.answer(case.tensors())
    got = np.empty(case.y_shape) if answer is None else answer.values
    return case.in_layout(got), NODE_TESTS[name].data_sets[0][1][0]


@pytest.mark.parametrize("name", [name for name in EXPRESSIBLE if name != DISPUTED])
def test_the_reference_passes_the_node_test(name):
    got, expected = reference_and_expected(name)
    assert got.shape == expected.shape
    np.testing.assert_allclose(got, expected, NODE_TESTS[name].rtol, NODE_TESTS[name].atol)


def test_the_disputed_node_test_differs_only_by_counting_the_overhang():
    case = EXPRESSIBLE[DISPUTED]
    got, expected = reference_and_expected(DISPUTED)
    assert not np.allclose(got, expected, rtol=1e-4, atol=1e-5)
    sums = case.layer().fold(case.tensors().x)
    np.testing.assert_allclose(sums / np.prod(case.filter), expected, rtol=1e-4, atol=1e-5)


def test_the_counts_are_those_in_the_docs():
    assert (len(NODE_TESTS), len(EXPRESSIBLE)) == (134, 130)
    assert list(LEFT_OUT.values()) == [4]
