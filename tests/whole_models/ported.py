"""Makes the two files of a port, and asks `padcheck diff` about them as a user does."""

from dataclasses import dataclass

from helpers import padcheck, read_json
from whole_models.architectures import ARCHITECTURES
from whole_models.forms import Forms


class Zoo:
    """Keeps the models, so that each original is converted once."""

    def __init__(self, folder, full=False):
        self.folder, self.full, self.made = folder, full, {}

    def model(self, name, size=None):
        return self._forms(f"{name}-{size}" if size else name, name, size)

    def original(self, port):
        if not port.both:
            return self.model(port.architecture, port.size)
        return self._forms(f"{port.name}-original", port.architecture, port.size, port.both)

    def port(self, port):
        if not (port.changes or port.attributes):
            return self.original(port)
        forms = self._forms(port.name, port.architecture, port.size, port.both | port.changes)
        if port.attributes:
            set_attributes(forms.file(port.forms[1]), port.attributes)
        return forms

    def _forms(self, folder, name, size, changes=None):
        if folder not in self.made:
            architecture = ARCHITECTURES[name].at_size(size)
            self.made[folder] = Forms(architecture, self.folder / folder, changes, self.full)
        return self.made[folder]


def set_attributes(path, attributes):
    import onnx

    model = onnx.load(path)
    for layer, values in attributes.items():
        (node,) = [each for each in model.graph.node if each.name == f"/{layer}/{each.op_type}" and each.op_type in ("Conv", "MaxPool", "Resize")]  # fmt: skip
        kept = [each for each in node.attribute if each.name not in values]
        given = [onnx.helper.make_attribute(*each) for each in values.items() if each[1] is not None]  # fmt: skip
        node.ClearField("attribute")
        node.attribute.extend(kept + given)
    onnx.save(model, path)


@dataclass
class Answer:
    status: int
    text: str
    json: dict


def ask(folder, *arguments):
    report = folder / "answer.json"
    report.unlink(missing_ok=True)
    done = padcheck(*arguments, "--json", report)
    return Answer(done.returncode, done.stdout + done.stderr, read_json(report) if report.exists() else {})  # fmt: skip


def layer_named(name, layers):
    """Converters wrap a layer's name in their own words. None if it is no longer there."""
    return max((layer for layer in layers if layer in (name or "")), key=len, default=None)
