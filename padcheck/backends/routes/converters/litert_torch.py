"""LiteRT Torch, from a torch module, run on LiteRT's interpreter."""

from __future__ import annotations

from padcheck.backends.call import arguments
from padcheck.backends.litert import running
from padcheck.backends.routes.converter import Converter, Signatures
from padcheck.backends.routes.environment import LINUX_X86, MAC_ARM, Environment
from padcheck.backends.routes.torch_export import FIXED_AXIS, LISTING_OPS_ONCE
from padcheck.backends.torch.exporting import dynamic_shapes

_ENVIRONMENT = Environment(
    "litert-torch",
    (
        "litert-converter==0.5.0",
        "ai-edge-litert==2.3.0",
        "torch==2.13.0",
        "torchao==0.18.0",
        "jax==0.10.2",
        "jaxlib==0.10.2",
        "numpy==2.4.6",
        "absl-py==2.5.1",
        "packaging==26.4",
        "rich==15.0.0",
    ),
    without_dependencies=("litert-torch==0.10.0", "ai-edge-quantizer==0.10.0"),
    platforms=(LINUX_X86, MAC_ARM),
)

# Every conversion gives these, and they would be quoted as the last words of one that crashes.
_WITHOUT_WARNINGS = 'import warnings; warnings.simplefilter("ignore", FutureWarning)'


class LiteRtTorch(Converter):
    title = "litert-torch"
    takes = "torch"
    modules = ("litert_torch", running.MODULE)
    distributions = ("litert-torch", running.DISTRIBUTION)
    imports = f"import litert_torch\n{running.IMPORTS}"
    version = "litert_torch.__version__"
    env = {"LITERT_TORCH_SHOW_PROGRESS": "n"}
    environment = _ENVIRONMENT
    fuses = 16
    forks_safely = True
    worker_prelude = LISTING_OPS_ONCE + _WITHOUT_WARNINGS
    # A pass's error starts with a place in the caller's source.
    reason = rf"{FIXED_AXIS}|failed to legalize operation '[\w.]+'|'[\w.]+' op .*"
    advice = (" For more information", " An older version", ", got ", " into shape (")
    runner = running.runner('f"args_{number}"', 'f"output_{number}"')
    runtime_title = running.TITLE
    runtime_package = running.DISTRIBUTION
    emitted = running.EMITTED

    def convert(self, signatures: Signatures) -> str:
        call = arguments("layer", "example", dynamic_shapes=dynamic_shapes(signatures))
        return f"model = litert_torch.convert({call}).model_content()"


CONVERTER = LiteRtTorch()
