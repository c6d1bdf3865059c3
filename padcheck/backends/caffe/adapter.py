"""Caffe 1.0, through pycaffe in a Python of its own."""

from __future__ import annotations

import platform
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from padcheck.backends.backend import Launch, cache_folder
from padcheck.backends.caffe.calls import FRAMEWORK
from padcheck.backends.call import Call, Form, Unsupported, arguments, require, require_covered
from padcheck.backends.notation import array_names
from padcheck.backends.programs import joined
from padcheck.backends.python import conda
from padcheck.backends.python.backend import PythonBackend
from padcheck.core.case import Case
from padcheck.core.diagnosis import Claim
from padcheck.core.errors import BadInput
from padcheck.core.layer import Tensors
from padcheck.core.program import Program, Step
from padcheck.ops.adaptive.case import AdaptivePooling
from padcheck.ops.conv.case import ConvCase, Convolution
from padcheck.ops.conv_transpose.case import ConvTransposeCase
from padcheck.ops.pad.case import PadCase
from padcheck.ops.pool.case import AvgPoolCase, Pooling
from padcheck.ops.window.case import Windowed

_DOCS = "https://caffe.berkeleyvision.org/tutorial/layers"
_PACKAGES = ("caffe=1.0", "python=3.6")
# The recipe lets the solver choose an OpenCV that is newer than the one Caffe was linked with.
_LINKED_OPENCV = ("libopencv=4.2.0=py36_2",)

_PRELUDE = '''\
import tempfile
import caffe


def net_of(shape, *layers, like=None):
    """A chain from the blob x to the blob y. Its layers are named op, op2, op3 and so on."""
    names = ["op"] + ["op%d" % (i + 1) for i in range(1, len(layers))]
    blobs = ["x"] + names[:-1] + ["y"]
    with tempfile.TemporaryFile("w") as file:  # It has no name, so an abort leaves nothing behind.
        file.write("""force_backward: true
            layer { type: "Input" top: "x" input_param { shape { dim: %s } } }""" % list(shape))
        if like:  # A Crop takes its size from a second blob.
            file.write(""" layer { type: "DummyData" top: "like"
                dummy_data_param { shape { dim: %s } } }""" % like)
        for layer in zip(names, blobs, blobs[1:], layers):
            file.write(' layer { name: "%s" bottom: "%s" top: "%s" %s }' % layer)
        file.seek(0)
        return caffe.Net("/dev/fd/%d" % file.fileno(), caffe.TEST)
'''
_FORWARD = 'y = net.forward(x=x)["y"]'


def _prefix() -> Path:
    return cache_folder() / "caffe-1.0"


def _even_padding(case: Windowed, lessened: Sequence[int] | None = None) -> list[int]:
    require(not case.is_same, "it takes padding only as numbers")
    ends = zip(case.pairs, lessened or [0] * case.rank, strict=True)
    even = all(before == after - less for (before, after), less in ends)
    require(even, "it takes one pad for both ends of an axis")
    return [before for before, _ in case.pairs]


@dataclass(slots=True)
class _Layer(Call):
    definition: str = ""


def _net(layers: Sequence[tuple[str, Iterable[str]]], like: Sequence[int] = ()) -> str:
    """Each layer comes with the names of its weights and bias, if it has them."""
    definitions = [repr(definition) for definition, _ in layers]
    lines = [f"net = net_of({arguments('x.shape', *definitions, like=list(like) or None)})"]
    for number, (_, arrays) in enumerate(layers, 1):
        layer = "op" if number == 1 else f"op{number}"
        for index, name in enumerate(arrays):
            lines.append(f'net.params["{layer}"][{index}].data[...] = {name}')
    return "\n".join([*lines, _FORWARD])


def _call(definition: str, data: Tensors, form: Form, like: Sequence[int] = ()) -> Call:
    arrays = Call.of("", data, form).arrays
    code = _net([(definition, [name for name in arrays if name != "x"])], like)
    return _Layer(code, arrays, form, definition=definition)


def _convolution(kind: str, case: Convolution, data: Tensors, padding: list[int]) -> Call:
    fields = [
        f"num_output: {case.y_shape[1]} kernel_size: {list(case.filter)}",
        f"stride: {list(case.stride)} pad: {padding}",
    ]
    if case.is_dilated:
        fields.append(f"dilation: {list(case.dilation)}")
    if case.groups > 1:
        fields.append(f"group: {case.groups}")
    if data.bias is None:
        fields.append("bias_term: false")
    return _call(f'type: "{kind}" convolution_param {{ {" ".join(fields)} }}', data, Form())


def _image_form(case: Case) -> Form:
    require(case.rank < 3, "it pools only images")
    return Form(lift=2 - case.rank)


def _pooling(method: str, fields: str, data: Tensors, form: Form) -> Call:
    return _call(f'type: "Pooling" pooling_param {{ pool: {method} {fields} }}', data, form)


