import os
import subprocess
from zipfile import ZipFile

import pytest

from padcheck.backends.python.releases import interpreters_with, listed_releases


def write_wheel(folder, name, version):
    info = f"{name}-{version}.dist-info"
    with ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"{name}.py", f"print('{version}')")
        wheel.writestr(
            f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}"
        )
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
        wheel.writestr(f"{info}/RECORD", "")


@pytest.mark.heavy
def test_a_release_is_installed_from_the_index_that_listed_it(tmp_path, monkeypatch):
    for name, version in [("private", "1.0"), ("private", "2.0"), ("numpy", "2.0")]:
        write_wheel(tmp_path, name, version)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    monkeypatch.setenv("PADCHECK_CACHE", str(tmp_path / "cache"))
    assert listed_releases("private") == ["2.0", "1.0"]
    python = next(interpreters_with(["private==1.0"]))
    assert subprocess.check_output([python, "-c", "import private"], text=True) == "1.0\n"
