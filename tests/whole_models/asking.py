"""What padcheck says of a port or a file, and what running it shows, in the same terms."""

from collections import Counter
from dataclasses import dataclass

from helpers import padcheck, read_json
from whole_models.running import ROUNDING, gap, outputs

RUNTIMES = {".onnx": "onnxruntime", ".tflite": "litert"}


@dataclass
class Answer:
    status: int
    text: str
    json: dict


def ask(folder, *arguments):
    report = folder / "answer.json"
    report.unlink(missing_ok=True)
    done = padcheck(*arguments, "--json", report)
    assert report.exists(), done.stderr
    return Answer(done.returncode, done.stdout + done.stderr, read_json(report))


def layer_named(name, layers):
    """Converters wrap a layer's name in their own words. Empty if it is no longer there."""
    return max((layer for layer in layers if layer in (name or "")), key=len, default="")


def diff_of(zoo, port):
    original, ported = zoo.original(port), zoo.port(port)
    files = original.file(port.forms[0]), ported.file(port.forms[1])
    shape = "x".join(map(str, original.architecture.shape))
    sizes = ["--sizes", f"{port.sizes[0]}..{port.sizes[-1]}"] if port.sizes else []
    return ask(zoo.folder, "diff", *files, "--shape", shape, *sizes, "--require-all")


def causes_by_layer(answer, layers):
    """Where diff pairs two layers that don't belong together, the key has both of their names."""
    found = {}
    for difference in answer.json["differences"]:
        names = {layer_named(difference[side], layers) for side in "ab"} - {""}
        found.setdefault(" and ".join(sorted(names)), []).extend(difference["causes"])
    return {name: " + ".join(causes) for name, causes in found.items()}


def outputs_differ(zoo, port, size=None):
    """For floating types, since quantising alone changes the outputs."""
    original = outputs(zoo.original(port), port.forms[0], size)
    return not gap(original, outputs(zoo.port(port), port.forms[1], size)) < ROUNDING


def sizes_of_runs(zoo, port):
    differ = [size for size in port.sizes if outputs_differ(zoo, port, size)]
    return {"differ": differ, "agree": [size for size in port.sizes if size not in differ]}


def audit_of(forms, form):
    path, shape = forms.file(form), "x".join(map(str, forms.input(form).shape))
    return ask(forms.folder, "audit", path, "-b", RUNTIMES[path.suffix], "--shape", shape, "--require-all")  # fmt: skip


def verdicts_of_audit(answer, layers):
    """How many of each layer's nodes are right, and how many are wrong."""
    right_by_node = {}
    for case in answer.json["cases"]:
        (result,) = case["results"]
        for node in case["nodes"]:
            right_by_node[node] = right_by_node.get(node, True) and result["verdict"] == "ok"
    return _counted(right_by_node, layers)


def causes_of_audit(answer, layers):
    return {
        layer_named(node, layers): result["cause"]
        for case in answer.json["cases"]
        for result in case["results"]
        for node in case["nodes"]
        if "cause" in result
    }


def verdicts_of_a_run(forms, form):
    """The same, from a run of the whole file on its own weights."""
    path = forms.file(form)
    if path.suffix == ".onnx":
        from whole_models.onnx_layers import right_layers
    else:
        from whole_models.litert_layers import right_layers
    return _counted(right_layers(path, forms.input(form)), forms.layers)


def _counted(right_by_node, layers):
    return Counter(
        (layer_named(node, layers), "right" if right else "wrong")
        for node, right in right_by_node.items()
    )
