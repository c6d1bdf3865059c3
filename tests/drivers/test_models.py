"""Opening what the user names as a model."""

import pytest
from helpers import ROOT, needs, write

from padcheck.core.errors import BadInput
from padcheck.drivers.models import NotAModel, model_file, model_name, opened_model

TORCH_MODELS = ROOT / "tests/torch_models.py"


@pytest.mark.parametrize(
    ("name", "kind", "message"),
    [
        (":doubled", NotAModel, r"needs arguments \(x\)"),
        (":number", BadInput, "is a value of type int"),
        (":broken", BadInput, r"failed: ZeroDivisionError.*\nTraceback.*\n.*line 3, in broken"),
        ("", BadInput, "write a model in a Python file as FILE.py:NAME"),
    ],
)
def test_what_is_no_model_is_refused(tmp_path, name, kind, message):
    file = write(tmp_path / "net.py", "number = 3\ndef doubled(x): return 2 * x\ndef broken(): 1 / 0\n")  # fmt: skip
    with pytest.raises(BadInput, match=message) as raised, opened_model(f"{file}{name}"):
        pass
    assert type(raised.value) is kind
    assert (model_file(f"{file}{name}"), model_name(file)) == (file, str(file))


@pytest.mark.heavy
def test_a_class_in_a_file_is_built_and_run_in_a_worker():
    needs("torch")
    with opened_model(f"{TORCH_MODELS}:Same") as model:
        with pytest.raises(BadInput, match=r"to have 3 channels(.|\n)*torch_models.py"):
            model.layers({"image": (1, 8, 8, 3)})
        assert model.layers({"image": (1, 3, 8, 8)}).read[1].node == "stem"
