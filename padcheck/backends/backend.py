"""What padcheck needs to know about a backend: how to start it, and how it spells a case."""

from __future__ import annotations

import os
import re
from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple

from padcheck.backends.bulk import InBulk
from padcheck.backends.call import Call, Unsupported, require_covered
from padcheck.backends.names import Names, identifiers
from padcheck.backends.notation import Notation, with_names
from padcheck.backends.programs import (
    ROW,
    as_image,
    forward_pass,
    in_an_old_layout,
    joined,
    spell_steps,
    with_own_weights,
)
from padcheck.backends.readers import name_of_call, speller_of
from padcheck.backends.script_data import Check
from padcheck.backends.typed import Types, require_opted_in
from padcheck.backends.typed_ports import between_casts, typed_like
from padcheck.core.case import Case
from padcheck.core.diagnosis import Claim
from padcheck.core.errors import BadInput
from padcheck.core.layer import Array, Tensors
from padcheck.core.low_types import Precision
from padcheck.core.outcome import Outcome
from padcheck.core.program import Program, Step, program_of, with_cases
from padcheck.core.run import BackendInfo
from padcheck.core.stages import Blame
from padcheck.core.trial import Trial

NO_TELEMETRY = {"ORT_DISABLE_TELEMETRY": "1", "OPENVINO_TELEMETRY_OPTOUT": "1"}
DEFAULT_OPSET = 22
_OWN_MODULES = f"{__package__}."


def cache_folder() -> Path:
    """Where `padcheck setup` installs runtimes."""
    if chosen := os.environ.get("PADCHECK_CACHE"):
        return Path(chosen).expanduser().absolute()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "padcheck").absolute()


class Launch(NamedTuple):
    """How to start a worker. The numbers of its two pipes are appended to `command`."""

    command: list[str]
    env: Mapping[str, str]
    setup: Mapping[str, Any]
    """The first message that the worker gets."""


class Listing(NamedTuple):
    """A call as a standalone script would make it."""

    imports: str
    arrays: Mapping[str, Array]
    code: str


def _with_identifiers(snippet: Snippet, names: Names) -> tuple[str, dict[str, str]]:
    words = identifiers(names, f"{snippet.imports}\n{snippet.code}")
    return with_names(snippet.code, words), words


class Snippet(NamedTuple):
    """A call as `padcheck port` prints it, to be pasted into other code."""

    imports: str
    arrays: Mapping[str, Array]
    """What the reader must supply, and may have besides."""
    code: str
    note: str = ""
    named: Callable[[Snippet, Names], tuple[str, dict[str, str]]] = _with_identifiers
    """Gives the code with a model's own names, and what it then calls each array."""


class OtherwiseSet(NamedTuple):
    """The same framework, with a setting that its users have either way."""

    backend: Backend
    setting: str
    either: str
    """Words for that setting alone, and for both."""


class Blamed(NamedTuple):
    """The part of a route that a mismatch comes from."""

    blame: Blame
    claimant: Backend
    """Whose claims settle its kind."""
    code_base: str
    op_name: str = ""
    """If that part doesn't call the op what the route's source does."""


