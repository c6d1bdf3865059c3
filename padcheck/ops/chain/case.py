"""The keys of a chain: several ops, each on the result of the one before."""

from __future__ import annotations

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, PlainSerializer, PlainValidator, ValidationInfo

from padcheck.core.case import WHOLE_CASE_KEYS, Case, Keys
from padcheck.core.chain import Chain
from padcheck.core.layout import input_keys
from padcheck.core.limits import KeyProblem
from padcheck.ops.registry import build_case

MOST_STEPS = 64
NO_GRADIENT = "a chain has no gradient; remove it, or give the step as a case of its own"


def own_keys(step: Case) -> Keys:
    return {key: value for key, value in step.file_keys().items() if key not in WHOLE_CASE_KEYS}


def _read_steps(value: Any, info: ValidationInfo) -> tuple[Case, ...]:
    """Each step is a case, or its keys under their own names, and gets its input from the last."""
    head = info.data
    if not {"shape", "layout"} <= head.keys():
        return ()  # Their own problems are reported.
    if not 0 < len(value) <= MOST_STEPS:
        raise ValueError(f"{len(value):,} steps; give 1 to {MOST_STEPS}")
    steps: list[Case] = []
    given = {"shape": head["shape"], "layout": head["layout"]}
    for written in value:
        if steps and not steps[-1].has_output:
            raise ValueError(f"step {len(steps)} has no output, so the next has no input")
        keys = own_keys(written) if isinstance(written, Case) else written
        step = build_case({**keys, **given, "name": head.get("name", "case")})
        steps.append(step.read_from(written.call) if isinstance(written, Case) else step)
        given = input_keys(steps[-1].y_shape, steps[-1].layout)
    return tuple(steps)


class ChainCase(Case):
    """Applies its steps in order. The result is the last step's."""

    is_chain: ClassVar[bool] = True

    op: Literal["chain"] = "chain"
    steps: Annotated[
        tuple[Case, ...],
        PlainValidator(_read_steps, json_schema_input_type=list[dict[str, Any]]),
        PlainSerializer(lambda steps: [own_keys(step) for step in steps]),
    ] = Field(description="In place of op: each has op and that op's keys.")

    @property
    def chain(self) -> tuple[Case, ...]:
        return self.steps

    @property
    def total_cells(self) -> int:
        return sum(step.total_cells for step in self.steps)

    def check(self) -> None:
        if self.grad:
            raise KeyProblem("grad", NO_GRADIENT)
        if self.cotangent is not None:
            raise KeyProblem("cotangent", NO_GRADIENT)

    def why_no_output(self) -> KeyProblem:
        return KeyProblem("steps", f"in step {len(self.steps)}, {self.steps[-1].why_no_output()}")

    def output_shape(self) -> tuple[int, ...]:
        return self.steps[-1].y_shape

    def layer(self) -> Chain:
        return Chain.of(self.steps)

    def file_keys(self) -> Keys:
        keys = super().file_keys() | {"steps": [own_keys(step) for step in self.steps]}
        del keys["op"]
        return keys

    def changed(self, **keys: Any) -> Self:
        """The steps go as they are, so that each keeps the call that it was written as."""
        case = super().changed(**{"steps": self.steps} | keys)
        return case if "steps" in keys else case.read_from(self.call)

    def describe(self) -> str:
        steps = ", then ".join(f"{step.op} ({step.settings_text()})" for step in self.steps)
        return f"chain on {self.input_text()}: {steps}."

    def data_shapes(self) -> list[tuple[int, ...]]:
        return [shape for step in self.steps for shape in step.data_shapes()]
