"""Small nets in the style of well-known ones."""


def layer(name, kind, bottoms, given="", tops=None):
    blobs = [f'bottom: "{each}"' for each in bottoms.split()]
    blobs += [f'top: "{each}"' for each in (tops or name).split()]
    group = {"Deconvolution": "convolution"}.get(kind, kind.lower())
    parameters = f"{group}_param {{ {given} }}" if given else ""
    return f'layer {{ name: "{name}" type: "{kind}" {" ".join(blobs)} {parameters} }}\n'


def net(shape, *layers):
    return 'input: "data"\n' + "".join(f"input_dim: {n}\n" for n in shape) + "".join(layers)


HALVING = "kernel_size: 2 stride: 2"

FCN = [
    layer("conv1", "Convolution", "data", "num_output: 4 kernel_size: 3 pad: 5"),
    layer("relu1", "ReLU", "conv1", tops="conv1"),
    layer("pool1", "Pooling", "conv1", HALVING),
    layer("pool2", "Pooling", "pool1", HALVING),
    layer("fc", "Convolution", "pool2", "num_output: 4 kernel_size: 3"),
    layer("up2", "Deconvolution", "fc", "num_output: 4 kernel_size: 4 stride: 2 bias_term: false"),
    layer("skip", "Crop", "pool1 up2", "axis: 2 offset: 1"),
    layer("fused", "Eltwise", "up2 skip"),
    layer("up", "Deconvolution", "fused", "num_output: 2 group: 2 kernel_size: 4 stride: 2"),
    layer("score", "Crop", "up data", "offset: 3 offset: 2"),
]
BRANCHES = [
    layer("pool", "Pooling", "data", "kernel_size: 3 stride: 2"),
    layer("conv", "Convolution", "data", "num_output: 3 kernel_size: 3 stride: 2"),
]
STOCK = {
    "fcn": FCN,
    "concat": [*BRANCHES, layer("both", "Concat", "pool conv")],
    "eltwise": [*BRANCHES, layer("both", "Eltwise", "pool conv")],
    "sparse": [
        layer("max", "Pooling", "data", "kernel_size: 1 stride: 2"),
        layer("conv", "Convolution", "max", "num_output: 2 kernel_size: 2 dilation: 2 pad: 1"),
        layer("mean", "Pooling", "data", "pool: AVE kernel_size: 2 stride: 3"),
        layer("padded", "Pooling", "data", "pool: AVE kernel_size: 2 stride: 3 pad_h: 1 pad_w: 0"),
    ],
    "reshape": [layer("rows", "Reshape", "data", "shape { dim: 4 dim: -1 } axis: 2 num_axes: 1")],
    "slice": [layer("halves", "Slice", "data", "axis: 3", tops="left right")],
}

SEGNET = [
    layer("pool1", "Pooling", "data", HALVING, tops="pool1 mask1"),
    layer("pool2", "Pooling", "pool1", HALVING, tops="pool2 mask2"),
    layer("up2", "Upsample", "pool2 mask2", "scale: 2 upsample_w: 30 upsample_h: 23"),
    layer("conv", "Convolution", "up2", "num_output: 3 kernel_size: 3 pad: 1"),
    layer("up1", "Upsample", "conv mask1", "scale: 2 pad_out_h: true"),
]
PSPNET = [
    layer("small", "Interp", "data", "shrink_factor: 8"),
    layer("pool", "Pooling", "small", "pool: AVE kernel_size: 3 stride: 3"),
    layer("back", "Interp", "pool", "height: 9 width: 9"),
    layer("both", "Concat", "small back"),
    layer("large", "Interp", "both", "zoom_factor: 8"),
    layer("alike", "Interp", "large pool", "pad_beg: -1 pad_end: -2"),
]
C3D = """
layers { name: "conv1a" type: CONVOLUTION3D bottom: "data" top: "conv1a" convolution_param {
  num_output: 4 kernel_size: 3 kernel_depth: 5 pad: 1 temporal_pad: 2 stride: 1 } }
layers { name: "pool1" type: POOLING3D bottom: "conv1a" top: "pool1" pooling_param {
  pool: MAX kernel_size: 2 kernel_depth: 1 stride: 2 temporal_stride: 1 } }
layers { name: "pool2" type: POOLING3D bottom: "pool1" top: "pool2" pooling3d_param {
  pool: MAX kernel_size: 2 kernel_depth: 2 stride: 2 temporal_stride: 2 } }
"""
