"""Makes the two files of a port."""

from whole_models.architectures import ARCHITECTURES
from whole_models.forms import Forms


class Zoo:
    """Keeps the models, so that each is converted once."""

    def __init__(self, folder):
        self.folder, self.made = folder, {}

    def original(self, port):
        if port.both:
            return self._forms(f"{port.name}-original", port, port.both)
        return self._forms(f"{port.architecture}-{port.size or 'own'}-size", port, {})

    def port(self, port):
        if not (port.changes or port.attributes):
            return self.original(port)
        forms = self._forms(port.name, port, port.both | port.changes)
        if port.attributes:
            set_attributes(forms.file(port.forms[1]), port.attributes)
        return forms

    def _forms(self, folder, port, changes):
        if folder not in self.made:
            architecture = ARCHITECTURES[port.architecture].at_size(port.size)
            self.made[folder] = Forms(architecture, self.folder / folder, changes)
        return self.made[folder]


def set_attributes(path, attributes):
    import onnx

    model = onnx.load(path)
    for layer, values in attributes.items():
        names = [f"/{layer}/{op}" for op in ("Conv", "MaxPool", "Resize")]
        (node,) = [each for each in model.graph.node if each.name in names]
        kept = [each for each in node.attribute if each.name not in values]
        given = [onnx.helper.make_attribute(*each) for each in values.items() if each[1] is not None]  # fmt: skip
        node.ClearField("attribute")
        node.attribute.extend(kept + given)
    onnx.save(model, path)
