"""onnx2tf, from an ONNX model, run on LiteRT's interpreter."""

from __future__ import annotations

from padcheck.backends.litert import running
from padcheck.backends.routes.converter import Converter, Signatures
from padcheck.backends.routes.environment import Environment

# These are the versions that onnx2tf itself pins.
_ENVIRONMENT = Environment(
    "onnx2tf",
    (
        "ai-edge-litert==2.1.2",
        "onnx==1.20.1",
        "onnxruntime==1.26.0",
        "onnxsim==0.6.5",
        "sng4onnx==2.0.1",
        "numpy==2.2.6",
        "flatbuffers==25.12.19",
        "ml-dtypes==0.5.4",
        "protobuf==7.35.1",
        "psutil==5.9.5",
        "setuptools==81.0.0",
        "tqdm==4.67.1",
    ),
    without_dependencies=("onnx2tf==2.6.9",),
    python="3.12",
)

_IMPORTS = f"""\
import os
import sys
from pathlib import Path
import onnx
import onnx2tf
{running.IMPORTS}
# onnx2tf runs whichever onnxsim is on PATH, and goes on without one.
os.environ["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), *os.get_exec_path()])"""

_CONVERTING = """\
# onnx2tf makes some outputs channels-last and others not, without saying which. It keeps to
# an order that is neither, so each output's axes are reversed here, and put back after the run.
proto = onnx.load_from_string(model)
for output in proto.graph.output:
    axes = range(len(output.type.tensor_type.shape.dim))[::-1]
    name, output.name = output.name, f"{output.name}_reversed"
    reversal = onnx.helper.make_node("Transpose", [name], [output.name], perm=axes)
    proto.graph.node.append(reversal)
onnx.save(proto, "model.onnx")
onnx2tf.convert("model.onnx", output_folder_path="converted", verbosity="error")
model = Path("converted/model_float32.tflite").read_bytes()"""

_RUNNER = f"""\
inputs = {{name: np.moveaxis(each, 1, -1) for name, each in inputs.items()}}  # Channels last.
{running.runner(output_name='name.replace("x", "y") + "_reversed"')}
outputs = [each.transpose() for each in outputs]"""

# Some refusals are printed, and followed by sys.exit.
_RAISING_ITS_ERRORS = """
import io
import re

def raising_its_errors(convert):
    def converting(*given, **options):
        try:
            with contextlib.redirect_stdout(io.StringIO()) as printed:
                return convert(*given, **options)
        except SystemExit as end:
            plain = re.sub(r"\\x1b\\[[\\d;]*m", "", printed.getvalue())
            said = re.search(r"ERROR: *(.+)", plain)
            raise RuntimeError(said[1] if said else f"onnx2tf exits with {end.code}") from None
    return converting

onnx2tf.convert = raising_its_errors(onnx2tf.convert)
"""

# Most of a conversion would be three starts of the onnxsim program. A fork does the same work.
_FORKING_ONNXSIM = """
import multiprocessing
import subprocess
import onnxsim

def onnxsim_main(command):
    sys.argv = command
    onnxsim.main()

def forking_onnxsim(command, check_output=subprocess.check_output, **options):
    if command[0] != "onnxsim":
        return check_output(command, **options)
    fork = multiprocessing.get_context("fork").Process(target=onnxsim_main, args=[command])
    fork.start()
    fork.join()
    if fork.exitcode:
        raise subprocess.CalledProcessError(fork.exitcode, command)
    return b""

subprocess.check_output = forking_onnxsim
"""


class Onnx2Tf(Converter):
    title = "onnx2tf"
    takes = "onnx"
    modules = ("onnx2tf", running.MODULE)
    distributions = ("onnx2tf", running.DISTRIBUTION)
    imports = _IMPORTS
    version = "onnx2tf.__version__"
    env = {"ORT_DISABLE_TELEMETRY": "1"}
    environment = _ENVIRONMENT
    writes_files = True
    fuses = 32
    forks_safely = True
    worker_prelude = _RAISING_ITS_ERRORS + _FORKING_ONNXSIM
    advice = (" op=", " See instructions")
    runner = _RUNNER
    runtime_title = running.TITLE
    runtime_package = running.DISTRIBUTION
    emitted = running.EMITTED

    def convert(self, signatures: Signatures) -> str:
        return _CONVERTING


CONVERTER = Onnx2Tf()
