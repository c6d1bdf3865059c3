"""Programs that torch really exported, against its runs of the same models."""

import pytest

pytestmark = [pytest.mark.heavy, pytest.mark.filterwarnings("ignore::UserWarning", "ignore::FutureWarning")]  # fmt: skip


def layers_at(model, *shape):
    return model.layers({model.inputs[0].name: shape})


def outline(layers):
    return [(f.role, f.shape, f.axes, f.spans, f.keys, len(f.inputs)) for f in layers.flows]


def test_at_any_size_it_has_the_layers_and_flows_of_the_live_model(models, live, exported):
    model = models.Varied()
    program, running = exported(model, (1, 3, 12, 12)), live(model)
    for size in (12, 12), (9, 14), (3, 31):
        read, traced = layers_at(program, 1, 3, *size), layers_at(running, 1, 3, *size)
        assert read.unread == read.stops == []
        assert outline(read) == outline(traced)
        assert [each.node for each in read.read] == [each.node for each in traced.read]
        assert bool(read.notes) == (size != (12, 12))
    assert "only with x of 1×3×12×12" in read.notes[0]
    assert [flow.role for flow in read.flows] == [
        "input", "window", "cellwise", "rectifier", "window", "cellwise", "window", "slice", "slice",
        "window", "window", "concat", "slice", "mean", "rectifier", "cellwise", "window", "transpose",
        "other", "cellwise", "reshape", "other", "transpose", "window",
    ]  # fmt: skip
    assert layers_at(program, 1, 3, 2, 2).stops[0][0] == "mirrored"


def test_padding_stays_frozen_unless_the_axes_are_dynamic(models, exported):
    frozen, pad = layers_at(exported(models.Same(), (1, 3, 8, 8)), 1, 3, 11, 11), [1, 1]
    assert frozen.read[0].keys["pad"] == [[0, 1], [0, 1]]
    program = exported(models.Same(), (1, 3, 16, 16), dynamic=(2, 3))
    assert program.inputs == [("image", (1, 3, "", ""))]
    dynamic = layers_at(program, 1, 3, 11, 11)
    assert (dynamic.read[0].keys["pad"], dynamic.notes) == ([pad, pad], [])
    assert "export_shape" not in dynamic.read[0].keys
    assert dynamic.read[2].keys["export_shape"] == [1, 40, 8, 8]


def test_it_stops_where_the_graph_would(models, exported):
    program = exported(models.UNet(), (1, 1, 4, 4))
    assert layers_at(program, 1, 1, 6, 8).stops == []
    assert layers_at(program, 1, 1, 1, 8).stops[0][0] == "down"
    odd = layers_at(program, 1, 1, 5, 4)
    assert odd.stops == [("cat", "its inputs, 1×1×5×4 and 1×1×4×4, don't fit together")]
    assert odd.unread == [("head", "its input's shape isn't known after cat")]


def test_what_decomposing_took_apart_is_listed(torch, exported):
    nn = torch.nn
    layers = nn.Conv1d(1, 2, 3, 2), nn.ReflectionPad1d(1), nn.AvgPool1d(2), nn.AdaptiveAvgPool1d(1)
    found = layers_at(exported(nn.Sequential(*layers), (1, 1, 9), core=True), 1, 1, 9)
    assert [(each.node, each.keys["op"]) for each in found.read] == [
        ("0", "conv"),
        ("2", "avg_pool"),
    ]
    ((node, reason),) = found.unread
    assert (node, reason.split(";")[0]) == ("1", "export decomposed this pad into other ops")
    assert "mean" in [flow.role for flow in found.flows]


def test_both_branches_of_a_cond_are_read(torch, exported):
    functional = torch.nn.functional

    class Branching(torch.nn.Module):
        def forward(self, x):
            ways = (
                lambda x: functional.max_pool2d(x, 3, 1, 1),
                lambda x: functional.avg_pool2d(x, 3, 1, 1),
            )
            return functional.pad(torch.cond(x.sum() > 0, *ways, (x,)), (1, 1))

    layers = layers_at(exported(Branching(), (1, 1, 4, 4)), 1, 1, 6, 6)
    assert [(each.keys["op"], each.keys["shape"][-1]) for each in layers.read] == [
        ("max_pool", 6), ("avg_pool", 6), ("pad", 6)
    ]  # fmt: skip


def test_a_size_that_depends_on_the_data_loses_only_the_shapes_that_have_it(torch, exported):
    class Masking(torch.nn.Module):
        def forward(self, x):
            kept = x[x[:, 0, 0] > 0]
            return torch.nn.functional.max_pool1d(x + kept.sum(0), 2)

    program = exported(Masking(), (2, 1, 4))
    assert [each.node for each in layers_at(program, 2, 1, 4).read] == ["max_pool1d"]
    assert layers_at(program, 2, 1, 6).unread[0][0] == "max_pool1d"


def test_a_convolution_of_an_empty_crop_stops_it(torch, live, exported):
    class Cropping(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.conv = torch.nn.Conv1d(1, 1, 3, padding=2)

        def forward(self, x):
            return self.conv(x[..., 2:-2].relu())

    with pytest.raises(RuntimeError):
        Cropping()(torch.zeros(1, 1, 4))
    assert layers_at(live(Cropping()), 1, 1, 4).stops[0][0] == "conv"
    stops = layers_at(exported(Cropping(), (1, 1, 8)), 1, 1, 4).stops
    assert stops == [("conv", "its input, 1×1×0, is empty because slice leaves no cells")]  # fmt: skip
