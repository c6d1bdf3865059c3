import pytest
from helpers import CASES, case, kernel, needs, padcheck, write
from rich.cells import cell_len
from rich.console import Console

from padcheck.core.results import CaseResult, Comparison, Result
from padcheck.core.run import BackendInfo, Run
from padcheck.present.terminal.backends import print_backends
from padcheck.present.terminal.writer import Writer

POOL = "op: max_pool\nshape: [4]\ninput: ramp\nfilter: 2\nstride: 2\n"


def test_users_text_stays_text_in_the_table(tmp_path):
    text = POOL + 'name: "[red]a[/b] :smile: \\e[2J"\nobserved: {"[/x]": {values: [1, 3]}}'
    write(tmp_path / "a.yaml", text)
    write(tmp_path / "refuse.yaml", POOL)
    shown = padcheck("run", tmp_path, "-b", kernel("by_name", "[/k]")).stdout
    for piece in (r"[red]a[/b] :smile: \x1b[2J", "[/x]", "[/k]", "[bold]no[/bold]"):
        assert piece in shown
    assert "\x1b" not in shown


def test_characters_that_take_two_columns_are_counted_so():
    name, console = "卷积" * 12, Console(width=80)
    with console.capture() as captured:
        Writer(console).paragraph(f"{name}: every window starts one cell late on each axis.", 6)
        Writer(console).command(["padcheck", "explain", "cases.yaml", "-k", name, "-b", "mine"])
    printed = captured.get()
    assert max(map(cell_len, printed.splitlines())) <= 80
    assert printed.count(name) == 2


@pytest.mark.heavy
def test_the_founding_reports_are_readable_at_80_columns():
    needs("tfjs-cpu", "onnxruntime")
    done = padcheck("run", CASES / "founding", "-b", "tfjs-cpu", "-b", "onnxruntime", "-v")
    lines = done.stdout.splitlines()
    assert (done.returncode, done.stderr) == (1, "")
    assert max(map(len, lines)) <= 80
    rows = [" ".join(line.split()) for line in lines]
    assert "tfjs-cpu value [1, 3] [2, 4] W=0" in rows
    assert "onnxruntime shape 1×1×14×14 1×1×15×15 H: 15 for 14" in rows
    assert any(row.endswith("1, -1000] W=27") for row in rows)


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("torch-onnx+onnxsim+openvino", ["torch-onnx+onnxsim+openvino"]),
        ("torchscript-onnx+onnxsim+onnx-reference", ["torchscript-onnx+onnxsim+", "onnx-reference"]),
    ],
)  # fmt: skip
def test_a_routes_name_is_broken_only_between_its_parts(name, lines):
    backend = BackendInfo(name, "0.5.1", {"torch": "2.10.0+cpu", "openvino": "2026.1.0-21367"})  # fmt: skip
    ran = CaseResult(case("max_pool", [4], filter=2, stride=2), None, [Result(name, Comparison("ok"))])  # fmt: skip
    console = Console(width=80, record=True)
    print_backends(Run([ran], [backend]), Writer(console))
    words = console.export_text().split()
    assert [word for word in words if word in lines] == lines
    assert "2026.1.0-21367" in words
