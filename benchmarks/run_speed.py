"""How fast `padcheck run` and the reference are."""

from __future__ import annotations

import pickle
import sys
import tempfile
from pathlib import Path

from timing import PADCHECK, ROOT, command, compare

from padcheck.backends.registry import backend_from
from padcheck.engine.workers.session import Session
from padcheck.formats.cases.load import load_cases
from padcheck.ops.registry import build_case

PYTHON_BACKENDS = ["torch", "tensorflow", "jax", "onnxruntime"]


def start_up() -> None:
    imports = command(sys.executable, "-c", "import numpy, click, rich")
    compare("--help / importing numpy, click, rich", command(PADCHECK, "--help"), imports, 2, 10)


def shipped_cases(scratch: Path) -> None:
    trials = [(case, case.tensors()) for case in load_cases([ROOT / "cases"])]
    spelled = []
    for backend in map(backend_from, PYTHON_BACKENDS):
        with Session(backend) as session:
            calls = [backend.fuse([call]) for call in session.spell(trials)[1].values()]
        copies = [(c.code, {name: a.copy() for name, a in c.arrays.items()}) for c in calls]
        spelled.append((backend.launch(False).setup, copies))
    (scratch / "calls").write_bytes(pickle.dumps(spelled))
    ours = command(PADCHECK, "run", ROOT / "cases", *[f"-b{name}" for name in PYTHON_BACKENDS])
    direct = command(sys.executable, ROOT / "benchmarks/direct_calls.py", scratch / "calls")
    compare("shipped cases / the same calls in one process", ours, direct, 1.5, 3)


def diagnosis() -> None:
    run = f"from padcheck.cli.main import cli; cli(['run', {str(ROOT / 'cases')!r}])"
    # Deleting it first fails loudly if the function is ever renamed.
    judge_only = "from padcheck.engine import judge\ndel judge._explained\n"
    judge_only += "judge._explained = lambda trial, session: None\n"
    whole, without = (command(sys.executable, "-c", start + run) for start in ("", judge_only))
    compare("shipped cases / the same without diagnosis", whole, without, 1.5, 5)


def reference_conv() -> None:
    import torch

    case = build_case({"op": "conv", "shape": [1, 64, 56, 56], "layout": "NCHW", "filter": 3})
    data = case.tensors()
    x, w = torch.tensor(data.x).double(), torch.tensor(data.w).double()
    what = "reference conv / torch in float64"
    compare(what, lambda: case.answer(data), lambda: torch.conv2d(x, w), 5, 30)


def scaling(scratch: Path) -> None:
    runs = []
    for count in (10_000, 1_000):
        lines = [
            f"- {{op: conv, shape: [{4 + n % 97}], filter: {1 + n % 4}, stride: {1 + n % 3}}}"
            for n in range(count)
        ]
        path = scratch / f"{count}.yaml"
        path.write_text("\n".join(["cases:", *lines]))
        runs.append(command(PADCHECK, "run", path, "-b", "onnxruntime"))
    compare("10,000 cases / 1,000 cases", runs[0], runs[1], 12, 2)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        start_up()
        shipped_cases(Path(folder))
        diagnosis()
        scaling(Path(folder))
        reference_conv()
