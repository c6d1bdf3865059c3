"""PyTorch's calls that look like padcheck's ops, and aren't, or aren't read."""

from __future__ import annotations

from padcheck.backends.calls.reader import refused

_NAMES_BY_REASON = {
    "its input has time before the batch, which no layout has": "F.conv_tbc torch.conv_tbc",
    "its windows are placed at random": """
        F.fractional_max_pool2d F.fractional_max_pool2d_with_indices torch.nn.FractionalMaxPool2d
        F.fractional_max_pool3d F.fractional_max_pool3d_with_indices torch.nn.FractionalMaxPool3d
    """,
    "it samples wherever a grid says": """
        F.grid_sample torch.grid_sampler torch.grid_sampler_2d torch.grid_sampler_3d
        torch.cudnn_grid_sampler
    """,
    "it moves cells between channels and space": """
        F.fold torch.nn.Fold F.pixel_shuffle torch.pixel_shuffle torch.nn.PixelShuffle
        F.unfold torch.nn.Unfold F.pixel_unshuffle torch.pixel_unshuffle torch.nn.PixelUnshuffle
    """,
    "it takes a quantised tensor, and padcheck's are float32": """
        torch.quantized_max_pool1d torch.quantized_max_pool2d torch.quantized_max_pool3d
    """,
    "it calls one library's kernel directly; check the function in F that leads to it": """
        torch.cudnn_convolution torch.cudnn_convolution_transpose torch.cudnn_convolution_relu
        torch.cudnn_convolution_add_relu torch.miopen_convolution torch.miopen_convolution_transpose
        torch.miopen_convolution_relu torch.miopen_convolution_add_relu
        torch.miopen_depthwise_convolution torch.mkldnn_convolution torch.mkldnn_max_pool2d
        torch.mkldnn_max_pool3d torch.mkldnn_adaptive_avg_pool2d
    """,
}

FUNCTIONS = {
    name: refused(reason) for reason, names in _NAMES_BY_REASON.items() for name in names.split()
}
_TORCHVISION = "torchvision. transforms. TF. F.resize F.center_crop F.crop"
UNREAD = {
    **dict.fromkeys(
        _TORCHVISION.split(),
        "if it is torchvision's, give the call that it makes: F.interpolate or F.pad for a tensor, "
        "and img.resize, img.crop or ImageOps.expand for a Pillow image",
    ),
    **dict.fromkeys(
        ["torch.ops.aten.", "aten.", "torch._C."],
        "give the function in F that leads to it, whose arguments and defaults may differ",
    ),
    "torch.nn.grad.": "give the forward call, with grad: input or grad: weights beside it",
    **dict.fromkeys(
        ["torch.ao.nn.quantized.", "torch.nn.quantized."],
        "it takes a quantised tensor, and padcheck's are float32, so give the layer in torch.nn",
    ),
    "torch.nn.utils.rnn.pad_sequence": "it pads a list of sequences; for one tensor, give F.pad",
}
