"""OpenCV's reader against the installed OpenCV."""

import random
import re

import pytest
from helpers import needs, results_on, script_agrees_with_verdict
from pasting import Sample, causes_among, pasted

from padcheck import api
from padcheck.backends.calls.signature import signature_of
from padcheck.backends.opencv.calls import READER

pytestmark = pytest.mark.heavy

READ = {name: function for name, function in READER.functions.items() if function.op}
FLAGS = [name for name in READER.constants if "INTER_" in name]
# INTER_NEAREST_EXACT samples by the sizes and not by fx and fy.
CAUSES = {None, "area-two-cells", "scale-recomputed", "tie-rounding"}


class Draw(random.Random):
    """Each method is named after a function, and gives its arguments and the keys beside it."""

    def pair(self, least, most):
        return self.randint(least, most), self.randint(least, most)

    def some(self, **options):
        return "".join(f", {key}={value}" for key, value in options.items() if self.random() < 0.5)

    def border(self, *more):
        return (
            f"cv2.BORDER_{self.choice(['REFLECT', 'REFLECT_101', 'DEFAULT', 'REPLICATE', *more])}"
        )

    def window(self):
        """Its width and height, and its options."""
        size = self.pair(1, 5)
        anchor = tuple(self.randint(-1, length - 1) for length in size)
        return size, self.some(anchor=anchor, borderType=self.border("CONSTANT"))

    def resize(self, shape):
        fx, fy = (self.choice([0.5, 0.6, 0.75, 1, 1.5, 2, 2.3]) for _ in "xy")
        size = self.choice(
            [self.pair(1, 14), f"None, fx={fx}, fy={fy}", f"(0, 0), None, {fx}, {fy}"]
        )
        return f"{size}, interpolation={self.choice([*FLAGS, 1])}", {}

    def copyMakeBorder(self, shape):
        sides = ", ".join(str(self.randint(0, 9)) for _ in range(4))
        value = self.choice([(7, 7, 7), [-1.5] * 4, 7 if len(shape) == 2 else 0])
        return f"{sides}, {self.border('CONSTANT', 'WRAP')}{self.some(value=value)}", {}

    def getRectSubPix(self, shape):
        size = self.pair(1, 7)
        centre = tuple(self.randint(0, 4 * (cells - 1)) / 4 for cells in shape[1::-1])
        past_the_top = centre[1] < (size[1] - 1) / 2
        if past_the_top and centre[0] + (size[0] - 1) / 2 >= shape[1] - 1:
            return self.getRectSubPix(shape)  # OpenCV gets that corner wrong.
        return f"{size}, {centre}", {}

    def blur(self, shape):
        return "{}{}".format(*self.window()), {}

    def boxFilter(self, shape):
        size, options = self.window()
        return f"-1, {size}{options}{self.some(normalize=self.choice([True, False, 0]))}", {}

    def filter2D(self, shape, kernels="w"):
        size, options = self.window()
        depth = self.choice([-1, "cv2.CV_32F"])
        return f"{depth}, {kernels}{options}{self.some(delta=2.5)}", {"filter": size[::-1]}

    def sepFilter2D(self, shape):
        arguments, keys = self.filter2D(shape, "along_x, along_y")
        return arguments, keys | {"weights": "ramp"}

    def dilate(self, shape):
        if self.random() < 0.3:
            return f"None{self.some(iterations=self.randint(0, 3))}", {}
        size, options = self.window()
        more = self.some(borderValue=(3, 3, 3)) if options else self.some(iterations=2)
        return f"ones{options}{more}", {"filter": size[::-1]}

    def pyrDown(self, shape):
        return f"None{self.some(borderType=self.border('WRAP'))}", {}


def sample(draw, name):
    channels = [] if "ilter2D" in name else draw.choice([[], [1], [3]])
    shape = [draw.randint(2, 9), draw.randint(2, 9), *channels]
    arguments, keys = getattr(draw, name.removeprefix("cv2."))(shape)
    call, (height, width) = f"{name}(x, {arguments})", keys.get("filter", (0, 0))
    lines = [
        f"ones = np.ones(({height}, {width}), np.uint8)",
        f"along_x, along_y = (np.arange(1, n + 1, dtype='f4') for n in ({width}, {height}))",
        "w = w[0, 0]" if name == "cv2.filter2D" else "",
        f"y = np.atleast_{len(shape)}d({call})",
    ]
    return Sample(call, shape, keys, "\n".join(lines))


def samples(seed, each):
    draw = Draw(seed)
    return [sample(draw, name) for name in [*READ, *["cv2.resize"] * 4] for _ in range(each)]


def test_the_parameters_and_constants_are_opencvs_own():
    needs("opencv")
    import cv2

    for name, function in READ.items():
        usage = getattr(cv2, name.removeprefix("cv2.")).__doc__.partition(" ->")[0]
        ours = signature_of(function.parameters)
        assert list(ours.names) == re.findall(r"\w+", usage)[1:]
        assert ours.defaults.keys() == set(re.findall(r"\[, (\w+)", usage))
    for name, number in READER.constants.items():
        assert getattr(cv2, name.removeprefix("cv2.")) == number


def test_random_calls_give_the_reference_or_a_named_cause(session_of):
    causes = causes_among(session_of("opencv"), samples(seed=1, each=30))
    assert causes.keys() <= CAUSES
    assert causes[None] > 0.9 * causes.total()


def test_a_patch_past_the_top_right_corner_repeats_the_wrong_column():
    needs("opencv")
    made = pasted("cv2.getRectSubPix(x, (3, 3), (3, 0))", [3, 4], input="ramp")
    assert made.answer(made.tensors()).values.ravel()[:3].tolist() == [3, 4, 4]
    (result,) = results_on("opencv", [made])
    assert (result.verdict, result.output.values.ravel()[:3].tolist()) == ("value", [3, 3, 3])


def test_a_flag_in_the_place_of_dst_really_is_ignored(session_of):
    misplaced = Sample("cv2.resize(x, (7, 5), cv2.INTER_CUBIC)", [3, 4])
    assert causes_among(session_of("opencv"), [misplaced]) == {None: 1}


def test_pasted_steps_run_beside_plain_ones():
    needs("opencv")
    steps = [
        {"call": "cv2.resize(x, (7, 5))"},
        {"op": "pad", "pad": 1},
        {"call": "cv2.dilate(x, None)"},
    ]
    chains = [api.case(shape=[3, 4, count], layout="HWC", steps=steps) for count in (1, 3)]
    assert [result.verdict for result in results_on("opencv", chains)] == ["ok", "ok"]


def test_a_script_has_the_call_as_it_was_pasted(session_of):
    made = pasted("cv.sepFilter2D(img, -1, kx, ky, delta=1)", [5, 6], filter=[3, 2])
    script = script_agrees_with_verdict(session_of("opencv"), made)
    assert "cv2.sepFilter2D(x[0, 0], -1, kernel_x, kernel_y, delta=1)" in script.text
