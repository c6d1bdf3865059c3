from helpers import ROOT, write
from models import OLD_CAFFE, layers_of, widths

from padcheck.backends.model import case_of, output_shape


def test_an_old_caffe_net_is_read_and_its_pools_round_up(tmp_path):
    layers = layers_of(write(tmp_path / "net.prototxt", OLD_CAFFE))
    shapes = {node: output_shape(keys) for node, keys, *_ in layers.read}
    assert shapes == {"conv": (10, 4, 16, 17), "pool": (10, 8, 9, 9), "up": (10, 8, 20, 20)}
    assert case_of(layers.read[1].keys).count_pad
    assert layers.unread == [("random", "padcheck has no case for STOCHASTIC pooling")]


def test_the_outer_unpool_is_read_at_its_right_size():
    assert widths(ROOT / "examples/unpool.prototxt") == [
        ("pool1", 56),
        ("pool2", 14),
        ("unpool2", 14),
        ("unpool1", 56),
    ]
