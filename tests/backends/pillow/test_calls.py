"""What Pillow's calls mean, without Pillow."""

import pytest
from pasting import pasted, problem_with

ROW, COLOUR = [1, 4], [4, 4, 3]


@pytest.mark.parametrize(
    ("call", "right"),
    [
        ("img.resize((2, 1), Image.BILINEAR)", [12 / 7, 23 / 7]),
        ("im.resize((2, 1), resample=Image.Resampling.NEAREST)", [2, 4]),
        ("Image.resize(img, (2, 1), PIL.Image.BOX)", [1.5, 3.5]),
        # The filter reads cells outside the box too.
        ("img.resize((4, 1), Image.BILINEAR, (1, 0, 3, 1))", [1.75, 2.25, 2.75, 3.25]),
        ("img.reduce(3)", [2, 4]),
        ("img.reduce(2, (1, 0, 4, 1))", [2.5, 4]),
        ("img.crop((2, 0, 5, 1))", [3, 4, 0]),
        ("ImageOps.expand(img, (1, 0, 0, 0), fill='white')", [255, 1, 2, 3, 4]),
        ("ImageOps.crop(img, (1, 0))", [2, 3]),
        ("ImageOps.fit(img, (2, 1))", [2, 3]),
        ("ImageOps.pad(img, (7, 1), color=9)", [9, 9, 1, 2, 3, 4, 9]),
    ],
)
def test_an_everyday_call(call, right):
    made = pasted(call, ROW, input="ramp")
    assert made.answer(made.tensors()).values.ravel().tolist() == pytest.approx(right)


def test_the_default_filter_is_an_antialiased_bicubic():
    made = pasted("img = img.resize((320, 240))", [375, 500, 3])
    assert (made.layout, made.size) == ("HWC", (240, 320))
    assert (made.method, made.cubic_a, made.antialias) == ("cubic", -0.5, True)


@pytest.mark.parametrize(
    ("call", "size"),
    [
        ("img.thumbnail((224, 224))", (168, 224)),
        ("img.thumbnail((600, 600))", (375, 500)),
        ("ImageOps.contain(img, (600, 600))", (450, 600)),
        ("ImageOps.cover(img, (224, 224))", (224, 299)),
        ("ImageOps.scale(img, 0.5)", (188, 250)),
    ],
)
def test_a_size_that_pillow_works_out(call, size):
    assert pasted(call, [375, 500]).size == size


def test_a_small_thumbnail_is_reduced_first():
    pool, resize = pasted("img.thumbnail((64, 64))", [375, 500]).chain
    assert (pool.filter, pool.y_shape[2:], resize.y_shape[2:]) == ((3, 3), (125, 167), (48, 64))
    assert resize.scale == pytest.approx((0.384, 0.384))


@pytest.mark.parametrize(
    ("call", "shape", "says"),
    [
        ("img.resize((2, 2))", [1, 3, 4, 4], "its input is HW or HWC"),
        ("img.resize(2)", ROW, "size: got 2"),
        ("img.resize((2, 2), Image.ANTIALIAS)", ROW, "write Image.LANCZOS"),
        ("img.resize((2, 2), Image.Resampling.MKS2021)", ROW, "Magic Kernel Sharp"),
        ("img.resize((2, 1), box=(1, 0, 4, 1))", ROW, "box: it starts between two cells"),
        ("img.resize((2, 1), box=(0, 0, 5, 1))", ROW, "within the image"),
        ("img.crop((3, 0, 1, 1))", ROW, "ends before it starts"),
        ("ImageOps.expand(img, 1, 9)", COLOUR, "write (9, 9, 9)"),
        ("ImageOps.expand(img, 1, (1, 2, 3))", COLOUR, "a colour of its own"),
        ("ImageOps.fit(img, (3, 1))", ROW, "its crop starts between two cells"),
        ("img.rotate(45)", ROW, "it reads at any places"),
    ],
)
def test_a_call_that_is_refused(call, shape, says):
    assert says in problem_with(call, shape)
