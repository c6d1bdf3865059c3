"""TensorFlow's calls as the tf.function that a user would hand to a converter."""

from __future__ import annotations

from collections.abc import Sequence
from textwrap import indent

from padcheck.backends.call import Call, suffixes_for
from padcheck.backends.python.functions import function
from padcheck.backends.routes.converter import Signature, Signatures
from padcheck.backends.routes.source import Source, Written, weights_of
from padcheck.core.layer import Array


def _spec(signature: Signature) -> str:
    shape = [None if axis in signature.dynamic else n for axis, n in enumerate(signature.shape)]
    return f'tf.TensorSpec({shape}, tf.float32, name="{signature.input}")'


class TensorFlowSource(Source):
    def model(self, calls: Sequence[Call], signatures: Signatures) -> Written:
        """`layer` gives its outputs in a dict, since converters take their names from that."""
        functions, constants, steps = [], dict[str, Array](), []
        for suffix, call in zip(suffixes_for(calls), calls, strict=True):
            constants |= (own := weights_of(call, suffix))
            if suffix:
                functions.append(function(f"call{suffix}", ", ".join(call.arrays), call.code))
                steps.append(f"y{suffix} = call{suffix}({', '.join([f'x{suffix}', *own])})")
            else:
                steps.append(call.code)
        results = ", ".join(f'"{each.output}": {each.output}' for each in signatures)
        lines = [
            *functions,
            f"signature = [{', '.join(map(_spec, signatures))}]\n",
            # AutoGraph rewrites control flow, and the calls have none.
            "@tf.function(input_signature=signature, autograph=False)",
            f"def layer({', '.join(each.input for each in signatures)}):",
            indent("\n".join([*steps, f"return {{{results}}}\n"]), "    "),
        ]
        return Written("\n".join(lines), constants)
