"""The command that a report ends with works when it is pasted."""

import os
import subprocess
import sys

import pytest
from helpers import KERNELS, PADCHECK, ROOT, kernel, needs, padcheck, write
from reading import MANY_CASES, next_command, paste_next, words

# explain imports onnx, to write the call for it.
pytestmark = [pytest.mark.heavy, pytest.mark.usefixtures("kept_workers")]

LATE = kernel("same_unclamped")
SHIFT = "every window starts one cell late"
SPACE = "{op: max_pool, rank: 1, size: 2..4, filter: 1, stride: 2, dilation: 1, pad: same}"


@pytest.mark.parametrize("name", ["my cases.yaml", 'it\'s "$HOME" `x`;.yaml', "-b.yaml", "é" * 90 + ".yaml"])  # fmt: skip
def test_a_run_leads_to_its_first_fault(tmp_path, name):
    write(
        tmp_path / "first.yaml",
        "{name: shifted-too, op: max_pool, shape: [2], filter: 1, stride: 1}",
    )
    write(tmp_path / name, MANY_CASES)
    done = padcheck("run", "-b", LATE, "--", "first.yaml", name, cwd=tmp_path)
    explained = paste_next(done, tmp_path)
    assert next_command(done.stdout)[2:] == ["-k", "shifted", "-b", LATE]
    assert (explained.returncode, explained.stderr) == (0, "")
    assert SHIFT in words(explained.stdout)
    assert "shifted-" not in explained.stdout


def test_a_shell_runs_it_where_padcheck_isnt_on_the_path(tmp_path):
    name = "a 'long' $name, with spaces/and a file that is far down the line.yaml"
    write(tmp_path / name, MANY_CASES.replace("name: shifted,", 'name: "it\'s $late",'))
    env = os.environ | {"PATH": "/usr/bin:/bin", "COLUMNS": "80"}
    options = {"cwd": tmp_path, "env": env, "capture_output": True, "text": True}
    done = subprocess.run([*PADCHECK, "run", name, "-b", LATE], **options)
    command = done.stdout.partition("worked out:\n")[2]
    assert command.split()[:3] == [sys.executable, "-m", "padcheck"]
    assert not any(line.endswith(("-b \\", "-k \\")) for line in command.splitlines())
    assert SHIFT in words(subprocess.run(["sh", "-c", command], **options).stdout)


def test_a_path_that_cant_be_printed_gets_no_command(tmp_path):
    write(tmp_path / "a\tb.yaml", MANY_CASES)
    done = padcheck("run", "a\tb.yaml", "-b", LATE, cwd=tmp_path)
    assert done.stdout.endswith("Add -v to see every mismatch.\n")


def test_a_pasted_call_leads_to_itself(tmp_path):
    calls = ["--call", "nn.MaxPool1d(1)", "--call", "nn.MaxPool1d(2, ceil_mode=True)"]
    done = padcheck("run", *calls, "--shape", "1x1x5", "-b", kernel("ceil_ignored"), cwd=tmp_path)
    assert next_command(done.stdout)[:5] == ["explain", *calls[2:], "--shape", "1x1x5"]
    assert "ceil-ignored" in paste_next(done, tmp_path).stdout


def test_it_keeps_the_type_and_the_settings(tmp_path):
    source = f"""
        import sys
        sys.path.append({str(KERNELS.parent)!r})
        from kernels import same_unclamped as f
        f.dtype = True
    """
    write(tmp_path / "k.py", source)
    write(tmp_path / "cases.yaml", MANY_CASES)
    flags = ["--dtype", "float16", "-b", "mine=k.py:f", "--timeout", "99"]
    done = padcheck("run", "cases.yaml", *flags, cwd=tmp_path)
    assert next_command(done.stdout) == ["explain", "cases.yaml", "-k", "shifted", *flags]
    explained = words(paste_next(done, tmp_path).stdout)
    assert explained.startswith("shifted-float16")
    assert SHIFT in explained