def _pool(method: str, case: Pooling, data: Tensors) -> Call:
    form, padding = _image_form(case), _even_padding(case)
    require(not case.is_dilated, "its pooling has no dilation")
    exact = all((a.size + a.before + a.after - a.span) % a.stride == 0 for a in case.axes)
    require(case.ceil or exact, "in 1.0 its pooling always rounds the size up, as ceil: true does")
    pairs = {
        "kernel": form.spatial(case.filter, 1),
        "stride": form.spatial(case.stride, 1),
        "pad": form.spatial(padding, 0),
    }
    fields = " ".join(f"{name}_h: {h} {name}_w: {w}" for name, (h, w) in pairs.items())
    return _pooling(method, fields, data, form)


def _global_pool(method: str, case: AdaptivePooling, data: Tensors) -> Call:
    require(max(case.size) == 1, "its only adaptive pooling is global, to one cell")
    return _pooling(method, "global_pooling: true", data, _image_form(case))


class Caffe(PythonBackend):
    title = framework = FRAMEWORK
    calls_are_code = False
    op_pattern = r'type: "(\w+)"'
    modules = distributions = ("caffe",)
    imports = _PRELUDE
    version = "caffe.__version__"
    env = {"GLOG_minloglevel": "2", "GLOG_log_prefix": "0"}
    quick_env = {"OPENBLAS_NUM_THREADS": "1"}
    refuses_by_aborting = True
    claims = (
        Claim(
            "ceil-keeps-outside-window",
            "unspecified",
            "Its docs size a pool like a convolution, and say nothing of how it rounds up.",
            f"{_DOCS}/pooling.html",
        ),
    )

    def unavailable(self) -> str | None:
        system, processor = platform.system(), platform.machine()
        if self.location or (system, processor) == ("Linux", "x86_64"):
            return None
        return (
            f"padcheck's Caffe is conda-forge's build for x86-64 Linux, and this is {processor} "
            f"{system}; for a Caffe of your own, use caffe@PYTHON"
        )

    def missing(self) -> str | None:
        if self.location or conda.is_installed(_prefix()):
            return None
        return self.unavailable() or "padcheck setup caffe"

    def installed_version(self) -> str | None:
        records = (_prefix() / "conda-meta").glob("caffe-[0-9]*.json")
        found = next((record.name.split("-")[1] for record in records), None)
        return None if self.location or self.missing() else found

    def install(self) -> None:
        if not self.missing():
            return
        if reason := self.unavailable():
            raise BadInput(reason)
        if (tool := conda.find_tool()) is None:
            raise BadInput(
                "Caffe needs micromamba, mamba or conda; install one, then: padcheck setup caffe"
            )
        conda.install(tool, _prefix(), _PACKAGES, _LINKED_OPENCV, "caffe")

    def interpreter(self) -> str:
        return self.location or str(conda.python_in(_prefix()))

    def launch(self, quick: bool) -> Launch:
        # Caffe never raises: whatever it dislikes aborts the process.
        launch = super().launch(quick)
        return launch._replace(setup={**launch.setup, "forks": True})

    def layer_call(self, definition: str, data: Tensors, like: Sequence[int] = ()) -> Call:
        """One layer with a net's own parameters. `like` is the shape of a second input."""
        return _call(definition, data, Form(), like)

    def conv(self, case: ConvCase, data: Tensors) -> Call:
        require(
            not (case.pads_by_copying and case.is_padded), "its convolution pads only with zeros"
        )
        return _convolution("Convolution", case, data, _even_padding(case))

    def conv_transpose(self, case: ConvTransposeCase, data: Tensors) -> Call:
        # It has no output padding or size, but either may only even out the crop.
        return _convolution("Deconvolution", case, data, _even_padding(case, case.added_cells))

    def max_pool(self, case: Pooling, data: Tensors) -> Call:
        return _pool("MAX", case, data)

    def avg_pool(self, case: AvgPoolCase, data: Tensors) -> Call:
        require(not case.divisor, "its average takes no divisor")
        call = _pool("AVE", case, data)
        require(case.count_pad or not case.is_padded, "its average always counts padding")
        return call

    def adaptive_max_pool(self, case: AdaptivePooling, data: Tensors) -> Call:
        return _global_pool("MAX", case, data)

    def adaptive_avg_pool(self, case: AdaptivePooling, data: Tensors) -> Call:
        return _global_pool("AVE", case, data)

    def pad(self, case: PadCase, data: Tensors) -> Call:
        require(case.only_crops, "it has no layer that pads")
        reason = "padcheck doesn't run its Crop, which takes the size from a second blob"
        raise Unsupported(reason, obstacle="unchecked")

    def join(self, program: Program, calls: Mapping[Step, Call], data: Tensors) -> Call:
        layers = [
            (cast(_Layer, call).definition, array_names(step, calls).values())
            for step, call in calls.items()
        ]
        crops = any('"Crop"' in definition for definition, _ in layers)
        require_covered(not crops, "padcheck runs its Crop only alone")
        return joined(program, calls, _net(layers), data)

    def differentiate(self, case: Case, code: str, variable: str) -> str:
        gradient = 'net.blobs["x"].diff' if variable == "x" else 'net.params["op"][0].diff'
        # Without the reshape, pycaffe would broadcast dy over an output of another size.
        return f"{code}\nnet.backward(y=dy.reshape(y.shape))\ny = {gradient}"
