"""Live models, against what torch itself computes."""

import numpy as np
import pytest

from padcheck import api
from padcheck.backends.model import case_of
from padcheck.drivers.audit.cases import case_from, file_keys_of

pytestmark = [
    pytest.mark.heavy,
    pytest.mark.filterwarnings("ignore::UserWarning", "ignore::DeprecationWarning"),
]

CALLS = [
    ("nn.Conv1d(4, 6, 3, 2, 1, 2, 2, bias=False)", (1, 4, 9)),
    ("nn.Conv2d(2, 2, (2, 3), padding='same', bias=False)", (2, 5, 6)),
    ("nn.Conv2d(2, 2, (2, 3), padding='same', padding_mode='circular', bias=False)", (1, 2, 5, 6)),
    ("nn.Conv3d(1, 2, 2, (1, 2, 3), (0, 1, 2), padding_mode='replicate', bias=False)", (1, 1, 3, 4, 5)),
    ("nn.ConvTranspose2d(4, 6, 3, (2, 3), 1, (0, 2), groups=2, bias=False)", (1, 4, 3, 4)),
    ("torch.jit.trace(nn.ConvTranspose1d(2, 3, 3, 2, 1, 1, bias=False), torch.ones(1, 2, 4))", (1, 2, 4)),
    ("nn.MaxPool2d((2, 3), 2, (0, 1), (2, 1), ceil_mode=True)", (1, 1, 8, 8)),
    ("lambda x: F.max_pool1d(x, 3, return_indices=True)[0]", (1, 2, 8)),
    ("nn.AvgPool2d(3, 2, 1, True, False)", (1, 1, 6, 7)),
    ("lambda x: F.avg_pool3d(x, 2, 1, 1, divisor_override=3)", (1, 1, 3, 3, 3)),
    ("nn.AdaptiveAvgPool2d((None, 3))", (1, 1, 4, 7)),
    ("nn.AdaptiveMaxPool1d(3)", (1, 1, 7)),
    ("nn.Upsample(scale_factor=(1.5, 0.7))", (1, 1, 5, 8)),
    ("nn.Upsample(scale_factor=1.5, mode='linear', recompute_scale_factor=True)", (1, 1, 5)),
    ("nn.Upsample((3, 4, 5), mode='trilinear', align_corners=True)", (1, 1, 2, 2, 3)),
    ("lambda x: F.interpolate(x, (3, 4), mode='nearest-exact')", (1, 1, 5, 7)),
    ("lambda x: F.interpolate(x, (3, 4), mode='bicubic', antialias=True)", (1, 1, 8, 9)),
    ("lambda x: F.interpolate(x, 3, mode='area')", (1, 1, 8)),
    ("lambda x: torch.ops.aten.upsample_linear1d(x, [7], False, 1.5)", (1, 1, 5)),
    ("nn.ReflectionPad2d((1, 2, 0, 3))", (1, 1, 4, 4)),
    ("lambda x: F.pad(x, (0, 0, 1, 2, -1, 0), value=-torch.inf)", (1, 4, 4, 2)),
    ("lambda x: torch.ops.aten.replication_pad1d(x, [2, 1])", (1, 1, 4)),
    ("lambda x: F.max_unpool2d(*F.max_pool2d(x, 2, return_indices=True), 2, output_size=(5, 5))", (1, 1, 5, 5)),
]  # fmt: skip


def module_of(torch, source):
    made = eval(source, {"torch": torch, "nn": torch.nn, "F": torch.nn.functional})

    class Function(torch.nn.Module):
        def forward(self, x):
            return made(x)

    return made if isinstance(made, torch.nn.Module) else Function()


def layers_at(model, *shape):
    return model.layers({model.inputs[0].name: shape})


@pytest.mark.parametrize(("source", "shape"), CALLS)
def test_a_layer_is_read_as_what_it_computes(torch, live, source, shape):
    module = module_of(torch, source)
    layers = layers_at(live(module), *shape)
    assert layers.unread == layers.stops == []
    x, weights = torch.rand(shape), [each.detach() for each in module.parameters()]
    layer = layers.read[-1]
    for case in case_of(layer.keys), case_from(file_keys_of(layer, whole=True)):
        np.testing.assert_allclose(api.reference(case, x, *weights), module(x).detach(), atol=1e-5)


