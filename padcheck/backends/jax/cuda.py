"""JAX on an NVIDIA GPU, in full float32."""

from __future__ import annotations

from padcheck.backends.jax.adapter import Jax
from padcheck.backends.jax.quick import FEW_COLLECTIONS
from padcheck.backends.python.cuda import NO_TF32, OnCuda


class JaxCuda(OnCuda, Jax):
    forks_safely = False
    dtypes = ()
    cuda_build = "jax_plugins", "xla_cuda*"
    cuda_remedy = 'pip install "jax[cuda12]"'
    tensor = 'jax.device_put({}, jax.devices("cuda")[0])'
    # Without a working GPU this raises, and so the backend doesn't start.
    asks = Jax.asks | {"device": "jax.devices('cuda')[0].device_kind"}
    env = NO_TF32 | {
        "JAX_PLATFORMS": "cuda",
        "JAX_DEFAULT_MATMUL_PRECISION": "highest",
        # Otherwise the first worker takes most of the GPU's memory.
        "XLA_PYTHON_CLIENT_PREALLOCATE": "false",
    }
    quick_prelude = FEW_COLLECTIONS
