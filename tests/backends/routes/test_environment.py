import pytest

from padcheck.backends.releases import CannotInstall
from padcheck.backends.routes.environment import Environment, this_platform

PINS = ("six==1.17.0",)


@pytest.fixture(autouse=True)
def bare_machine(tmp_path, monkeypatch):
    monkeypatch.setenv("PADCHECK_CACHE", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path))
    for name in ("MAMBA_EXE", "CONDA_EXE"):
        monkeypatch.delenv(name, raising=False)


def here(**settings):
    return Environment("tool", PINS, platforms=(this_platform(),), **settings)


def test_other_pins_get_another_folder():
    assert here().folder != here(without_dependencies=("idna==3.22",)).folder


def test_another_platform_is_named():
    elsewhere = Environment("tool", PINS, platforms=("s390x Linux",))
    assert here().unavailable() is None
    with pytest.raises(CannotInstall, match=f"s390x Linux, and this is {this_platform()}"):
        elsewhere.install()


def test_a_python_on_the_path_that_does_not_run_counts_as_absent(tmp_path):
    shim = tmp_path / "python3.99"
    shim.write_text("#!/bin/sh\nexit 127\n")
    shim.chmod(0o755)
    environment = here(python="3.99")
    with pytest.raises(CannotInstall, match=r"it needs python3\.99, micromamba"):
        environment.install()
    assert not environment.is_installed


def test_condas_packages_need_a_conda_tool():
    with pytest.raises(CannotInstall, match="it needs micromamba, mamba or conda"):
        here(from_conda=("six=1.17.0=*",)).install()
