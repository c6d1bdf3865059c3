from helpers import SHIPPED

from padcheck.formats.cases.load import load_cases
from padcheck.formats.cases.write import case_yaml


def load(tmp_path, content):
    path = tmp_path / "c.yaml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_cases([path])


def test_every_shipped_case_survives_being_written_out(tmp_path):
    for made in SHIPPED.values():
        assert load(tmp_path, case_yaml(made))[0].file_keys() == made.file_keys()
