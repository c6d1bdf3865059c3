import pytest

from padcheck.formats.cases.load import load_cases


@pytest.fixture
def loaded(tmp_path):
    """The first case of a file, or of the keys on one line."""

    def load(keys):
        path = tmp_path / "c.yaml"
        path.write_text(keys if "\n" in keys else f"{{{keys}}}")
        return load_cases([path])[0]

    return load
