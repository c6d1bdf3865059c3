"""The ops of this kind that TensorFlow has, and that are no case of padcheck's."""

from __future__ import annotations

from padcheck.backends.calls.reader import refused
from padcheck.backends.tensorflow.calls.common import V1, in_both_versions, raw_ops

_OF_INPUT = refused("it is a gradient; give the forward call, with grad: input beside it")
_OF_WEIGHTS = refused("it is a gradient; give the forward call, with grad: weights beside it")
_UNCHECKED = refused("it is a gradient that no case asks for")
_QUANTISED = refused("it takes quantised tensors, with their ranges")

_RAW_OF_INPUT = """
    AvgPoolGrad AvgPool3DGrad MaxPoolGrad MaxPoolGradV2 MaxPool3DGrad MaxPoolGradWithArgmax
    Conv2DBackpropInputV2 Conv3DBackpropInput DepthwiseConv2dNativeBackpropInput MirrorPadGrad
    CropAndResizeGradImage ResizeBicubicGrad ResizeBilinearGrad ResizeNearestNeighborGrad
"""
_RAW_OF_WEIGHTS = """
    Conv2DBackpropFilter Conv2DBackpropFilterV2 Conv3DBackpropFilter Conv3DBackpropFilterV2
    DepthwiseConv2dNativeBackpropFilter
"""
_RAW_UNCHECKED = """
    MaxPoolGradGrad MaxPoolGradGradV2 MaxPool3DGradGrad MaxPoolGradGradWithArgmax
    CropAndResizeGradBoxes Dilation2DBackpropFilter Dilation2DBackpropInput FractionalAvgPoolGrad
    FractionalMaxPoolGrad ScaleAndTranslateGrad
"""
_RAW_QUANTISED = """
    QuantizedAvgPool QuantizedMaxPool QuantizedConv2D QuantizedDepthwiseConv2D
    QuantizedResizeBilinear UniformQuantizedConvolution UniformQuantizedConvolutionHybrid
"""
_UNCHANGED = {
    "conv2d_backprop_input_v2": _OF_INPUT,
    "conv2d_backprop_filter_v2": _OF_WEIGHTS,
    "nn.depthwise_conv2d_backprop_input": _OF_INPUT,
    "nn.depthwise_conv2d_backprop_filter": _OF_WEIGHTS,
}
_FORMER = {
    "conv2d_backprop_filter": _OF_WEIGHTS,
    "conv3d_backprop_filter": _OF_WEIGHTS,
    "conv3d_backprop_filter_v2": _OF_WEIGHTS,
    "depthwise_conv2d_native_backprop_input": _OF_INPUT,
    "depthwise_conv2d_native_backprop_filter": _OF_WEIGHTS,
    "quantized_avg_pool": _QUANTISED,
    "quantized_max_pool": _QUANTISED,
    "quantized_conv2d": _QUANTISED,
}
FUNCTIONS = {
    **in_both_versions(_UNCHANGED),
    **{f"{V1}nn.{name}": function for name, function in _FORMER.items()},
    **raw_ops(dict.fromkeys(_RAW_OF_INPUT.split(), _OF_INPUT)),
    **raw_ops(dict.fromkeys(_RAW_OF_WEIGHTS.split(), _OF_WEIGHTS)),
    **raw_ops(dict.fromkeys(_RAW_UNCHECKED.split(), _UNCHECKED)),
    **raw_ops(dict.fromkeys(_RAW_QUANTISED.split(), _QUANTISED)),
}
UNREAD = dict.fromkeys(
    ["tf.raw_ops.QuantizedConv2D", "tf.raw_ops.QuantizedDepthwiseConv2D"],
    "it takes quantised tensors, and padcheck's are float32, so give the op in tf.nn",
)
