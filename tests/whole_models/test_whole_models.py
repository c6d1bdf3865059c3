"""diff and audit on public architectures, held against runs of the files themselves.

This is one file so that one process imports the frameworks, and converts each model once.
"""

import pytest
from helpers import needs
from whole_models import asking
from whole_models.conversions import CONVERSIONS, MISRUN
from whole_models.forms import QUANTISED
from whole_models.mistakes import HARMLESS, MISTAKES
from whole_models.ported import Zoo

pytestmark = pytest.mark.heavy


def for_each(ports):
    quick = [port for port in ports if not port.slow]
    return pytest.mark.parametrize("port", quick, ids=lambda port: port.name)


@pytest.fixture(scope="module")
def zoo(tmp_path_factory):
    needs("torch-onnx", "onnxsim", "keras-tensorflow", "tf2onnx", "tf-litert")
    import torch

    # On models this small, further threads only spin.
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield Zoo(tmp_path_factory.mktemp("zoo"))
    torch.set_num_threads(threads)


@for_each([*CONVERSIONS, *HARMLESS])
def test_diff_pairs_every_layer_of_a_faithful_port_and_is_silent(zoo, port):
    assert port.forms[1] in QUANTISED or not asking.outputs_differ(zoo, port)
    answer = asking.diff_of(zoo, port)
    assert (answer.status, answer.json["differences"], answer.json["unpaired"]) == (0, [], []), answer.text  # fmt: skip
    assert answer.json["compared"] == len(zoo.original(port).layers)


@for_each(MISTAKES)
def test_diff_names_each_mistake_and_nothing_else(zoo, port):
    answer = asking.diff_of(zoo, port)
    assert asking.causes_by_layer(answer, zoo.original(port).layers) == port.wrong, answer.text
    assert (answer.status, answer.json["unpaired"]) == (1, []), answer.text
    if port.sizes:
        assert answer.json["sizes"] == asking.sizes_of_runs(zoo, port)
    else:
        assert asking.outputs_differ(zoo, port)


@for_each([*CONVERSIONS, *MISRUN])
def test_each_verdict_of_an_audit_is_that_of_a_run_of_the_file(zoo, port):
    forms, form = zoo.port(port), port.forms[1]
    answer = asking.audit_of(forms, form)
    really = asking.verdicts_of_a_run(forms, form)
    assert {layer for layer, verdict in really if verdict == "wrong"} == set(port.wrong)
    assert asking.verdicts_of_audit(answer, forms.layers) == really, answer.text
    assert asking.causes_of_audit(answer, forms.layers) == port.wrong, answer.text
    assert answer.status == (1 if port.wrong else 0), answer.text
