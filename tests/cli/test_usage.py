"""Help, and the mistakes that a newcomer makes."""

import shlex

import click
import pytest
from helpers import padcheck, write

from padcheck.cli.main import cli
from padcheck.cli.usage import USAGES

TO_AUDIT = "use: padcheck audit 'my model.tflite'"


@pytest.fixture
def folder(tmp_path):
    for name in ("my model.tflite", "model.onnx", "weights.pt"):
        (tmp_path / name).write_bytes(b"\x1c\x00\xff\xfe")
    write(tmp_path / "cases/a.yaml", "{op: max_pool, shape: [4], filter: 2}")
    write(tmp_path / "k.py", "def f(x): return x")
    return tmp_path


@pytest.mark.parametrize(
    ("typed", "says"),
    [
        ("port 'my model.tflite'", TO_AUDIT),
        ("port 'my model.tflite' --to mine=k.py:f", TO_AUDIT),
        ("run 'my model.tflite' -b mine=k.py:f", TO_AUDIT),
        ("explain 'my model.tflite' -b mine=k.py:f", TO_AUDIT),
        ("repro 'my model.tflite'", TO_AUDIT),
        ("bisect 'my model.tflite' -b mine=k.py:f", TO_AUDIT),
        ("sweep 'my model.tflite'", TO_AUDIT),
        ("sweep --space 'my model.tflite' -b mine=k.py:f", TO_AUDIT),
        ("identify 'my model.tflite' --shape 1x1x4", TO_AUDIT),
        ("'my model.tflite'", TO_AUDIT),
        ("run model.onnx -b mine=k.py:f", "use: padcheck audit model.onnx"),
        ("run absent.onnx -b mine=k.py:f", "no such file; and a model goes to padcheck audit"),
        ("run weights.pt -b mine=k.py:f", "padcheck audit --help"),
        ("audit model.onnx 'my model.tflite'", "padcheck diff model.onnx 'my model.tflite'"),
        ("port model.onnx 'my model.tflite'", "padcheck diff model.onnx 'my model.tflite'"),
        ("diff model.onnx", "For example: padcheck diff model.onnx model.tflite"),
        ("cases", "use: padcheck run cases"),
        ("sweep cases", "use: padcheck run cases"),
        ("audit cases/a.yaml -b mine=k.py:f", "use: padcheck run cases/a.yaml"),
        ("run cases torch -b mine=k.py:f", "torch: is a backend; write -b torch"),
        ("sweep onnxruntime", "write -b onnxruntime"),
        ("audit model.onnx openvino", "write -b openvino"),
        ("sweep k.py:f", "write -b mine=k.py:f"),
        ("run k.py -b mine=k.py:f", "-b LABEL=FILE.py:FUNCTION"),
        ("run 'MaxPool2d(3)' -b mine=k.py:f", "write --call 'MaxPool2d(3)'"),
        ("port cases -b torch", "--to onnxruntime"),
        ("rnu cases", "No such command 'rnu'"),
    ],
)
def test_a_mistake_gets_its_remedy(folder, typed, says):
    done = padcheck(*shlex.split(typed), cwd=folder)
    assert (done.returncode, done.stdout) == (2, "")
    assert says in done.stderr
    assert "UTF-8" not in done.stderr


def test_padcheck_alone_lists_the_commands_on_lines_of_their_own():
    done = padcheck()
    lines = (done.stdout + done.stderr).splitlines()
    assert all(f"  {name:<10}{usage.summary}" in lines for name, usage in USAGES.items())


@pytest.mark.parametrize("name", USAGES)
def test_help_describes_every_option_and_its_example_parses(name):
    command = cli.commands[name]
    assert all(each.help for each in command.params if isinstance(each, click.Option))
    command.make_context(name, shlex.split(USAGES[name].example))
    assert USAGES[name].example in padcheck(name, "--help").stdout
