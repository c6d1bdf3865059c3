"""Mistakes that porters and converters make, and rewrites that look like them but change nothing."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Port:
    name: str
    architecture: str
    forms: tuple
    """The original's, and the port's."""
    changes: dict = field(default_factory=dict)
    """Settings by layer."""
    both: dict = field(default_factory=dict)
    """Settings that the original has too, which a converter then gets wrong."""
    attributes: dict = field(default_factory=dict)
    """For a converter's mistake: ONNX attributes by layer, set in the port's file. None drops one."""
    wrong: dict = field(default_factory=dict)
    """The layers that now compute something else, each with the cause that is true of it."""
    size: int | None = None
    """The input's, where that isn't the architecture's own."""
    sizes: range | None = None
    """For a port that is right at its own size, and wrong at some of these."""
    slow: bool = False
    """Whether it takes seconds, and so is left to benchmarks/model_matrix.py."""


def each(names, **settings):
    return dict.fromkeys(names.split(), settings)


def because(cause, names):
    return dict.fromkeys(names.split(), cause)


ONNX = "torchscript-onnx"
RESNET_HALVING = "stem_conv stem_pool stage2_block1_conv stage3_block1_conv stage4_block1_conv"
RESNET_SHORTCUTS = "stage2_block1_shortcut stage3_block1_shortcut stage4_block1_shortcut"
MOBILENET_HALVING = "stem_conv stage2_block1_depthwise stage3_block1_depthwise stage4_block1_depthwise stage6_block1_depthwise"
INCEPTION_MEANS = "fine1_pool middle1_pool coarse1_pool"
TCN = " ".join(f"level{level}_{part}" for level in range(1, 5) for part in ("first", "second"))

