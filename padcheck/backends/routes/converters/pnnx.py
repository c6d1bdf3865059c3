"""pnnx, from a torch module, run on ncnn."""

from __future__ import annotations

from padcheck.backends.call import arguments
from padcheck.backends.routes.converter import Converter, Signatures

# pnnx.export runs a program, and doesn't look at how it ended. The sample is written last.
_EXPORTING = """\
with contextlib.suppress(FileNotFoundError):
    # By default, it rounds the weights to 16 bits.
    pnnx.export(ARGUMENTS)
if not Path("model_ncnn.py").exists():
    raise RuntimeError("pnnx ended without writing an ncnn model")
model = {
    "param": Path("model.ncnn.param").read_text(),
    "weights": Path("model.ncnn.bin").read_bytes(),
    "sample": Path("model_ncnn.py").read_text(),
}"""

# ncnn reports failure only by a status, and then hands back an empty or unwritten result.
_RUNNER = """\
# Only the sample code that pnnx wrote says which axis, if any, this model takes as the batch.
feeding = re.search(r'ex.input\\("in0", (.*)\\)', model["sample"])
reading = re.search(r"out.append\\((.*)\\)", model["sample"])[1]
in0 = torch.from_numpy(inputs["x"])
with ncnn.Net() as net, tempfile.NamedTemporaryFile(buffering=0) as weights:
    weights.write(model["weights"])
    # Some processors default to 16 bits.
    net.opt.use_fp16_packed = net.opt.use_fp16_storage = net.opt.use_fp16_arithmetic = False
    net.opt.use_bf16_storage = False
    if net.load_param_mem(model["param"]) or net.load_model(weights.name):
        layers = [line.split()[0] for line in model["param"].splitlines()[3:]]
        raise RuntimeError(f"ncnn can't load what pnnx wrote: {', '.join(dict.fromkeys(layers))}")
    with net.create_extractor() as ex:
        # Where pnnx finds that the layer does nothing, the sample has no input line.
        fed = eval(feeding[1]) if feeding else ncnn.Mat(in0.numpy()).clone()
        ex.input(net.input_names()[0], fed)
        status, out0 = ex.extract("out0")
        if status:
            raise RuntimeError(f"ncnn's extract returned {status}")
        outputs = [eval(reading).numpy().copy()]"""

# After its type, a layer's line has its name, its blobs, and then its settings, by number.
_EMITTED = """"\\n".join(
    f"{kind}({', '.join(word for word in words if '=' in word)})"
    for kind, *words in map(str.split, model["param"].splitlines()[2:])
    if kind != "Input"
)"""


class Pnnx(Converter):
    title = "pnnx"
    takes = "torch"
    modules = distributions = ("pnnx", "ncnn")
    imports = "import re\nfrom pathlib import Path\nimport ncnn\nimport pnnx"
    version = "pnnx.__version__"
    writes_files = True
    forks_safely = True
    runner = _RUNNER
    runtime_title = "ncnn"
    runtime_package = "ncnn"
    emitted = _EMITTED

    def convert(self, signatures: Signatures) -> str:
        """An axis is dynamic where a second example differs from the first."""
        [signature] = signatures
        second = f"(torch.zeros{signature.run_shape},)" if signature.dynamic else None
        call = arguments("layer", '"model.pt"', "example", inputs2=second, fp16=False)
        return _EXPORTING.replace("ARGUMENTS", call)


CONVERTER = Pnnx()
