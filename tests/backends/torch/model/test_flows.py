"""What a diff must see of the ops that are no window layers."""

import pytest

from padcheck.drivers.diff.models.compare import compare

pytestmark = [
    pytest.mark.heavy,
    pytest.mark.filterwarnings("ignore::UserWarning", "ignore::DeprecationWarning"),
]

SHAPE = (1, 2, 4, 6)
NEAREST = "F.interpolate(x, scale_factor=2)"
SUM = "F.avg_pool2d(x, 2, divisor_override=1)"
MEAN = "F.avg_pool2d(x, 2)"


@pytest.fixture
def module(torch):
    """module(source) computes that of x, after a pool that says which axes are spatial."""
    import torch.ao.quantization.fx._decomposed

    names = {"torch": torch, "F": torch.nn.functional, "ops": torch.ops.quantized_decomposed}

    class Module(torch.nn.Module):
        def __init__(self, source):
            super().__init__()
            self.function = eval(f"lambda x: {source}", names)

        def forward(self, x):
            return self.function(torch.max_pool2d(x, 3, 1, 1))

    return Module


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (NEAREST, "x.repeat_interleave(2, 2).repeat_interleave(2, -1)"),
        (NEAREST, "x[:, :, :, None, :, None].expand(-1, -1, -1, 2, -1, 2).reshape(1, 2, 8, 12)"),
        (NEAREST, "x.view(1, 2, 4, 1, 6, 1).repeat(1, 1, 1, 2, 1, 2).view(1, 2, 8, 12)"),
        (NEAREST, "x.view(1, 2, 4, 1, 6, 1).tile(2, 1, 2).view(1, 2, 8, 12)"),
        ("F.interpolate(x, scale_factor=2, mode='bilinear')", "x.repeat_interleave(2, 2).repeat_interleave(2, 3)"),
        (SUM, f"{MEAN} * 4"),
        (SUM, f"4 * {MEAN}"),
        (SUM, f"{MEAN}.div_(0.25)"),
        (SUM, f"{MEAN} * 2"),
        (SUM, f"{MEAN} / 4"),
    ],
)  # fmt: skip
def test_layers_agree_just_where_torch_says_so(torch, live, module, a, b):
    x = torch.rand(SHAPE)
    found = compare(*[live(module(each)).layers({"x": SHAPE}) for each in (a, b)], {})
    assert (found.compared, found.unpaired) == (2, [])
    assert (found.parted == []) == torch.allclose(module(a)(x), module(b)(x))


def test_whole_images_side_by_side_are_no_upsampling(live, module):
    a, b = (live(module(each)).layers({"x": SHAPE}) for each in (NEAREST, "x.repeat(1, 1, 2, 2)"))
    assert compare(a, b, {}).compared == 1


def test_a_program_is_followed_through_repeats_at_another_size(torch, exported, module):
    model = module("(x.repeat_interleave(2, -1).tile(3, 1) / 4).repeat_interleave(2)")
    flows = exported(model, SHAPE).layers({"x": (1, 2, 5, 7)}).flows
    assert flows[-1].shape == model(torch.rand(1, 2, 5, 7)).shape
    assert [each.cells() for flow in flows for each in flow.constants] == [4]


@pytest.mark.parametrize(
    ("source", "value"),
    [
        ("F.pad(torch.quantize_per_tensor(x, 0.5, 100, torch.quint8), (1, 1)).dequantize()", 0),
        ("F.pad(torch.quantize_per_tensor(x, 0.5, 100, torch.quint8), (1, 1), value=2).dequantize()", 2),
        ("(F.pad(torch.quantize_per_tensor(x, 0.5, 100, torch.quint8).int_repr(), (1, 1)) - 100.0) / 2", -50),
        ("ops.dequantize_per_tensor(F.pad(ops.quantize_per_tensor(x, *{0}), (1, 1)), *{0})", -50),
        ("ops.dequantize_per_tensor(F.pad(ops.quantize_per_tensor(x, *{0}), (1, 1), value=100), *{0})", 0),
    ],
)  # fmt: skip
def test_a_quantised_pads_value_is_a_real_number(torch, live, module, source, value):
    model = module(source.format("(0.5, 100, 0, 255, torch.uint8)"))
    _, pad = (flow.keys for flow in live(model).layers({"x": SHAPE}).flows if flow.keys)
    assert pad.get("value", 0) == value == model(torch.rand(SHAPE))[0, 0, 0, 0]
