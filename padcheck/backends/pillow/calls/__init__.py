"""Pillow's calls, as people paste them."""

from __future__ import annotations

from padcheck.backends.calls.reader import Function, Reader, refused
from padcheck.backends.calls.syntax import CallProblem, Invocation, Name, is_tensor_name
from padcheck.backends.pillow.calls import borders, sizes
from padcheck.backends.pillow.flags import NUMBERS

_ANY_PLACES = refused("it reads at any places, and a case reads each axis by itself")
_METHODS = {
    "resize": Function("resize", "size, resample=None, box=None, reducing_gap=None", sizes.resize),
    "thumbnail": Function("resize", "size, resample=3, reducing_gap=2.0", sizes.thumbnail),
    "reduce": Function("avg_pool", "factor, box=None", borders.reduce),
    "crop": Function("pad", "box=None", borders.crop_to_box),
    "transform": _ANY_PLACES,
    "rotate": _ANY_PLACES,
    "filter": refused("its filter is an object, and padcheck builds none"),
}
_CENTERING = "centering=(0.5, 0.5)"
_FUNCTIONS = {
    "expand": Function("pad", "image, border=0, fill=0", borders.expand),
    "crop": Function("pad", "image, border=0", borders.crop_border, owns_name=False),
    "scale": Function("resize", "image, factor, resample=3", sizes.scale),
    "contain": Function("resize", "image, size, method=3", sizes.contain),
    "cover": Function("resize", "image, size, method=3", sizes.cover),
    "pad": Function("resize", f"image, size, method=3, color=None, {_CENTERING}", sizes.pad),
    "fit": Function("resize", f"image, size, method=3, bleed=0.0, {_CENTERING}", sizes.fit),
    "deform": _ANY_PLACES,
}


def _as_a_method(invocation: Invocation, bare: bool) -> Invocation:
    """`Image.Image.resize(img, size)`, and the looser `Image.resize`, are `img.resize(size)`."""
    positional = invocation.positional
    starts_with_tensor = any(map(is_tensor_name, positional[:1]))
    has_size_next = any(isinstance(each, list | tuple) for each in positional[1:2])
    if invocation.callee == "img.resize" and starts_with_tensor and has_size_next:
        remedy = "for another framework's, write tf.image.resize or jax.image.resize"
        raise CallProblem(f"is an image's method, and takes no tensor; {remedy}")
    if not invocation.callee.startswith("Image."):
        return invocation
    method = invocation.callee.rpartition(".")[2]
    return invocation._replace(callee=f"img.{method}", positional=positional[starts_with_tensor:])


def _on_any_image(invocation: Invocation) -> Invocation | None:
    """Arrays have a resize too, so it is Pillow's only with one of Pillow's filters."""
    method = invocation.callee.rpartition(".")[2]
    arguments = [*invocation.positional, *invocation.keywords.values()]
    names = {READER.own_name(each.text) for each in arguments if isinstance(each, Name)}
    is_pillows = method == "thumbnail" or (method == "resize" and names & READER.constants.keys())
    return invocation._replace(callee=f"img.{method}") if is_pillows else None


READER = Reader(
    "Pillow",
    width_first=True,
    prefixes={
        **dict.fromkeys(["img.", "im.", "image."], "img."),
        **dict.fromkeys(["Image.", "PIL.Image.", "Image.Image.", "PIL.Image.Image."], "Image."),
        **dict.fromkeys(["ImageOps.", "PIL.ImageOps."], "ImageOps."),
        "Resampling.": "Image.Resampling.",
    },
    functions={
        **{f"img.{name}": each for name, each in _METHODS.items()},
        **{f"Image.{name}": each._replace(owns_name=False) for name, each in _METHODS.items()},
        **{f"ImageOps.{name}": each for name, each in _FUNCTIONS.items()},
    },
    constants={
        f"{holder}.{name}": number
        for holder in ("Image", "Image.Resampling")
        for name, number in NUMBERS.items()
    },
    prepare=_as_a_method,
    as_method=_on_any_image,
)
