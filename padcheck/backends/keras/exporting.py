"""Keras's own layers in the tf.function that a converter is given."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from textwrap import indent

from padcheck.backends.call import Call
from padcheck.backends.keras.hosts import KerasTensorFlow
from padcheck.backends.tensorflow.adapter import TensorFlow
from padcheck.core.case import Case
from padcheck.core.diagnosis import Claim
from padcheck.core.layer import Tensors
from padcheck.core.pasted import pasted_frameworks

# A tf.function can't make variables each time that it is traced, and the call brings its weights.
_WITHOUT_VARIABLES = "with keras.StatelessScope(initialize_variables=False):"


class TensorFlowWithKeras(TensorFlow):
    """A Keras call may reach other ops than its respelling in tf.nn, so it is made as it stands."""

    guest_framework = KerasTensorFlow.framework
    worker_env = TensorFlow.worker_env | KerasTensorFlow.env

    @property
    def _keras(self) -> KerasTensorFlow:
        return KerasTensorFlow(self.name, facts=self.facts)

    def _as_pasted(self, case: Case) -> Callable[[Case, Tensors], Call] | None:
        if (spell := self._keras._as_pasted(case)) is None:
            return super()._as_pasted(case)

        def in_a_function(case: Case, data: Tensors) -> Call:
            call = spell(case, data)
            code = call.code
            if "stateless_call" in code:
                code = f"{_WITHOUT_VARIABLES}\n{indent(code, '    ')}"
            return replace(call, code=f"import keras\n{code}")

        return in_a_function

    def claims_about(self, case: Case) -> Sequence[Claim]:
        is_keras = self.guest_framework in pasted_frameworks([case])
        return self._keras.claims_about(case) if is_keras else super().claims_about(case)
