"""tf2onnx, from a tf.function."""

from __future__ import annotations

from padcheck.backends.routes.converter import Converter, Signatures

_CONVERTING = "proto, _ = tf2onnx.convert.from_function(layer, input_signature=signature)"

# By default it copies the graph before each optimiser, in case that one fails, which takes a third
# of its time. A batch that fails is split anyway, and a single case gets the default.
_CONVERTING_A_BATCH = f"""\
import os
os.environ["TF2ONNX_CATCH_ERRORS"] = "false"
try:
    {_CONVERTING}
finally:
    del os.environ["TF2ONNX_CATCH_ERRORS"]"""

# After each of its dozen optimisers, in each round, tf2onnx counts the nodes for its log, writes
# them all back as protobuf, and looks for unused ones. The optimisers don't read the protobuf, and
# only one that rewired the graph can have left a node unused, so the same graph comes out. This
# rests on tf2onnx's internals, so any other release is left as it is.
_WITHOUT_BOOKKEEPING = """
def wiring_of(graph):
    return {(node.name, *node.input, *node.output) for node in graph.get_nodes()}, [*graph.outputs]

def optimize_without_bookkeeping(optimizer, graph, iteration):
    optimizer.opt_iteration = iteration
    graph = optimizer._optimize(graph)
    if graph.contained_graphs or wiring_of(graph) != getattr(graph, "tidy_wiring", None):
        graph.delete_unused_nodes(graph.outputs)
        graph.tidy_wiring = wiring_of(graph)
    return graph

if tf2onnx.__version__.startswith("1.17."):
    from tf2onnx.optimizer.optimizer_base import GraphOptimizerBase
    GraphOptimizerBase.optimize = optimize_without_bookkeeping
"""


class Tf2Onnx(Converter):
    title = "tf2onnx"
    takes = "tensorflow"
    modules = distributions = ("tf2onnx",)
    imports = "import tf2onnx"
    version = "tf2onnx.__version__"
    fuses = 32
    forks_safely = True
    before_forks = "import tf2onnx.convert"
    worker_prelude = "import gc; gc.set_threshold(100_000)"  # Its graphs are a great many objects.
    quick_prelude = _WITHOUT_BOOKKEEPING

    def convert(self, signatures: Signatures) -> str:
        converting = _CONVERTING if len(signatures) == 1 else _CONVERTING_A_BATCH
        return f"{converting}\nmodel = proto.SerializeToString()"


CONVERTER = Tf2Onnx()
