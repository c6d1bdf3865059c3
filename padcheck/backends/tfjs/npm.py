"""Installs the locked TF.js packages into the user's cache folder."""

from __future__ import annotations

import hashlib
import shutil
import subprocess
import tempfile
from pathlib import Path

from padcheck.backends.backend import cache_folder
from padcheck.core.errors import BadInput

WORKERS = Path(__file__).parent / "worker"
_MANIFESTS = [WORKERS / "package.json", WORKERS / "package-lock.json"]


def folder() -> Path:
    """Named after the lock file, so that an upgrade of padcheck never meets stale packages."""
    return cache_folder() / f"tfjs-{hashlib.sha256(_MANIFESTS[1].read_bytes()).hexdigest()[:8]}"


def install() -> None:
    if shutil.which("npm") is None:
        raise BadInput("TF.js needs Node.js and npm; install them, then: padcheck setup tfjs")
    target = folder()
    if (target / "node_modules/@tensorflow/tfjs").is_dir():
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    # Built aside and then renamed, so that an interrupted install is never taken for a whole one.
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        staged = Path(scratch, "tfjs")
        staged.mkdir()
        for manifest in _MANIFESTS:
            shutil.copy(manifest, staged)
        command = ["npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund"]
        done = subprocess.run(command, cwd=staged, capture_output=True, text=True, check=False)
        if done.returncode:
            raise BadInput(f"npm couldn't install TF.js:\n{done.stderr.strip()}")
        shutil.rmtree(target, ignore_errors=True)
        staged.rename(target)
