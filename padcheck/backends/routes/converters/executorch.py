"""ExecuTorch with the XNNPACK partitioner, from a torch module, run on its own runtime."""

from __future__ import annotations

from padcheck.backends.call import arguments
from padcheck.backends.routes.converter import Converter, Signature, Signatures
from padcheck.backends.routes.environment import Environment
from padcheck.backends.routes.torch_export import FIXED_AXIS, LISTING_OPS_ONCE

_ENVIRONMENT = Environment(
    "executorch",
    (
        "torch==2.13.0",
        "torchao==0.18.0",
        "numpy==2.4.6",
        "flatbuffers==26.12.11",
        "packaging==26.4",
        "ruamel.yaml==0.19.1",
        "tabulate==0.10.0",
    ),
    without_dependencies=("executorch==1.4.1",),
)

_IMPORTS = """\
import importlib.metadata
from executorch.backends.xnnpack.partition.xnnpack_partitioner import XnnpackPartitioner
from executorch.exir import to_edge_transform_and_lower
from executorch.runtime import Runtime"""

_RUNNER = """\
program = Runtime.get().load_program(model.buffer)
results = program.load_method("forward").execute([torch.tensor(each) for each in inputs.values()])
outputs = [each.numpy() for each in results]"""

# The first lowering builds XNNPACK's patterns, which takes as long as ten others.
_FIRST_LOWERING = """
to_edge_transform_and_lower(
    torch.export.export(torch.nn.ReLU(), (torch.zeros(1),)), partitioner=[XnnpackPartitioner()]
)
"""

_DESCRIBING = """
def op_lines(module, where=""):
    for node in module.graph.nodes:
        if node.op == "get_attr" and hasattr(getattr(module, node.target), "original_module"):
            yield from op_lines(getattr(module, node.target).original_module, "XNNPACK: ")
        elif hasattr(node.target, "_schema"):
            given = [*map(str, node.args)]
            given += [f"{name}={value}" for name, value in node.kwargs.items() if name != "out"]
            tensors = {str(each) for each in node.all_input_nodes}
            settings = ", ".join("_" if each in tensors else each for each in given)
            yield f"{where}{node.target._schema.name.partition('::')[2]}({settings})"
"""


class ExecuTorch(Converter):
    title = "ExecuTorch"
    takes = "torch"
    modules = distributions = ("executorch",)
    imports = _IMPORTS
    version = 'importlib.metadata.version("executorch").partition("+")[0]'
    environment = _ENVIRONMENT
    fuses = 16
    forks_safely = True
    before_forks = _FIRST_LOWERING
    worker_prelude = LISTING_OPS_ONCE + _DESCRIBING
    reason = FIXED_AXIS
    advice = (" (https://", " For more information")
    runner = _RUNNER
    runtime_title = "its runtime"
    emitted = '"\\n".join(op_lines(model.exported_program().graph_module))'

    def convert(self, signatures: Signatures) -> str:
        bounded = None
        if any(each.dynamic for each in signatures):
            bounded = f"({' '.join(f'{_bounded_axes(each)},' for each in signatures)})"
        call = arguments("layer", "example", dynamic_shapes=bounded)
        return (
            f"exported = torch.export.export({call})\n"
            "lowered = to_edge_transform_and_lower(exported, partitioner=[XnnpackPartitioner()])\n"
            "model = lowered.to_executorch()"
        )


def _bounded_axes(signature: Signature) -> str:
    """Memory is planned at export, so a dynamic axis needs a bound that the run stays within."""
    most = list(map(max, signature.shape, signature.run_shape))
    axes = [f"{axis}: torch.export.Dim.DYNAMIC(max={most[axis]})" for axis in signature.dynamic]
    return f"{{{', '.join(axes)}}}"


CONVERTER = ExecuTorch()
