import os
import platform
import sys

import pytest
from helpers import padcheck

from padcheck.backends.registry import backend_from


@pytest.mark.skipif(
    bool(backend_from("caffe").unavailable()), reason="Caffe isn't built for this machine"
)
def test_an_unfinished_install_does_not_count(tmp_path, monkeypatch):
    monkeypatch.setenv("PADCHECK_CACHE", str(tmp_path))
    caffe = backend_from("caffe")
    os.makedirs(os.path.dirname(caffe.interpreter()))
    os.symlink(sys.executable, caffe.interpreter())
    assert caffe.missing() == "padcheck setup caffe"

    bare = {"PATH": str(tmp_path), "MAMBA_EXE": "", "CONDA_EXE": ""}
    done = padcheck("setup", "caffe", env=bare)
    assert done.returncode == 2
    assert "micromamba, mamba or conda" in done.stderr


def test_another_processor_is_told_why(monkeypatch):
    monkeypatch.setattr(platform, "machine", lambda: "aarch64")
    assert "aarch64" in backend_from("caffe").unavailable()
    assert backend_from(f"caffe@{sys.executable}").unavailable() is None
