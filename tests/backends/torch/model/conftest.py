import json

import pytest
from helpers import needs

from padcheck.backends.model_files import load_model
from padcheck.backends.torch.model.live import LiveModel


@pytest.fixture(scope="module")
def torch():
    needs("torch")
    import torch

    return torch


@pytest.fixture(scope="module")
def models(torch):
    import torch_models

    return torch_models


@pytest.fixture
def live(torch):
    """live(module) is traced in this process, which saves a worker's start for each model."""
    from padcheck.backends.torch.model.answering import answer

    return lambda module: LiveModel(lambda request: json.loads(json.dumps(answer(module, request))))


@pytest.fixture
def exported(torch, tmp_path):
    def export(module, shape, dynamic=(), core=False):
        axes = dict.fromkeys(dynamic, torch.export.Dim.AUTO)
        program = torch.export.export(module.eval(), (torch.zeros(shape),), dynamic_shapes=(axes,))
        torch.export.save(program.run_decompositions() if core else program, tmp_path / "model.pt2")
        return load_model(tmp_path / "model.pt2")

    return export