@dataclass
class Backend(Types, InBulk):
    """An adapter. It has one method for each op that its framework has, named after the op.

    The method takes (case, data) and returns a Call, or raises Unsupported. It spells the case in
    the framework's own words, and never turns `same` or `ceil` into numbers, pads the input or
    trims the output: that would hide the faults that padcheck looks for.
    """

    name: str
    location: str | None = None
    """What follows the @ in NAME@PYTHON: where to find another installation of the framework."""
    opset: int = DEFAULT_OPSET
    facts: dict[str, Any] = field(default_factory=dict)
    """What the worker said of itself once it had started: its version, and any settings.

    It is empty where a case is spelled only to be shown.
    """
    precision: Precision = field(default="float32", kw_only=True)
    """The type whose rounding its results are allowed. What it is sent stays float32."""

    title: ClassVar[str]
    """The framework's name in prose."""
    framework: ClassVar[str] = ""
    """Whose pasted calls it makes as they stand."""
    guest_framework: ClassVar[str] = ""
    """Another that runs on top of that one, and whose calls it makes too."""
    calls_are_code: ClassVar[bool] = True
    """False where they are only padcheck's way to write a model's node, which no one can run."""
    language: ClassVar[Literal["python", "javascript"]] = "python"
    slow: ClassVar[bool] = False
    """Slow starters run only when named, or with -b all."""
    compiles: ClassVar[bool] = False
    """Whether each new case costs it a compilation, and so many times what others take."""
    forks_safely: ClassVar[bool] = False
    """Whether importing it starts no threads, so that a fork is as fresh as a new process.

    A sweep's settings are then made in the fork, after the import.
    """
    shapes_only: ClassVar[bool] = False
    """Whether y is {"shape": [...]}, with no values."""
    claims: ClassVar[Sequence[Claim]] = ()
    refuses_by_aborting: ClassVar[bool] = False
    """Whether an abort is its way of raising an error, and so no crash of its own making."""
    trap_pattern: ClassVar[str] = ""
    """A regular expression for the errors that are a crash, which a sandbox has caught."""
    op_pattern: ClassVar[str] = ""
    """A regular expression that finds the ops in a call's code, and not the steps around them."""
    notation: ClassVar[Notation | None] = None
    """How to join the code of several steps."""
    usually_channels_last: ClassVar[bool | None] = None
    """The layout that ports keep. None if its users have no usual one."""
    compiled_in: ClassVar[str] = ""
    """What `left_open` puts a call in, if that can run other kernels than the call alone does."""
    no_ports: ClassVar[str] = ""
    """Why no port is looked for, if none is."""
    respelled: ClassVar[tuple[str, ...]] = ()
    """The ops for which the first release sent some other calls, such as in a safer layout."""
    setup_name: ClassVar[str] = ""
    """What `padcheck setup` calls it, if several backends are installed together."""

    @property
    def is_plug_in(self) -> bool:
        """It was written against an earlier release, whichever of padcheck's classes it extends."""
        return not type(self).__module__.startswith(_OWN_MODULES)

    @property
    def is_a_framework(self) -> bool:
        """Whether a result alone can show a bug. A plug-in asks for kinds by making claims."""
        return not self.is_plug_in or bool(self.claims)

    @property
    def code_base(self) -> str:
        """One rule that is wrong on several backends is one fault if they have the same of this."""
        return self.name if self.is_plug_in else self.title

    @property
    def built_on(self) -> str:
        """The code base that it hands its work to, and whose faults it may only be passing on."""
        return ""

    @property
    def takes_one_step_at_a_time(self) -> bool:
        """Code that padcheck didn't write can't be joined, so each result makes the next case."""
        return self.is_plug_in

    @abstractmethod
    def missing(self) -> str | None:
        """None if the backend is installed, and otherwise how to install it. Starts nothing."""

    @abstractmethod
    def launch(self, quick: bool) -> Launch:
        """With `quick`, the backend may use settings that trade fidelity for speed."""

    def unavailable(self) -> str | None:
        """Why this machine can't have the backend whatever is installed, if it can't."""
        return None

    def installed_version(self) -> str | None:
        """The version, if it can be read without starting the framework."""
        return None

    def install(self) -> None:
        """What `padcheck setup` does for this backend."""
        if remedy := self.missing():
            raise BadInput(f"{self.name} isn't installed by padcheck setup; {remedy}")

    def settings(self) -> dict[str, Any]:
        """What a result depends on besides the version. Reports record it."""
        return {}

    def info(self) -> BackendInfo:
        """It has a version and settings once the backend has started."""
        settings = self.settings() if self.facts else {}
        if self.precision != "float32":
            settings = settings | {"precision": self.precision}
        return BackendInfo(self.name, self.facts.get("version") or None, settings)

    def for_cases(self, cases: Sequence[Case]) -> Backend:
        """A copy with the settings that the cases' own calls name, if they all name some."""
        return self

    def claims_about(self, case: Case) -> Sequence[Claim]:
        """For claims that depend on the case, or on settings. The first that fits holds."""
        return self.claims

    def op_name(self, case: Case) -> str:
        """What the framework's maintainers call the op that runs this case, for a fault's title.

        It is read from the forward call as that is spelled, so it can't name one that isn't sent.
        """
        if self.is_plug_in or not self.op_pattern:
            return case.op
        forward = forward_pass(case)
        if forward.call and self._as_pasted(forward):
            return self.own_name(name_of_call(forward.call.text))
        try:
            code = self.spell_case(forward, forward.tensors()).code
        except Unsupported:
            return case.op
        names = dict.fromkeys(map(self.own_name, re.findall(self.op_pattern, code)))
        return " then ".join(names) or case.op

    def own_name(self, spelled: str) -> str:
        """The maintainers' name for an op that padcheck's code calls `spelled`."""
        return spelled

    def require_asked_for(self, feature: str) -> None:
        """Code that was written before a key existed would ignore it, and be blamed for that."""
        asked = not self.is_plug_in or getattr(self, feature, False)
        require_covered(asked, f"{type(self).__name__}.{feature} isn't set")

    def require_within_limits(self, case: Case) -> None:
        """Calls the `limit_` method of the case's op, such as `limit_resize`, if there is one.

        Those refuse what the framework's API has and this runtime lacks, pasted or not.
        """
        if limit := getattr(self, f"limit_{case.op}", None):
            limit(case)

    def require_dtype(self, case: Case) -> None:
        if self.is_plug_in:
            require_opted_in(type(self).__name__, getattr(self, "dtype", None), case.dtype)
        if not self.is_plug_in or self.dtypes:
            super().require_dtype(case)

    def spell_float32(self, case: Case, data: Tensors) -> Call:
        """One pasted call can stand for several steps."""
        if case.is_chain and (spell := self._as_pasted(case)):
            return spell(case, data)
        if case.is_chain or case.is_port_step or case.channels_last or self.is_plug_in:
            return self.spell_program(program_of(case), data)
        # A sweep's cases are nearly all this plain, and need no program built around them.
        self._require_opted_in(case)
        return self.spell(case, with_own_weights(case, data))

    def _require_opted_in(self, case: Case) -> None:
        for feature in case.opt_ins:
            if getattr(case, feature):
                self.require_asked_for(feature)

    def _as_pasted(self, case: Case) -> Callable[[Case, Tensors], Call] | None:
        if case.call is None or case.call.framework != self.framework or self.is_plug_in:
            return None
        speller = speller_of(case)
        return None if speller is None else partial(speller, self)

    def spell_program(self, program: Program, data: Tensors) -> Call:
        """One call for all of the steps, so that a framework that builds a graph gets one."""
        for step in program:
            self._require_opted_in(step.case)
        if self.is_plug_in:
            program = with_cases(program, in_an_old_layout)
        if len(program) == 1 and not program[0].case.is_port_step:
            (only,) = program
            return self.spell(only.case, with_own_weights(only.case, data))
        if self.takes_one_step_at_a_time and type(self).join is Backend.join:
            raise self._single_calls_only()
        calls = spell_steps(self.spell, program, data)
        ranks_differ = len({call.form.lift for call in calls.values()}) > 1
        if ranks_differ and not (self.notation and self.notation.expanded):
            images = with_cases(program, as_image)
            return replace(
                self.spell_program(images, data._replace(x=ROW.lifted(data.x))), form=ROW
            )
        return self.join(program, calls, data)

    def spell_port(self, case: Case, program: Program, data: Tensors) -> Call:
        """The program, in the type of the case that it stands for."""
        if case.dtype == "float32":
            return self.spell_program(program, data)
        program = typed_like(case, program)
        if len(program) == 1 and not program[0].case.is_port_step:
            return self.typed_call(program[0].case, data)
        return self.steps_in_type(case, program, data)

    def steps_in_type(self, case: Case, program: Program, data: Tensors) -> Call:
        return between_casts(self, case, program, data)

    def join(self, program: Program, calls: Mapping[Step, Call], data: Tensors) -> Call:
        """`calls` has each step as its op's method spelled it, reading x and leaving y."""
        if self.notation is None:
            raise self._single_calls_only()
        return joined(program, calls, self.notation.join(program, calls), data)

    def _single_calls_only(self) -> Unsupported:
        reason = f"padcheck writes only single native calls for {self.title}"
        return Unsupported(reason, obstacle="unchecked")

    def spell(self, case: Case, data: Tensors) -> Call:
        spell_op = self._as_pasted(case) or getattr(self, case.op, None)
        if spell_op is None and case.is_port_step and self.notation is None:
            raise self._single_calls_only()
        if spell_op is None and case.is_port_step and case.takes_any_layout:
            raise Unsupported(f"padcheck adds no steps for {self.title}", obstacle="unchecked")
        if spell_op is None:
            raise Unsupported(f"{self.title} has no {case.op}")
        call: Call = spell_op(case, data)
        if case.grad is None:
            return call
        assert data.dy is not None
        code = self.differentiate(case, call.code, "x" if case.grad == "input" else "w")
        call = replace(call, code=code, arrays=call.arrays | {"dy": call.form.place(data.dy)})
        if case.grad == "weights" and data.w is not None:
            call.restore = call.weights_restorer(data.w)
        return call

    def differentiate(self, case: Case, code: str, variable: str) -> str:
        """Code that leaves in y the gradient of `code` in `variable`, for the cotangent dy."""
        raise Unsupported(f"{self.title} doesn't differentiate")

    @abstractmethod
    def listing(self, call: Call) -> Listing: ...

    def snippet(self, call: Call) -> Snippet:
        return Snippet(self.listing(call).imports, call.arrays, call.code)

    def script(self, case: Case, call: Call, check: Check | None, heading: list[str]) -> str:
        """A standalone script that makes the call, and fails unless `check` holds."""
        raise BadInput(f"padcheck can't write a script for {self.name}")

    @abstractmethod
    def script_command(self, script: Path) -> tuple[list[str], Mapping[str, str]]:
        """The command, and additions to the environment, that run a repro script here."""

    def exporting(self, case: Case, call: Call) -> Call:
        """A port's call, which a route exports at the case's export_shape."""
        return call

    def for_pasting(self, case: Case, call: Call) -> Call:
        """The call as a model's code would have it, where a test of it needs another form."""
        return call

    def left_open(self, call: Call, made_at: tuple[int, ...]) -> Call | None:
        """The call in a model that takes other sizes than it is made at, if it has models."""
        return None

    def otherwise_set(self) -> OtherwiseSet | None:
        """What a port must be right on too."""
        return None

    def blamed(self, mismatch: Trial, make: Callable[[Call], Outcome]) -> Blamed | None:
        """None unless it is a route. `make` has its worker make a call."""
        return None

    def trial_call(self) -> Call | None:
        """A call that any sound installation can make. If it fails, the backend can't start."""
        return None

    def releases(self) -> list[str]:
        """The versions that the user's package index has. May raise CannotInstall."""
        raise BadInput(f"{self.name} has no releases on PyPI or npm to bisect")

    def installations(self, version: str) -> Iterator[Backend]:
        """The backend at that release. If it won't start, the next one yielded is worth a try."""
        return iter(())

    def with_older_settings(self) -> Iterator[Backend]:
        """What to try, in turn, where an old release fails its trial call."""
        return iter(())
