"""PyTorch on an NVIDIA GPU, in full float32."""

from __future__ import annotations

from collections.abc import Sequence
from textwrap import indent

from padcheck.backends.call import Call
from padcheck.backends.python.cuda import NO_TF32, OnCuda
from padcheck.backends.torch.adapter import Torch

_END_IF_THE_DEVICE_FAILS = """try:
{}
finally:
    try:
        torch.cuda.synchronize()
    except RuntimeError as error:
        raise SystemExit(str(error).splitlines()[0])"""


class TorchCuda(OnCuda, Torch):
    forks_safely = False
    dtypes = ()
    cuda_build = "torch", "lib/libtorch_cuda.*"
    cuda_remedy = "install a CUDA build of torch"
    imports = (
        f"{Torch.imports}\n\n"
        "torch.backends.cudnn.allow_tf32 = False\n"
        "torch.backends.cuda.matmul.allow_tf32 = False"
    )
    tensor = "torch.from_numpy({}).cuda()"
    array = "{}.detach().cpu().numpy()"
    # Without a working GPU this raises, and so the backend doesn't start.
    asks = {"device": "torch.cuda.get_device_name()"}
    env = NO_TF32

    def fuse(self, calls: Sequence[Call]) -> Call:
        """A failed kernel spoils every later call in its process, so it must end the worker."""
        (call,) = calls
        return Call(_END_IF_THE_DEVICE_FAILS.format(indent(call.code, "    ")), call.arrays)
