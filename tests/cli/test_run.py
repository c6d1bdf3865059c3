import pytest
from helpers import kernel, padcheck, write

POOL = "op: max_pool\nshape: [4]\ninput: ramp\nfilter: 2\nstride: 2\n"


@pytest.mark.parametrize(
    ("text", "flags", "status"),
    [
        (POOL + "expect: {values: [2, 4]}", [], 0),
        (POOL + "expect: {values: [1, 3]}", [], 1),
        (POOL + "expect: {values: [1, 3]}", ["--exit-zero"], 0),
        (POOL + "observed: {old: {values: [1, 3]}}", [], 0),
        (POOL + "name: refuse", [], 1),
        (POOL + "name: decline\nexpect: {values: [1, 3]}", ["--exit-zero"], 2),
        (POOL, ["-k", "nothing"], 2),
        (POOL, ["--timeout", "nan"], 2),
        (POOL, ["--json", "c.yaml/report.json"], 2),
    ],
)
def test_exit_status(tmp_path, text, flags, status):
    write(tmp_path / "c.yaml", text)
    done = padcheck("run", "c.yaml", "-b", kernel("by_name"), *flags, cwd=tmp_path)
    assert done.returncode == status
    assert [path.name for path in tmp_path.iterdir()] == ["c.yaml"]