def test_a_run_with_no_fault_leads_to_what_it_left_out(tmp_path):
    write(tmp_path / "cases.yaml", MANY_CASES)
    done = padcheck("run", "-b", kernel("right"), "--", "cases.yaml", cwd=tmp_path)
    assert "old-release (recorded)" in paste_next(done, tmp_path).stdout


def test_a_sweep_leads_to_its_findings_and_then_to_the_first(tmp_path):
    write(tmp_path / "s.yaml", SPACE)
    done = padcheck("sweep", "--space", "s.yaml", "-b", LATE, "--jobs", 1, cwd=tmp_path)
    written = paste_next(done, tmp_path)
    assert len(list(tmp_path.glob("findings/*.yaml"))) == 1
    assert SHIFT in words(paste_next(written, tmp_path).stdout)


def test_a_merge_leads_to_its_findings(tmp_path):
    write(tmp_path / "s.yaml", SPACE)
    flags = ["--space", "s.yaml", "-b", LATE, "--jobs", 1, "--shard", "1/1", "--json", "1 of 1.json"]  # fmt: skip
    swept = padcheck("sweep", *flags, cwd=tmp_path)
    merged = padcheck("merge", "1 of 1.json", "--html", "all.html", cwd=tmp_path)
    assert merged.stdout.partition("The space")[0] == swept.stdout.partition("The space")[0]
    assert "expected  [48], and got [-84] at W=0" in merged.stdout
    assert paste_next(merged, tmp_path).returncode == 1
    assert len(list(tmp_path.glob("findings/*.yaml"))) == 1


def test_a_shard_without_values_gets_no_made_up_example(tmp_path):
    write(tmp_path / "s.yaml", SPACE)
    flags = ["--space", "s.yaml", "-b", LATE, "--jobs", 1, "--shard", "1/1", "--json", "1.json"]
    padcheck("sweep", *flags, cwd=tmp_path)
    write(tmp_path / "1.json", (tmp_path / "1.json").read_text().replace('"difference"', '"other"'))
    merged = padcheck("merge", "1.json", cwd=tmp_path).stdout
    assert (SHIFT in words(merged), "expected" in merged) == (True, False)


def test_a_diff_leads_to_other_sizes(tmp_path):
    needs("onnxruntime")
    models = [ROOT / "examples" / f"{name}.onnxtxt" for name in ("original", "port")]
    done = padcheck("diff", *models, "--shape", "1x3x24x24")
    assert next_command(done.stdout)[-2:] == ["--sizes", "24..27"]
    further = paste_next(done, tmp_path).stdout
    assert "2 differ at this size; 1 more does at others. Next, to" in words(further)
    assert next_command(further)[-2:] == ["--html", "diff.html"]


def test_an_audit_leads_to_its_cases_and_then_to_the_first_fault(tmp_path):
    needs("onnxruntime")
    conv = 'y = Conv <strides = [4], auto_pad = "SAME_UPPER"> (x, w)'
    write(tmp_path / "my net.onnxtxt", f"g (float[1, 1, 8] x, float[1, 1, 1] w) => (float[1, 1, ?] y) {{ {conv} }}")  # fmt: skip
    done = padcheck("audit", "my net.onnxtxt", "-b", "onnxruntime", cwd=tmp_path)
    assert next_command(done.stdout)[-2:] == ["--out", "layers"]
    assert SHIFT in words(paste_next(paste_next(done, tmp_path), tmp_path).stdout)


def test_a_route_leads_to_its_fault_and_stage(tmp_path):
    needs("onnxsim")
    write(tmp_path / "cases.yaml", MANY_CASES)
    done = padcheck("run", "cases.yaml", "-b", "onnxsim+onnxruntime", cwd=tmp_path)
    assert "same-unclamped (in the runtime) on onnxsim+onnxruntime" in words(done.stdout)
    assert max(map(len, done.stdout.splitlines())) <= 80
    assert SHIFT in words(paste_next(done, tmp_path).stdout)
