"""What a framework needs to run on an NVIDIA GPU, in full float32."""

from __future__ import annotations

import shutil
from importlib.util import find_spec
from pathlib import Path
from typing import Any, ClassVar

from padcheck.backends.python.backend import PythonBackend

# TF32 keeps 10 bits of a float32's 23. This turns it off in all of NVIDIA's libraries.
NO_TF32 = {"NVIDIA_TF32_OVERRIDE": "0"}


class OnCuda(PythonBackend):
    cuda_build: ClassVar[tuple[str, str]]
    """A package, and a pattern for a file in it that only the CUDA build has."""
    cuda_remedy: ClassVar[str]

    def unavailable(self) -> str | None:
        has_driver = Path("/dev/nvidiactl").exists() or shutil.which("nvidia-smi")
        return None if has_driver else "it needs an NVIDIA GPU and its driver"

    def missing(self) -> str | None:
        built = self.location or self.has_cuda_build()
        return self.unavailable() or (super().missing() if built else self.cuda_remedy)

    def has_cuda_build(self) -> bool:
        package, pattern = self.cuda_build
        spec = find_spec(package)
        folders = (spec.submodule_search_locations or []) if spec else []
        return any(any(Path(folder).glob(pattern)) for folder in folders)

    def settings(self) -> dict[str, Any]:
        return {"device": self.facts.get("device"), "tf32": False}
