import numpy as np
import pytest
from models import cases_of, litert_schema, tflite_chain

from padcheck.backends.litert.model.codes import BROADCAST, KEEP_SHAPE, NAMES, REDUCE

pytestmark = pytest.mark.heavy


def test_a_tflite_models_cases_compute_what_litert_does(tmp_path):
    (path := tmp_path / "chain.tflite").write_bytes(tflite_chain())
    from ai_edge_litert.interpreter import Interpreter

    cases = cases_of(path, "1x11x12x2")
    x = np.random.default_rng(0).normal(size=(1, 11, 12, 2)).astype(np.float32)
    interpreter = Interpreter(str(path))
    interpreter.resize_tensor_input(0, x.shape)
    interpreter.allocate_tensors()
    interpreter.set_tensor(0, x)
    interpreter.invoke()
    between = {
        "CONV_2D": lambda y: np.maximum(y, 0),
        "RESIZE_BILINEAR": lambda y: np.concatenate([y, y], -1),
    }
    for node, case in cases.items():
        data = case.tensors()._replace(
            x=case.from_layout(x), w=case.w_shape and np.ones(case.w_shape)
        )
        x = case.in_layout(case.answer(data).values) + node.endswith("CONV_2D")
        x = between.get(node, lambda y: y)(x)
    assert len(cases) == 7
    np.testing.assert_allclose(
        x, interpreter.get_tensor(interpreter.get_output_details()[0]["index"]), rtol=1e-4
    )


def test_tflites_op_codes_are_the_schemas():
    schema = litert_schema()
    known = {code: name for name, code in vars(schema.BuiltinOperator).items() if name.isupper()}
    assert all(NAMES.get(code, name) == name for code, name in known.items())
    assert set(known.values()) >= KEEP_SHAPE | BROADCAST | REDUCE
