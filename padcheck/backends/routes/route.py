"""A backend that spells a case in one framework, converts it, and runs the result."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from importlib.util import find_spec
from typing import Any, cast

import numpy as np

from padcheck.backends.backend import Backend, Blamed, Listing, Snippet
from padcheck.backends.call import Call, Unsupported, require, require_covered
from padcheck.backends.onnx.adapter import OnnxBackend
from padcheck.backends.python.backend import PythonBackend, version_installed
from padcheck.backends.python.releases import listed_releases
from padcheck.backends.releases import CannotInstall
from padcheck.backends.routes import script
from padcheck.backends.routes.blame import blame_for
from padcheck.backends.routes.converter import Converter
from padcheck.backends.routes.environment import Environment
from padcheck.backends.routes.script import RouteCall
from padcheck.backends.routes.source import Source
from padcheck.core.case import Case
from padcheck.core.diagnosis import Claim
from padcheck.core.errors import BadInput
from padcheck.core.layer import Tensors
from padcheck.core.outcome import Outcome
from padcheck.core.program import Program
from padcheck.core.trial import Trial
from padcheck.ops.registry import build_case

_TRIAL = {"op": "max_pool", "shape": (1, 1, 4, 4), "layout": "NCHW", "filter": 2, "stride": 2}


def _lines(texts: Iterable[str]) -> str:
    return "\n".join(dict.fromkeys(filter(None, texts)))


@dataclass(kw_only=True)
class Route(PythonBackend):
    source_kind: type[Source]
    speller_kind: type[PythonBackend]
    converters: tuple[Converter, ...]
    runtime_kind: type[OnnxBackend] | None
    """None if the last converter has a runtime of its own."""
    own_claims: Sequence[Claim] = field(default=(), compare=False)

    slow = compiles = True

    def __post_init__(self) -> None:
        """What other backends state in their class, a route takes from its parts."""
        last, runtime = self.converters[-1], self.runtime_kind
        kinds = [self.speller_kind] if self.source_kind.runs else []
        kinds += [runtime] if runtime else []
        parts: list[Any] = [*self.converters, *kinds]
        folder = script.FOLDER_IMPORTS if any(c.writes_files for c in self.converters) else ""
        imports = [folder, self.source_kind.imports, *[part.imports for part in reversed(parts)]]
        vars(self).update(
            title=last.title,
            framework=self.speller_kind.framework,
            guest_framework=self.speller_kind.guest_framework,
            version=last.version,
            modules=tuple(dict.fromkeys(module for part in parts for module in part.modules)),
            distributions=last.distributions[:1],
            imports=_lines(imports),
            env={name: value for part in parts for name, value in part.env.items()},
            asks={name: ask for kind in kinds for name, ask in kind.asks.items()}
            | _version_asks(parts, last.runtime_package),
            worker_env=self.speller_kind.worker_env,
            worker_prelude=_lines([script.WORKER_PRELUDE, *[p.worker_prelude for p in parts]]),
            quick_prelude=_lines(part.quick_prelude for part in parts),
            before_forks=_lines(converter.before_forks for converter in self.converters),
            forks_safely=all(part.forks_safely for part in parts),
            fuses=min(part.fuses for part in [*self.converters, runtime] if part),
            usually_channels_last=self.speller_kind.usually_channels_last,
            shapes_only=bool(runtime and runtime.shapes_only),
        )
        self._parts = parts

    @property
    def source(self) -> Source:
        return self.source_kind(self.speller_kind(self.name, opset=self.opset, facts=self.facts))

    @property
    def environment(self) -> Environment | None:
        return next(filter(None, (each.environment for each in self.converters)), None)

    def unavailable(self) -> str | None:
        return self.environment.unavailable() if self.environment and not self.location else None

    def missing(self) -> str | None:
        if self.location:
            return None
        if own := self.environment:
            return None if own.is_installed else own.unavailable() or f"padcheck setup {own.name}"
        lacking = [part for part in self._parts if not all(map(find_spec, part.modules))]
        names = dict.fromkeys(name for part in lacking for name in _needs(part))
        return f"pip install {' '.join(names)}" if names else None

    def install(self) -> None:
        if self.environment is None:
            return super().install()
        try:
            self.environment.install()
        except CannotInstall as failure:
            raise BadInput(f"{self.name} couldn't be installed: {failure}") from None

    def interpreter(self) -> str:
        own = self.environment
        return str(own.interpreter) if own and not self.location else super().interpreter()

    def installed_version(self) -> str | None:
        own = self.environment
        return own.version_of(self.distributions[0]) if own else super().installed_version()

    def releases(self) -> list[str]:
        python = self.environment.python if self.environment else ""
        return listed_releases(self.distributions[0], python)

    def requirements(self, version: str) -> list[str]:
        """Only the last converter's release changes. The other parts stay at those installed."""
        changed = self.distributions[0]
        names = dict.fromkeys(name for part in self._parts for name in _needs(part))
        known = {name: version_installed([name]) for name in names if name != changed}
        others = [f"{n}=={v.partition('+')[0]}" if v else n for n, v in known.items()]
        return [f"{changed}=={version}", *others]

    def installations(self, version: str) -> Iterator[Backend]:
        if self.environment is None:
            yield from super().installations(version)
            return
        other = self.environment.with_release(self.distributions[0], version)
        other.install()
        yield replace(self, location=str(other.interpreter), facts={})

    def settings(self) -> dict[str, Any]:
        others = _version_asks(self._parts, self.converters[-1].runtime_package)
        versions = {name: self.facts.get(name) for name in others if name != self.distributions[0]}
        return versions | self.source.speller.settings()

    def script_env(self) -> dict[str, str]:
        return self.env | (self.source.speller.script_env() if self.source_kind.runs else {})

    def for_cases(self, cases: Sequence[Case]) -> Backend:
        opset = self.source.speller.for_cases(cases).opset
        return self if opset == self.opset else replace(self, opset=opset)

    def claims_about(self, case: Case) -> Sequence[Claim]:
        return self.own_claims

    def op_name(self, case: Case) -> str:
        return self.source.speller.op_name(case)

    def spell_case(self, case: Case, data: Tensors) -> Call:
        require(case.grad is None, "a converted model has no gradient")
        source = self.source
        call = source.exportable(source.speller.spell_case(case, data))
        if exported := _as_exported(case):
            require(exported.has_output, "it has no output at export_shape")
            hollow = data._replace(x=np.broadcast_to(np.float32(0), exported.x_shape))
            at_export = source.exportable(source.speller.spell_case(exported, hollow))
            reason = "its call holds the input's size, and padcheck doesn't compute that in a model"
            require_covered(at_export.identity == call.identity, reason)
        return self.exporting(case, RouteCall.around(call))

    def spell_program(self, program: Program, data: Tensors) -> Call:
        require(data.dy is None, "a converted model has no gradient")
        source = self.source
        return RouteCall.around(source.exportable(source.speller.spell_program(program, data)))

    def exporting(self, case: Case, call: Call) -> Call:
        if case.export_x_shape:
            require_covered(not self.shapes_only, "it leaves a dynamic axis's length open")
        return RouteCall.around(cast(RouteCall, call).source, case.export_x_shape)

    def for_pasting(self, case: Case, call: Call) -> Call:
        source = self.source.speller.for_pasting(case, cast(RouteCall, call).source)
        return RouteCall.around(source, case.export_x_shape)

    def left_open(self, call: Call, made_at: tuple[int, ...]) -> Call | None:
        return None if self.shapes_only else RouteCall.around(cast(RouteCall, call).source, made_at)

    def fuse(self, calls: Sequence[Call]) -> Call:
        own = [call for call in calls if isinstance(call, RouteCall)]
        if not own:
            return super().fuse(calls)
        written, runtime = script.conversion(self.source, self.converters, own), self.runtime_kind
        runner = runtime.runner_in_worker() if runtime else self._runner
        converting = script.converting_once(written, self.converters)
        return script.running(converting, runner, own, written)

    @property
    def _runner(self) -> str:
        return self.runtime_kind.runner if self.runtime_kind else self.converters[-1].runner

    def listing(self, call: Call) -> Listing:
        own = [cast(RouteCall, call)]
        written = script.conversion(self.source, self.converters, own)
        whole = script.running(written.code, self._runner, own, written)
        return Listing(self.prelude(), whole.arrays, whole.code)

    def snippet(self, call: Call) -> Snippet:
        return self.source.speller.snippet(cast(RouteCall, call).source)

    def trial_call(self) -> Call:
        """The first conversion is far slower than the rest, and no case should be timed on it."""
        case = build_case(_TRIAL)
        return self.spell_case(case, case.tensors())

    def blamed(self, mismatch: Trial, make: Callable[[Call], Outcome]) -> Blamed:
        return blame_for(self, mismatch, make)


def _version_asks(parts: Sequence[Any], package: str) -> dict[str, str]:
    """By distribution: an expression for its version."""
    asks = {part.distributions[0]: f"str({part.version})" for part in parts}
    if package:
        asks[package] = f"__import__('importlib.metadata').metadata.version({package!r})"
    return asks


def _as_exported(case: Case) -> Case | None:
    try:
        return case.as_exported()
    except ValueError:
        raise Unsupported("its settings don't suit export_shape") from None


def _needs(part: Converter | type[PythonBackend]) -> Sequence[str]:
    """A converter lists all that it needs, and a backend the names that it may go by."""
    return part.distributions if isinstance(part, Converter) else part.distributions[:1]
