import pytest

from padcheck.backends.registry import backend_from, route_names, select
from padcheck.core.errors import BadInput


def test_every_converter_is_a_route():
    assert route_names() == ["executorch", "litert-torch", "onnx2tf", "onnx2torch", "onnxsim", "pnnx", "tf-litert", "tf2onnx", "torch-onnx", "torch-openvino", "torchscript-onnx"]  # fmt: skip
    assert [backend_from(name).name for name in route_names()] == route_names()


def test_a_route_is_made_of_the_parts_that_it_names():
    route = backend_from("Torch-ONNX+onnxsim+openvino")
    assert route.name == "torch-onnx+onnxsim+openvino"
    assert [each.title for each in route.converters] == ["torch.onnx.export", "onnxsim"]
    assert route.runtime_kind.title == "OpenVINO"
    assert backend_from("tf2onnx").runtime_kind.title == "ONNX Runtime"


@pytest.mark.parametrize(
    ("spec", "said"),
    [
        ("torch-onnx+torch", "torch doesn't read ONNX"),
        ("torch-onnx+onxruntime", "did you mean onnxruntime?"),
        ("onnxsim+tf2onnx", "tf2onnx doesn't take ONNX"),
        ("torch-onnx+openvino+onnxsim", "openvino runs the model, so nothing can follow it"),
        ("pnnx+onnxruntime", "pnnx runs the model, so nothing can follow it"),
        ("torch+onnxruntime", "a route starts with one of"),
        ("torch-onx", "did you mean torch-onnx?"),
        ("torch-onnx+", "unknown backend"),
        ("torch-onnx+onnx2tf", "add @PYTHON"),
    ],
)
def test_a_name_that_makes_no_route_is_explained(spec, said):
    with pytest.raises(BadInput, match=said):
        backend_from(spec)


def test_routes_run_only_when_named():
    everything = select(["all"])
    assert not {*[each.name for each in everything.backends], *everything.left_out} & {*route_names()}  # fmt: skip
