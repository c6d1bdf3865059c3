"""The arguments that Pillow's calls share, and making one of them as it was pasted."""

from __future__ import annotations

from textwrap import indent

from padcheck.backends.call import Call, python_float
from padcheck.backends.calls.arguments import Constant, inexpressible, is_number
from padcheck.backends.calls.given import Given
from padcheck.backends.calls.reader import Meaning
from padcheck.backends.calls.source import call_of, source_of
from padcheck.backends.calls.syntax import CallProblem
from padcheck.core.case import Case, Keys
from padcheck.core.layer import Tensors

_GREYS = {"black": 0, "white": 255}
_BY_CHANNEL = (
    "Pillow's float images have one channel, so each channel ran as an image of its own. "
    "An 8-bit image would also be rounded and clipped, and one with alpha weighted by it."
)
_WITH_ALPHA = (2, 4)
_WITHOUT_ALPHA = (
    "Each channel ran as an image of its own. In an image with alpha, Pillow would weight the "
    "others by it."
)


def take_image(given: Given) -> None:
    given.takes("HW", "HWC")
    if "image" in given.signature.names:
        given.tensor("image", "img")


def colour(given: Given, name: str) -> float:
    """A case has one number for all channels, and so does the call for each channel's image."""
    value = given[name]
    if value is None:
        return 0
    if isinstance(value, str):
        if value.lower() not in _GREYS or given.channels not in (1, 3):
            raise given.wrong(name, "a number for each channel, as padcheck reads few colour names")
        return _GREYS[value.lower()]
    if is_number(value):
        if value and given.channels > 1:
            reason = "on an image of several channels, Pillow doesn't give a lone number to all"
            raise CallProblem(f"{reason}; write {(value,) * given.channels}", name)
        return float(value)
    if not isinstance(value, tuple):
        raise given.wrong(name, "a number, or a tuple with one for each channel")
    first, *others = given.numbers(name, given.channels, lone=False)
    if any(other != first for other in others):
        raise inexpressible(name, "it gives each channel a colour of its own")
    given.written[name] = Constant(python_float(first), first)
    return first


def as_pasted(given: Given, keys: Keys, in_place: bool = False) -> Meaning:
    def spell(backend: object, case: Case, data: Tensors) -> Call:
        made = source_of(given) if in_place else f"img = {source_of(given)}"
        if given.layout == "HW":
            code = f"img = Image.fromarray({given.x})\n{made}\ny = np.asarray(img)"
            return call_of(given, code, case, data)
        each = f"img = Image.fromarray({given.x}[..., channel])\n{made}\nplanes.append(img)"
        loop = f"for channel in range({given.channels}):\n{indent(each, '    ')}"
        call = call_of(given, f"planes = []\n{loop}\ny = np.stack(planes, -1)", case, data)
        if given.channels > 1 and data.x.dtype != "uint8":
            call.remark = _BY_CHANNEL
        elif given.channels in _WITH_ALPHA:
            call.remark = _WITHOUT_ALPHA
        return call

    return Meaning(keys, spell)
