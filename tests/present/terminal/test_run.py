import pytest
from helpers import CASES, kernel, needs, padcheck, write

POOL = "op: max_pool\nshape: [4]\ninput: ramp\nfilter: 2\nstride: 2\n"


def test_users_text_stays_text_in_the_table(tmp_path):
    text = POOL + 'name: "[red]a[/b] :smile: \\e[2J"\nobserved: {"[/x]": {values: [1, 3]}}'
    write(tmp_path / "a.yaml", text)
    write(tmp_path / "refuse.yaml", POOL)
    shown = padcheck("run", tmp_path, "-b", kernel("by_name", "[/k]")).stdout
    for piece in (r"[red]a[/b] :smile: \x1b[2J", "[/x]", "[/k]", "[bold]no[/bold]"):
        assert piece in shown
    assert "\x1b" not in shown


@pytest.mark.heavy
def test_the_founding_reports_are_readable_at_80_columns():
    needs("tfjs-cpu", "onnxruntime")
    done = padcheck("run", CASES, "-b", "tfjs-cpu", "-b", "onnxruntime")
    lines = done.stdout.splitlines()
    assert (done.returncode, done.stderr) == (1, "")
    assert max(map(len, lines)) <= 80
    rows = [" ".join(line.split()) for line in lines]
    assert "tfjs-cpu value [1, 3] [2, 4] W=0" in rows
    assert "onnxruntime shape 1×1×14×14 1×1×15×15 H: 15 for 14" in rows
    assert any(row.endswith("1, -1000] W=27") for row in rows)