# fmt: off
MISTAKES = [
    Port("same-for-every-padding", "resnet50", ("pt2", "keras"),
         each(f"{RESNET_HALVING} {RESNET_SHORTCUTS} stage1_block1_conv stage3_block2_conv", pad="same"),
         wrong=because("same-wrong-side", RESNET_HALVING)),
    Port("caffe-stem-pool", "resnet50", ("keras", ONNX), each("stem_pool", pad=0, ceil=True),
         wrong=because("padding-dropped", "stem_pool")),
    Port("stride-on-the-wrong-conv", "resnet50", (ONNX, "onnxsim"),
         each("stage3_block1_reduce", stride=2) | each("stage3_block1_conv", stride=1),
         wrong=because("stride-differs", "stage3_block1_reduce stage3_block1_conv")),
    Port("same-tried-at-an-odd-size", "resnet50", (ONNX, "keras"), each(RESNET_HALVING, pad="same"),
         wrong=because("same-wrong-side", RESNET_HALVING), size=65, sizes=range(63, 68), slow=True),
    Port("max-for-the-last-mean", "resnet50", ("keras", ONNX), each("head_pool", op="max_pool", filter=2, stride=2),
         wrong=because("other-op", "head_pool")),
    Port("even-padding-for-same", "mobilenet_v2", ("keras", "pt2"), each(MOBILENET_HALVING, pad=1),
         wrong=because("same-wrong-side", MOBILENET_HALVING), slow=True),
    Port("same-frozen-at-export", "mobilenet_v2", ("keras", ONNX),
         wrong=because("padding-differs", MOBILENET_HALVING), sizes=range(95, 99)),
    Port("same-lower", "mobilenet_v2", ("keras", ONNX), each("stage4_block1_depthwise stage5_block1_depthwise", pad=1),
         attributes={"stage4_block1_depthwise": {"pads": None, "auto_pad": "SAME_LOWER"}, "stage5_block1_depthwise": {"pads": None, "auto_pad": "SAME_LOWER"}},
         wrong=because("same-wrong-side", "stage4_block1_depthwise")),
    Port("even-padding-then-int8", "mobilenet_v2", ("keras", "tflite-int8"), each("stage4_block1_depthwise", pad=1),
         wrong=because("same-wrong-side", "stage4_block1_depthwise"), slow=True),
    Port("fixed-last-pool", "resnet50", ("keras", ONNX), each("head_pool", op="avg_pool", filter=2, stride=2),
         wrong=because("adaptive-window-fixed", "head_pool"), sizes=range(63, 67)),
    Port("the-two-faults-of-fid", "inception_v3", ("keras", ONNX),
         each("fine1_pool middle1_pool", count_pad=False) | each("coarse1_pool", op="max_pool"),
         wrong=because("divisor-skips-padding", "fine1_pool middle1_pool") | because("other-op", "coarse1_pool")),
    Port("same-for-a-counted-mean", "inception_v3", (ONNX, "tflite"), each("middle1_pool", pad="same", count_pad=False),
         wrong=because("divisor-skips-padding", "middle1_pool"), slow=True),
    Port("row-and-column-swapped", "inception_v3", (ONNX, "onnxsim"),
         each("middle1_double_c", filter=(7, 1), pad=(3, 0)) | each("middle1_double_d", filter=(1, 7), pad=(0, 3)),
         wrong=because("filter-differs", "middle1_double_c middle1_double_d")),
    Port("padding-not-counted-then-qdq", "inception_v3", (ONNX, "qdq"), each("fine1_pool", count_pad=False),
         wrong=because("divisor-skips-padding", "fine1_pool")),
    Port("padding-not-counted-then-qoperator", "inception_v3", ("keras", "qoperator"), each("middle1_pool", count_pad=False),
         wrong=because("divisor-skips-padding", "middle1_pool"), slow=True),
    Port("padding-all-at-the-end", "inception_v3", ("keras", ONNX),
         attributes={"coarse1_three_row_a": {"pads": [0, 0, 0, 2]}},
         wrong=because("padding-differs", "coarse1_three_row_a")),
    Port("same-in-3d", "r3d_18", (ONNX, "keras"), each("stem_conv stage1_block1_first stage3_block1_first", pad="same"),
         wrong=because("same-wrong-side", "stem_conv stage3_block1_first"), slow=True),
    Port("time-strided-too", "r3d_18", ("keras", ONNX), each("stem_conv", stride=2),
         wrong=because("stride-differs", "stem_conv")),
    Port("one-atrous-rate", "deeplab_v3_plus", ("keras", ONNX), each("aspp_middle", dilation=18, pad=18),
         wrong=because("dilation-differs", "aspp_middle"), slow=True),
    Port("atrous-rates-doubled", "deeplab_v3_plus", (ONNX, "tf2onnx"),
         each("aspp_near", dilation=12, pad=12) | each("aspp_middle", dilation=24, pad=24) | each("aspp_far", dilation=36, pad=36),
         wrong=because("dilation-differs", "aspp_near aspp_middle aspp_far"), slow=True),
    Port("corners-aligned", "deeplab_v3_plus", ("keras", ONNX), each("aspp_spread decoder_resize output_resize", coordinates="align_corners"),
         wrong=because("coordinate-rule", "decoder_resize output_resize"), slow=True),
    Port("old-tensorflow-resize-and-lost-dilation", "deeplab_v3_plus", (ONNX, "tflite"),
         each("decoder_resize", coordinates="asymmetric") | each("stage4_block1_conv", dilation=1, pad=1),
         wrong=because("coordinate-rule", "decoder_resize") | because("dilation-ignored", "stage4_block1_conv"), slow=True),
    Port("fixed-windows-for-bins", "pspnet", ("pt2", ONNX),
         each("bins2_pool", op="avg_pool", filter=5, stride=5) | each("bins3_pool", op="avg_pool", filter=4, stride=3) | each("bins6_pool", op="avg_pool", filter=5, stride=1),
         wrong=because("adaptive-window-fixed", "bins6_pool"), size=80, slow=True),
    Port("nearest-for-one-level", "pspnet", ("keras", "onnxsim"), each("bins3_resize", method="nearest", coordinates="asymmetric"),
         wrong=because("other-filter + coordinate-rule", "bins3_resize"), slow=True),
    Port("crop-from-the-corner", "unet", ("keras", ONNX), each("up2_crop", centred=False),
         wrong=because("crop-differs", "up2_crop")),
    Port("mean-for-max", "unet", (ONNX, "onnxsim"), each("down3_pool", op="avg_pool"),
         wrong=because("other-op", "down3_pool")),
    Port("same-for-a-transposed-conv", "cyclegan_generator", (ONNX, "keras"), each("up1 up2", pad="same"),
         wrong=because("same-wrong-side", "up1 up2"), slow=True),
    Port("zeros-and-edges-for-reflection", "cyclegan_generator", ("keras", ONNX),
         each("block2_second", mode="zeros") | each("exit", mode="replicate"),
         wrong=because("pad-mode", "block2_second") | because("pad-mode", "exit")),
    Port("symmetric-for-reflect", "cyclegan_generator", (ONNX, "tflite"), each("block3_first", mode="symmetric"),
         wrong=because("pad-mode", "block3_first")),
    Port("ceil-mode-dropped", "ssd300", ("keras", ONNX), attributes={"vgg3_pool": {"ceil_mode": None}},
         wrong=because("padding-dropped", "vgg3_pool")),
    Port("same-in-the-extra-layers", "ssd300", (ONNX, "tf2onnx"), each("extra1_conv extra2_conv", pad="same"),
         wrong=because("padding-differs", "extra2_conv")),
    Port("keras-nearest-for-torch-nearest", "retinanet", (ONNX, "keras"),
         wrong=because("coordinate-rule + nearest-rule", "level3_resize"), size=152, slow=True),
    Port("onnx-defaults-for-nearest", "retinanet", ("pt2", ONNX),
         attributes={name: {"coordinate_transformation_mode": None, "nearest_mode": None} for name in ("level3_resize", "level4_resize")},
         wrong=because("coordinate-rule + nearest-rule", "level3_resize"), size=152, slow=True),
    Port("bilinear-in-the-pyramid", "retinanet", (ONNX, "torch-onnx"), each("level4_resize", method="bilinear", coordinates="half_pixel"),
         wrong=because("other-filter", "level4_resize"), slow=True),
    Port("zeros-before-a-pool-of-negatives", "tiny_yolo_v3", ("keras", ONNX), each("stage6_pool", pad=((0, 1), (0, 1)), pad_apart=True),
         wrong=because("max-pads-with-zero", "stage6_pool")),
    Port("same-for-an-even-filter", "wav2vec2_encoder", (ONNX, "onnxsim"), each("positions", pad="same", drop_last=0),
         wrong=because("pads-swapped", "positions")),
    Port("same-for-valid", "wav2vec2_encoder", ("keras", ONNX), each("feature1", pad="same"),
         wrong=because("padding-differs", "feature1")),
    Port("one-dilation-in-one-branch", "hifigan_generator", ("keras", ONNX), each("stage2_filter7_step2_dilated", dilation=2, pad=6),
         wrong=because("dilation-differs", "stage2_filter7_step2_dilated")),
    Port("transposed-conv-cut-at-the-end", "hifigan_generator", ("keras", ONNX), each("stage2_grow", pad=((0, 8),)),
         wrong=because("padding-differs", "stage2_grow")),
    Port("centred-for-causal", "tcn", (ONNX, "tflite"), each("level3_second", pad="same", drop_last=0),
         wrong=because("padding-differs", "level3_second")),
    Port("causal-on-the-wrong-side", "tcn", ("keras", ONNX), each("level2_first", pad=((0, 4),), drop_last=0),
         wrong=because("pads-swapped", "level2_first")),
    Port("dilations-in-the-other-order", "hifigan_generator", ("keras", ONNX),
         each("stage1_filter3_step1_dilated", dilation=3, pad=3) | each("stage1_filter3_step2_dilated", dilation=1, pad=1),
         wrong=because("dilation-differs", "stage1_filter3_step1_dilated") | because("dilation-ignored", "stage1_filter3_step2_dilated")),
    Port("two-branches-swap-rates", "deeplab_v3_plus", ("keras", ONNX),
         each("aspp_near", dilation=12, pad=12) | each("aspp_middle", dilation=6, pad=6),
         wrong=because("dilation-differs", "aspp_near aspp_middle"), slow=True),
    Port("two-branches-swap-rates-unnamed", "deeplab_v3_plus", (ONNX, "torch-onnx"),
         each("aspp_near", dilation=12, pad=12) | each("aspp_middle", dilation=6, pad=6),
         wrong=because("dilation-differs", "aspp_near aspp_middle"), slow=True),
    Port("row-and-column-branches-swapped", "inception_v3", ("keras", ONNX),
         each("coarse1_three_row_a", filter=(3, 1), pad=(1, 0)) | each("coarse1_three_column_a", filter=(1, 3), pad=(0, 1)),
         wrong=because("filter-differs", "coarse1_three_row_a coarse1_three_column_a"), slow=True),
    Port("one-of-two-like-heads", "ssd300", ("keras", ONNX), each("map2_scores", mode="replicate"),
         wrong=because("pad-mode", "map2_scores")),
    Port("a-mistake-in-every-part", "retinanet", ("keras", "onnxsim"),
         each("stem_pool", pad=0, ceil=True) | each("stage3_block2_conv", dilation=2, pad=2) | each("level3_resize", method="bicubic", coordinates="half_pixel")
         | each("level6_conv", pad="same") | each("level4_head1", mode="reflect"),
         wrong={"stem_pool": "padding-dropped", "stage3_block2_conv": "dilation-differs", "level3_resize": "other-filter", "level6_conv": "padding-differs", "level4_head1": "pad-mode"}),
    # These are the converters' own doing.
    Port("opset-10-has-no-half-pixel", "deeplab_v3_plus", ("keras", "opset10-onnx"),
         wrong=because("coordinate-rule", "decoder_resize output_resize"), slow=True),
    Port("the-exporter-drops-a-divisor", "inception_v3", ("pt2", ONNX), both=each("middle1_pool", divisor=8),
         wrong=because("divisor-ignored", "middle1_pool"), slow=True),
    Port("onnxsim-folds-a-pad-into-a-ceil-pool", "resnet50", (ONNX, "onnxsim"),
         both=each("stem_pool", op="avg_pool", filter=2, pad=((0, 1), (0, 1)), ceil=True),
         wrong=because("padding-differs", "stem_pool")),
    Port("litert-torch-moves-nearest", "retinanet", ("pt2", "litert-torch"),
         wrong=because("coordinate-rule + nearest-rule", "level3_resize"), size=152, slow=True),
]

