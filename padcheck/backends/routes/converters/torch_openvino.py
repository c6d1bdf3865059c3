"""openvino.convert_model, from a torch module, run on OpenVINO's CPU device."""

from __future__ import annotations

from padcheck.backends.call import arguments
from padcheck.backends.openvino.adapter import OpenVino
from padcheck.backends.routes.converter import Converter, Signature, Signatures

# Small integer constants are settings, such as a pad's cells or a resize's size.
_EMITTED = """"\\n".join(
    op.get_type_name() + "(" + ", ".join(
        [
            str(source.get_data().tolist())
            for source in (each.get_node() for each in op.input_values())
            if source.get_type_name() == "Constant" and source.get_data().size <= 8
            and source.get_data().ndim < 2
        ]
        + [f"{name}={value}" for name, value in op.get_attributes().items()]
    ) + ")"
    for op in model.get_ordered_ops()
    if op.get_type_name() not in ("Parameter", "Constant", "Result")
)"""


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
    # A traced module's outputs have no names, and keep the order that forward gives them.
    runner = 'outputs = core.compile_model(model, "CPU")(inputs).to_tuple()'
    runtime_title = OpenVino.title
    emitted = _EMITTED

    def convert(self, signatures: Signatures) -> str:
        is_dynamic = any(each.dynamic for each in signatures)
        shapes = f"[{', '.join(map(_partial_shape, signatures))}]" if is_dynamic else None
        call = arguments("layer", example_input="example", input=shapes)
        return f"model = openvino.convert_model({call})"


CONVERTER = TorchOpenVino()
