"""Files that aren't what torch.export.save writes. None of these needs torch."""

import json
import zipfile

import pytest

from padcheck.backends.model_files import load_model
from padcheck.backends.torch.model import archive
from padcheck.core.errors import BadInput


def saved(tmp_path, members):
    with zipfile.ZipFile(tmp_path / "net.pt2", "w", zipfile.ZIP_DEFLATED) as file:
        for name, text in members.items():
            file.writestr(name, text)
    return tmp_path / "net.pt2"


def program(**arguments):
    """One max pool of a fixed input."""
    x, y = ({"as_tensor": {"name": name}} for name in "xy")
    given = [{"name": name, "arg": value} for name, value in {"self": x, **arguments}.items()]
    node = {"target": "torch.ops.aten.max_pool1d.default", "inputs": given, "outputs": [y]}
    tensors = {
        name: {"dtype": 7, "sizes": [{"as_int": length} for length in (1, 1, cells)]}
        for name, cells in (("x", 4), ("y", 2))
    }
    graph = {"inputs": [x], "outputs": [y], "nodes": [node], "tensor_values": tensors}
    module = {"graph": graph, "signature": {"input_specs": [{"user_input": {"arg": x}}]}}
    return json.dumps({"graph_module": module, "range_constraints": {}})


@pytest.mark.parametrize("member", ["net/models/model.json", "serialized_exported_program.json"])
def test_only_the_graph_is_needed(tmp_path, member):
    members = {
        member: program(kernel_size={"as_ints": [2]}),
        "net/data/sample_inputs/model.pt": "?",
    }
    (layer,) = load_model(saved(tmp_path, members)).layers({"x": (1, 1, 4)}).read
    assert layer.call(layer.keys).text == "F.max_pool1d(x, kernel_size=2)"


@pytest.mark.parametrize("kernel", [{"as_string": "2); print(1"}, {"as_ints": [-1]}, {"as_none": True}, {"as_tensor": {"name": "nowhere"}}])  # fmt: skip
def test_a_node_with_senseless_arguments_is_listed(tmp_path, kernel):
    model = load_model(saved(tmp_path, {"net/models/model.json": program(kernel_size=kernel)}))
    layers = model.layers({"x": (1, 1, 4)})
    assert (layers.read, layers.stops, len(layers.unread)) == ([], [], 1)


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"net/data.pkl": "?"}, "a pickle, which padcheck never opens"),
        ({"net/data/aotinductor/model/a.so": "?"}, "only code that AOTInductor compiled"),
        ({"net/models/a.json": "{}", "net/models/b.json": "{}"}, "it holds 2 programs"),
        ({"net/models/model.json": "{"}, "isn't JSON"),
        ({"net/models/model.json": "[" * 900 + "]" * 900}, "isn't in a form that padcheck knows"),
        ({"net/models/model.json": " " * 3000}, "its graph is past the limit"),
    ],
)
def test_another_archive_is_refused_with_the_reason(tmp_path, monkeypatch, members, message):
    monkeypatch.setattr(archive, "GRAPH_BYTES", 2000)
    with pytest.raises(BadInput, match=message):
        load_model(saved(tmp_path, members))


@pytest.mark.parametrize(
    ("name", "message"),
    [("net.pt2", "isn't an archive"), ("net.pth", "never opens one.*FILE.py:NAME"), ("net.CKPT", "pickle")],
)  # fmt: skip
def test_a_pickle_is_never_opened(tmp_path, name, message):
    (tmp_path / name).write_bytes(b"\x80\x02}.")
    with pytest.raises(BadInput, match=message):
        load_model(tmp_path / name)


def test_a_file_that_is_cut_short_is_not_taken_for_the_archive_inside_it(tmp_path):
    inner = saved(tmp_path, {"archive/data.pkl": "?"}).read_bytes()
    with zipfile.ZipFile(path := tmp_path / "cut.pt2", "w") as file:
        file.writestr("net/models/model.json", program())
        file.writestr("net/data/sample_inputs/model.pt", inner)
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(BadInput, match="it is cut short"):
        load_model(path)
