from pathlib import Path

import pytest
from helpers import kernel, padcheck, write

from padcheck.core.errors import BadInput
from padcheck.formats.baseline import baseline_text, read_baseline

FORMATS = Path(__file__).parent
CASES = """
    defaults: {op: max_pool, shape: [8], filter: 1, pad: same}
    cases:
      - {name: shifted, stride: 4}
      - {name: fine, stride: 1}
"""


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: "",
        lambda text: text[: text.index("  fingerprint")],
        lambda text: text.replace("format: 1", "format: 2"),
        lambda text: text.replace("verdict: value", "verdict: ok"),
        lambda text: text.replace(" ~", " ~x"),
        lambda text: text + "<<<<<<< HEAD\n",
        lambda text: text + text[text.index("- case") :],
        lambda text: CASES,
    ],
)
def test_a_damaged_baseline_is_refused(tmp_path, damage):
    text = damage((FORMATS / "baseline-1.yaml").read_text())
    with pytest.raises(BadInput, match=r"b\.yaml:\d+: "):
        read_baseline(write(tmp_path / "b.yaml", text))


def test_files_in_format_1_still_open(tmp_path):
    path = FORMATS / "baseline-1.yaml"
    assert baseline_text(read_baseline(path)) == path.read_text()
    flags = ["-b", kernel("same_unclamped"), "--baseline", path, "--strict"]
    assert padcheck("run", write(tmp_path / "c.yaml", CASES), *flags).returncode == 0
    merged = padcheck("merge", FORMATS / "shard-1.json", "--baseline", path, "--strict")
    assert (merged.returncode, "1 finding (0 new, 1 known)" in merged.stdout) == (0, True)
