"""What a sweep sets in JAX's worker, before anything is compiled."""

# Tracing makes a great many objects, and collecting them often would take a third of its time.
FEW_COLLECTIONS = "import gc; gc.set_threshold(200_000)"

# XLA ends the process at a flag that it doesn't know, and its flags come and go. A user's own flags
# may be what is being tested, and ours could undo them.
QUICK_COMPILING = """
import os

quick_flags = "--xla_backend_optimization_level=0"
if (0, 6) <= jax.__version_info__ < (0, 11):
    quick_flags += " --xla_cpu_use_fusion_emitters=false --xla_cpu_parallel_codegen_split_count=1"
os.environ["XLA_FLAGS"] = os.environ.get("XLA_FLAGS") or quick_flags
"""
