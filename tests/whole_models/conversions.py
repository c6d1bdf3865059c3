"""Faithful conversions, and the few among them that their runtime then gets wrong."""

from whole_models.mistakes import ONNX, Port, each


def converted(architecture, form, original="keras"):
    return Port(f"{architecture}-{original}-{form}", architecture, (original, form))


# Every architecture once, and every converter that shares the tests' environment.
CONVERSIONS = [
    converted("resnet50", "onnxsim", original="pt2"),
    converted("mobilenet_v2", "tflite-int8"),
    converted("mobilenet_v2", "qoperator"),
    converted("inception_v3", "qdq"),
    converted("r3d_18", ONNX),
    converted("deeplab_v3_plus", ONNX),
    converted("pspnet", ONNX),
    converted("unet", "dynamic-onnx"),
    converted("cyclegan_generator", "tflite", original=ONNX),
    converted("ssd300", "tf2onnx", original=ONNX),
    converted("retinanet", ONNX),
    converted("tiny_yolo_v3", "torch-onnx"),
    converted("wav2vec2_encoder", ONNX, original="h5"),
    converted("hifigan_generator", ONNX),
    converted("tcn", "tflite", original=ONNX),
]

# Here `wrong` has the layers on which the runtime departs from the file.
# fmt: off
MISRUN = [
    Port("quantised-mean-counts-the-overhang", "resnet50", (ONNX, "qdq"),
         both=each("stem_pool", op="avg_pool", pad=0, ceil=True), wrong={"stem_pool": "divisor-counts-overhang"}),
    Port("opset-17-keeps-a-window-outside", "resnet50", (ONNX, ONNX), size=66,
         both=each("stem_pool", filter=2, ceil=True), wrong={"stem_pool": "padding-window-dropped"}),
    Port("same-with-a-long-stride", "resnet50", (ONNX, ONNX), each("stage2_block1_conv stage2_block1_shortcut", stride=4),
         attributes={"stage2_block1_shortcut": {"pads": None, "auto_pad": "SAME_UPPER"}}, wrong={"stage2_block1_shortcut": "same-unclamped"}),
    Port("nearest-tips-a-tie", "unet", ("keras", "tflite"), size=388,
         both=each("up1_crop", op="resize", method="nearest"), wrong={"up1_crop": "tie-rounding"}),
]
# fmt: on
