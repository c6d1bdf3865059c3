"""openvino.convert_model, from a torch module, run on OpenVINO's CPU device."""

from __future__ import annotations

from padcheck.backends.call import arguments
from padcheck.backends.openvino.adapter import OpenVino
from padcheck.backends.routes.converter import Converter, Signature, Signatures

# Short constants are mostly settings, such as a pad's cells or a resize's size.
_DESCRIBING = """
def openvino_line(op):
    operands = [each.get_node() for each in op.input_values()]
    constants = [each.get_data() for each in operands if each.get_type_name() == "Constant"]
    parts = [str(each.tolist()) for each in constants if each.ndim < 2 and each.size <= 8]
    parts += [f"{name}={value}" for name, value in op.get_attributes().items()]
    return f"{op.get_type_name()}({', '.join(parts)})"

def openvino_text(model):
    ends = ("Parameter", "Constant", "Result")
    ops = [op for op in model.get_ordered_ops() if op.get_type_name() not in ends]
    return "\\n".join(map(openvino_line, ops))
"""


def _partial_shape(signature: Signature) -> str:
    shape = [-1 if axis in signature.dynamic else n for axis, n in enumerate(signature.shape)]
    return f"openvino.PartialShape({shape})"


class TorchOpenVino(Converter):
    title = "openvino.convert_model"
    takes = "torch"
    modules = OpenVino.modules
    distributions = OpenVino.distributions
    imports = OpenVino.imports
    version = OpenVino.version
    env = OpenVino.env
    fuses = 32
    forks_safely = True
    before_forks = "import openvino.frontend.pytorch.ts_decoder"
    # An error's first line is only a place in OpenVINO's source.
    reason = r"No conversion rule found.*|Conversion is failed for.*"
    # A traced module's outputs have no names, and keep the order that forward gives them.
    runner = 'outputs = core.compile_model(model, "CPU")(inputs).to_tuple()'
    runtime_title = OpenVino.title
    worker_prelude = _DESCRIBING
    emitted = "openvino_text(model)"

    def convert(self, signatures: Signatures) -> str:
        """By default it leaves every axis open. `input` says which ones are meant to be."""
        is_dynamic = any(each.dynamic for each in signatures)
        shapes = f"[{', '.join(map(_partial_shape, signatures))}]" if is_dynamic else None
        call = arguments("layer", example_input="example", input=shapes)
        return f"model = openvino.convert_model({call})"


CONVERTER = TorchOpenVino()
