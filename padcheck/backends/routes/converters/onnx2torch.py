"""onnx2torch, from an ONNX model, run on torch."""

from __future__ import annotations

from padcheck.backends.routes.converter import Converter, Signatures
from padcheck.backends.routes.environment import LINUX_X86, Environment, this_platform

_PINS = ("onnx2torch==1.5.15", "onnx==1.24.0", "numpy==2.4.6")

# It imports torchvision, whose wheels for x86-64 Linux work only with torch's CUDA build, of
# several gigabytes. For Arm Linux, later wheels than these are CUDA builds too.
_FROM_CONDA = Environment(
    "onnx2torch",
    (*_PINS, "torch==2.13.0", "torchvision==0.28.0"),
    python="3.11",
    from_conda=("pytorch=2.13.0=cpu_generic*", "torchvision=0.28.0=cpu*", "numpy=2.4.6=*"),
)
_FROM_WHEELS = Environment("onnx2torch", (*_PINS, "torch==2.9.1", "torchvision==0.24.1"))

_RUNNER = """\
with torch.no_grad():
    results = model(*[torch.tensor(each) for each in inputs.values()])
outputs = [each.numpy() for each in (results if len(inputs) > 1 else [results])]"""

# Its own modules print none of their settings.
_DESCRIBING = """
def module_line(module):
    if type(module).__module__.startswith("torch."):
        return repr(module)
    own = [f"{name}={value}" for name, value in vars(module).items() if name not in MODULE_STATE]
    return f"{type(module).__name__}({', '.join(own)})"

def module_lines(model):
    for node in model.graph.nodes:
        if node.op == "call_module":
            inner = model.get_submodule(node.target).modules()
            yield from [module_line(each) for each in inner if not list(each.children())]

MODULE_STATE = set(vars(torch.nn.Module()))
"""


class Onnx2Torch(Converter):
    title = "onnx2torch"
    takes = "onnx"
    modules = distributions = ("onnx2torch",)
    imports = "import importlib.metadata\nimport onnx\nimport onnx2torch\nimport torch"
    version = 'importlib.metadata.version("onnx2torch")'
    environment = _FROM_CONDA if this_platform() == LINUX_X86 else _FROM_WHEELS
    newest_opset = 17
    fuses = 32
    forks_safely = True
    worker_prelude = _DESCRIBING
    advice = (", but got",)
    runner = _RUNNER
    runtime_title = "PyTorch"
    runtime_package = "torch"
    emitted = '"\\n".join(module_lines(model))'

    def convert(self, signatures: Signatures) -> str:
        return "model = onnx2torch.convert(onnx.load_from_string(model)).eval()"


CONVERTER = Onnx2Torch()
