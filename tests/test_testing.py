import os
import subprocess
import sys

import pytest
from helpers import KERNELS, write


@pytest.mark.parametrize("mode", ["prepend", "importlib"])
def test_the_pytest_helper_fails_with_the_diagnosis(tmp_path, mode):
    write(
        tmp_path / "s.yaml",
        "{op: [max_pool, pad], rank: 1, size: 2, filter: 1..2, stride: 2, dilation: 1}",
    )
    source = """
        from padcheck.testing import check_cases, check_sweep

        def mine(case, x, weights):
            return helper(case, x, weights)

        test_cases = check_cases(mine)
        test_sweep = check_sweep(mine, space="s.yaml", jobs=1)

        from kernels import same_unclamped as helper
    """
    write(tmp_path / "test_mine.py", source)
    command = [sys.executable, "-m", "pytest", "-v", f"--import-mode={mode}", "-o", f"pythonpath={KERNELS.parent}"]  # fmt: skip
    command += ["-k", "same-3d-conv or resnet-stem or crop-4-to-22 or test_sweep"]
    env = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    printed = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True).stdout
    for line in (
        "test_cases[same-3d-conv] FAILED",
        "test_cases[resnet-stem] PASSED",
        "test_cases[crop-4-to-22] SKIPPED",
        "test_sweep[max_pool] FAILED",
        "test_sweep[pad] SKIPPED",
        "same-unclamped (unspecified): total padding on W is -1 and isn't clamped",
    ):
        assert line in printed