def test_padding_is_what_it_is_at_each_size_and_layers_go_by_their_modules(models, live):
    model = live(models.Same())
    assert model.inputs == [("image", None)]
    for size, cells in (8, [0, 1]), (9, [1, 1]), (10, [0, 1]), (4001, [1, 1]):
        pad, conv, *pools = layers_at(model, 1, 3, size, size).read
        assert pad.keys["pad"] == [cells, cells]
        assert conv.before.node == pad.node == "stem.pad"
        assert [each.node for each in (conv, *pools)] == ["stem", "max_pool2d", "max_pool2d_1"]
    assert conv.call(conv.keys | {"out_channels": 24}).text == (
        "nn.Conv2d(in_channels=3, out_channels=24, kernel_size=3, stride=2)"
    )


def test_a_model_stops_at_just_the_sizes_at_which_torch_does(models, live):
    model = live(models.UNet())
    stops = {size: layers_at(model, 1, 1, size, size).stops for size in range(1, 8)}
    assert {size: each[0][0] for size, each in stops.items() if each} == {
        1: "down", 3: "cat", 5: "cat", 7: "cat"
    }  # fmt: skip


@pytest.mark.parametrize("shape", [(1, 8, 8, 3), (1, 3, 8, 8, 8)])
def test_an_input_of_the_wrong_kind_is_no_finding(torch, live, shape):
    with pytest.raises(RuntimeError, match=r"[Ee]xpected"):
        layers_at(live(torch.nn.Conv2d(3, 1, 1)), *shape)


def test_a_lazy_module_gets_its_weights_first(torch, live):
    model = live(torch.nn.LazyConv1d(4, 3))
    for size in 5, 6:
        layers = layers_at(model, 1, 2, size)
        assert (layers.stops, layers.flows[-1].shape) == ([], (1, 4, size - 2))


def test_a_model_that_needs_its_data_is_really_run(models, live):
    model = live(models.Detector())
    for size in 6, 7, 8, 7:
        layers = layers_at(model, 1, 1, size, size)
        assert [each.keys["shape"][-1] for each in layers.read] == [size, size - 2]
        assert layers.stops == []


def test_quantised_layers_keep_their_scales(models, live):
    layers = layers_at(live(models.quantised()), 1, 2, 8, 8)
    conv, pool = (each.keys for each in layers.read)
    assert (conv["stride"], conv["pad"], conv["out_channels"]) == ([2, 2], [1, 1], 4)
    assert (conv["dtype"], conv["quant"]) == ("uint8", {"scale": 0.25, "zero_point": 100})
    assert pool["quant"] == {"scale": 0.5, "zero_point": 7}
    assert [flow.role for flow in layers.flows] == [
        "input",
        "copy",
        "window",
        "rectifier",
        "window",
    ]


def test_an_unpool_that_guesses_its_size_is_read_so(torch, live):
    source = "lambda x: F.max_unpool2d(*F.max_pool2d(x, 3, 2, return_indices=True), 3, 2)"
    layers = layers_at(live(module_of(torch, source)), 1, 1, 4, 3)
    assert (layers.read[-1].keys["pass_size"], layers.flows[-1].shape) == (False, (1, 1, 3, 3))


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("lambda x: F.unfold(x, 2)", "no case for im2col"),
        ("lambda x: F.pad(x, (1, 1, 1, 1, 1, 1, 1, 1))", "can't be the spatial ones"),
        ("lambda x: F.max_pool2d(x.double(), 2)", "no cases in float64"),
    ],
)
def test_a_layer_without_a_case_is_listed(torch, live, source, reason):
    layers = layers_at(live(module_of(torch, source)), 1, 1, 4, 4)
    ((_, why),) = layers.unread
    assert reason in why
    assert (layers.read, layers.flows[-1].role) == ([], "unread")


def test_writing_into_a_view_changes_the_flow_of_the_whole(torch, live):
    source = "lambda x: (x[:, :, 1:].relu_(), F.max_pool2d(x, 2))"
    start, part, rectified, whole, pool = layers_at(
        live(module_of(torch, source)), 1, 1, 4, 4
    ).flows
    assert part.spans == (range(1), range(1), range(1, 4), range(4))
    assert (whole.role, whole.inputs, pool.inputs) == ("other", (start, rectified), (whole,))
