"""Pillow's reader against the installed Pillow."""

import inspect
import random

import pytest
from helpers import needs, results_on, script_agrees_with_verdict
from pasting import Sample, causes_among, pasted

from padcheck import api
from padcheck.backends.calls.signature import signature_of
from padcheck.backends.pillow.calls import READER

pytestmark = pytest.mark.heavy

READ = {
    name: function
    for name, function in READER.functions.items()
    if function.op and not name.startswith("Image.")
}
FILTERS = ["NEAREST", "BOX", "BILINEAR", "HAMMING", "BICUBIC", "LANCZOS"]
CAUSES = {None, "tie-rounding"}


class Draw(random.Random):
    def pair(self, least, most):
        return self.randint(least, most), self.randint(least, most)

    def filter(self):
        return f"Image.{self.choice(['', 'Resampling.'])}{self.choice(FILTERS)}"

    def box(self, height, width):
        left, top = self.randint(0, width - 1), self.randint(0, height - 1)
        return left, top, self.randint(left + 1, width), self.randint(top + 1, height)

    def arguments(self, name, height, width):
        """Those that the call needs, and those that it may have."""
        size, gap = self.pair(3, 16), self.choice([None, 1, 1.5, 3.0])
        border = self.choice([self.randint(-1, 1), self.pair(0, 1), self.pair(-2, 1) * 2])
        centering = tuple(self.choice([0, 0.5, 1]) for _ in "xy")
        if name == "img.resize" and self.random() < 0.3:
            left, top, right, bottom = box = self.box(height, width)
            enlarged = self.randint(1, 3) * (right - left), self.randint(1, 3) * (bottom - top)
            return [enlarged, self.filter(), box], {}
        return {
            "img.resize": ([size], {"resample": self.filter(), "reducing_gap": gap}),
            "img.thumbnail": ([self.pair(1, 9)], {"resample": self.filter(), "reducing_gap": gap}),
            "img.reduce": ([self.choice([3, self.pair(1, 5)])], {"box": self.box(height, width)}),
            "img.crop": ([(*self.pair(-3, 3), self.randint(8, 60) / 2, self.randint(4, 30))], {}),
            "ImageOps.expand": ([border], {"fill": self.choice([0, "'white'", "(2.5, 2.5, 2.5)"])}),
            "ImageOps.crop": ([], {"border": border}),
            "ImageOps.scale": ([self.choice([0.3, 0.5, 1, 1.5])], {"resample": self.filter()}),
            "ImageOps.contain": ([size], {"method": self.filter()}),
            "ImageOps.cover": ([size], {"method": self.filter()}),
            "ImageOps.pad": ([size, self.filter()], {"color": "'white'", "centering": centering}),
            # No cause follows how NEAREST and BOX round a tie within a box.
            "ImageOps.fit": ([size, f"Image.{self.choice(FILTERS[2:])}", 0, (0, 0)], {}),
        }[name]


def sample(draw, name):
    height, width = draw.pair(6, 24)
    needed, options = draw.arguments(name, height, width)
    pieces = ["img"] * name.startswith("ImageOps") + list(map(str, needed))
    pieces += [f"{key}={value}" for key, value in options.items() if draw.random() < 0.7]
    call = f"{name}({', '.join(pieces)})"
    # A float image has one channel, and thumbnail returns None.
    one = f"lambda img: np.asarray({call.replace('(2.5, 2.5, 2.5)', '2.5')} or img)"
    if "2.5, 2.5" not in call and draw.random() < 0.7:
        return Sample(call, [height, width], code=f"y = ({one})(Image.fromarray(x))")
    code = f"y = np.dstack(list(map({one}, map(Image.fromarray, x.transpose(2, 0, 1)))))"
    return Sample(call, [height, width, 3], code=code)


def samples(seed, each):
    draw = Draw(seed)
    return [sample(draw, name) for name in [*READ, *["img.resize"] * 3] for _ in range(each)]


def test_the_parameters_and_constants_are_pillows_own():
    needs("pillow")
    from PIL import Image, ImageOps

    for name, function in READ.items():
        holder, _, last = name.partition(".")
        own = inspect.signature(getattr(Image.Image if holder == "img" else ImageOps, last))
        ours = signature_of(function.parameters)
        pairs = [(each, ours.defaults.get(each, inspect.Parameter.empty)) for each in ours.names]
        theirs = [(each.name, each.default) for each in own.parameters.values()]
        assert pairs == theirs[holder == "img" :]
    for name, number in READER.constants.items():
        assert getattr(Image, name.rpartition(".")[2]) == number


def test_random_calls_give_the_reference_or_a_named_cause(session_of):
    causes = causes_among(session_of("pillow"), samples(seed=1, each=25))
    assert causes.keys() == CAUSES
    assert causes[None] > 0.9 * causes.total()


def test_everyday_calls_on_a_photo_are_right():
    needs("pillow")
    calls = ["img.resize((224, 224), Image.BILINEAR)", "img.thumbnail((64, 64))"]
    cases = [pasted(call, [375, 500]) for call in calls]
    assert [result.verdict for result in results_on("pillow", cases)] == ["ok", "ok"]


def test_a_mean_that_cancels_to_zero_is_right():
    needs("pillow")
    made = pasted("img.resize((1, 1), Image.BOX)", [18, 11])
    (result,) = results_on("pillow", [made])
    assert (result.output.values.ravel().tolist(), result.verdict) == ([0], "ok")


def test_pasted_steps_run_beside_plain_ones():
    needs("pillow")
    steps = [{"call": "img.resize((7, 5))"}, {"op": "pad", "pad": 1}, {"call": "img.reduce(2)"}]
    (result,) = results_on("pillow", [api.case(shape=[3, 4, 3], layout="HWC", steps=steps)])
    assert result.verdict == "ok"
    assert "each channel ran as an image of its own" in result.remarks[0]


def test_a_script_has_the_call_as_it_was_pasted(session_of):
    made = pasted("ImageOps.pad(photo, (8, 8), color=(9, 9, 9))", [5, 6, 3])
    script = script_agrees_with_verdict(session_of("pillow"), made)
    assert "ImageOps.pad(img, (8, 8), color=9.0)" in script.text