HARMLESS = [
    Port("pads-split-out", "resnet50", (ONNX, ONNX), each(f"{RESNET_HALVING} stage3_block2_conv", pad_apart=True)),
    Port("ceil-where-windows-fit", "ssd300", ("keras", ONNX), each("vgg1_pool vgg2_pool vgg4_pool", ceil=True)),
    Port("nearest-exact-at-a-whole-factor", "retinanet", (ONNX, "pt2"), each("level3_resize level4_resize", coordinates="half_pixel"), slow=True),
    Port("zeros-before-a-counted-mean", "inception_v3", (ONNX, ONNX), each(INCEPTION_MEANS, pad_apart=True, count_pad=False)),
    Port("left-padding-for-dropped-outputs", "tcn", (ONNX, "keras"),
         {name: {"pad": ((2 ** int(name[5]), 0),), "drop_last": 0} for name in TCN.split()}),
    Port("transposed-conv-then-slice", "hifigan_generator", (ONNX, ONNX), each("stage1_grow stage2_grow", pad_apart=True)),
    Port("nearest-from-one-cell", "deeplab_v3_plus", (ONNX, ONNX), each("aspp_spread", method="nearest", coordinates="asymmetric")),
    Port("whole-window-for-a-global-pool", "r3d_18", ("keras", ONNX), each("head_pool", op="avg_pool", filter=(1, 2, 2), stride=(1, 2, 2))),
]
# fmt: on
