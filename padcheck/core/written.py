"""How a case was written, which is no key of it: its pasted call, and any warnings."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Self

from pydantic import BaseModel, ConfigDict

from padcheck.core.pasted import Pasted


class Written(BaseModel):
    model_config = ConfigDict(defer_build=True)

    @property
    def call(self) -> Pasted | None:
        """The call that the case was written as, if it was."""
        return self.__dict__.get("_call")

    @property
    def written_warnings(self) -> tuple[str, ...]:
        """Those that `read_from` was given."""
        return tuple(self.__dict__.get("_warnings", ()))

    def read_from(self, call: Pasted | None, warnings: Iterable[str] = ()) -> Self:
        copy = self.model_copy()
        copy.__dict__.update(_call=call, _warnings=tuple(warnings))
        return copy
