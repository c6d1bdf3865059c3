"""Sizes, stops and flows, against Caffe itself where it has the layers."""

import json
import subprocess

import pytest
from caffe_nets import C3D, FCN, PSPNET, SEGNET, STOCK, layer, net
from helpers import needs, results_on, write

from padcheck.backends.model import case_of
from padcheck.backends.model_files import load_model
from padcheck.backends.registry import backend_from
from padcheck.drivers.audit.audit import read_audit
from padcheck.formats.cases.load import case_from_keys
from padcheck.formats.cases.write import case_keys

SIZES = [(1, 1), (2, 2), (2, 9), (8, 8), (9, 12), (15, 17), (16, 24), (56, 56)]
SHAPES_IN_CAFFE = """
import json, os, sys, caffe
for path in sys.argv[1:]:
    if not os.fork():  # Caffe refuses by aborting.
        net = caffe.Net(path, caffe.TEST)
        net.forward()
        shapes = [net.blobs[tops[-1]].data.shape for tops in net.top_names.values() if tops]
        print(json.dumps(dict(zip(net.top_names, shapes))), flush=True)
        os._exit(0)
    if os.wait()[1]:
        print("null", flush=True)
"""


def read(tmp_path, shape, *layers):
    model = load_model(write(tmp_path / "net.prototxt", net(shape, *layers)))
    return model.layers({"data": model.inputs[0].axes})


def shapes_of(layers):
    return {flow.node: list(flow.shape) for flow in layers.flows[1:]}


@pytest.mark.heavy
def test_a_net_stops_only_where_caffe_does_and_else_has_its_shapes(tmp_path):
    needs("caffe")
    nets = [(name, (1, 3, *size)) for name in STOCK for size in SIZES]
    paths = [
        write(tmp_path / f"{number}.prototxt", net(shape, *STOCK[name]))
        for number, (name, shape) in enumerate(nets)
    ]
    command = [backend_from("caffe").interpreter(), "-c", SHAPES_IN_CAFFE, *paths]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    for (name, shape), real in zip(nets, map(json.loads, lines), strict=True):
        layers = read(tmp_path, shape, *STOCK[name])
        assert bool(layers.stops) == (real is None), (name, shape)
        assert real is None or shapes_of(layers).items() <= real.items(), (name, shape)
        assert real is None or layers.unread == []


@pytest.mark.heavy
def test_caffe_runs_each_saved_layer_with_its_own_parameters(tmp_path):
    needs("caffe")
    cases = []
    for name, size in [("fcn", (8, 8)), ("sparse", (56, 9)), ("concat", (2, 9))]:
        plan = read_audit(write(tmp_path / "net.prototxt", net((1, 3, *size), *STOCK[name]))).plan
        for each in plan.merged:
            saved = case_keys(plan.case(each))
            cases.append(case_from_keys(saved | {"name": f"{name}-{each.name}"}))
    calls = {case.name: case.call.text for case in cases}
    assert calls["sparse-max"] == "caffe.Pooling(kernel_size=1, stride=2)"
    assert calls["fcn-score"] == "caffe.Crop(offset=[3, 2], size=[8, 8])"
    assert "bias_term=False" in calls["fcn-up2"]
    assert [result.verdict for result in results_on("caffe", cases)] == ["ok"] * 14


def test_a_pool_keeps_a_last_window_that_starts_outside_and_later_layers_follow(tmp_path):
    pool, conv, *_ = read(tmp_path, (1, 3, 56, 56), *STOCK["sparse"]).read
    assert case_of(pool.keys).y_shape == case_of(conv.keys).x_shape == (1, 3, 29, 29)


def test_five_input_dims_are_a_video(tmp_path):
    assert shapes_of(read(tmp_path, (2, 3, 5, 14, 13), C3D)) == {
        "conv1a": [2, 4, 5, 14, 13],
        "pool1": [2, 4, 5, 7, 7],
        "pool2": [2, 4, 3, 4, 4],
    }


def test_a_crop_is_a_layer_that_reads_only_its_first_blob(tmp_path):
    layers = read(tmp_path, (1, 3, 8, 8), *FCN)
    assert layers.read[-1].keys["pad"] == [[-3, -3], [-2, -4]]
    assert [flow.node for flow in layers.flows[-1].inputs] == ["up"]
    roles = {flow.node: flow.role for flow in layers.flows}
    assert (roles["relu1"], roles["fused"], roles["score"]) == ("rectifier", "cellwise", "window")


def test_interp_aligns_the_corners_at_each_way_of_giving_its_size(tmp_path):
    layers = read(tmp_path, (1, 3, 65, 66), *PSPNET)
    resizes = [each.keys for each in layers.read if each.keys["op"] == "resize"]
    assert [keys["size"] for keys in resizes] == [[9, 9], [9, 9], [65, 65], [3, 3]]
    assert {keys["coordinates"] for keys in resizes} == {"align_corners"}
    assert (layers.read[-2].keys["pad"], resizes[-1]["shape"]) == ([[-1, -2]] * 2, [1, 6, 62, 62])
    assert read(tmp_path, (1, 3, 73, 65), *PSPNET).stops == [
        ("both", "its inputs, 1×3×10×9 and 1×3×9×9, don't fit together")
    ]


def test_segnet_runs_only_where_each_mask_fits(tmp_path):
    layers = read(tmp_path, (1, 3, 45, 60), *SEGNET)
    assert (layers.stops, layers.unread, layers.flows[-1].shape) == ([], [], (1, 3, 45, 60))
    assert read(tmp_path, (1, 3, 64, 96), *SEGNET).stops == [
        ("up1", "its input is 1×3×23×30, but its pool's mask is 1×3×32×48")
    ]


def test_a_forks_field_is_read_or_named_but_never_passed_over(tmp_path):
    layers = read(
        tmp_path,
        (1, 3, 9, 9),
        layer("atrous", "Convolution", "data", "num_output: 2 kernel_size: 3 hole: 2"),
        layer("pool", "Pooling", "data", "kernel_size: 2 kstride: 2"),
    )
    assert layers.read[0].keys["dilation"] == [2, 2]
    assert layers.unread == [("pool", "padcheck doesn't know what its kstride does")]
