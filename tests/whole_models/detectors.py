"""Detectors, written from their papers. Each ends before its boxes are decoded."""

from whole_models.classifiers import resnet_stages


def ssd300(net, x):
    def conv(x, name, width, *geometry, **more):
        return net.act(net.conv(x, name, net.wide(width), *geometry, **more), "relu")

    maps = []
    for stage, (width, convs) in enumerate([(64, 2), (128, 2), (256, 3), (512, 3), (512, 3)], 1):
        for number in net.deep(convs):
            x = conv(x, f"vgg{stage}_conv{number}", width, 3, 1, 1)
        if stage == 4:
            maps.append(x)
        geometry = (3, 1, 1) if stage == 5 else (2, 2)
        x = net.max_pool(x, f"vgg{stage}_pool", *geometry, ceil=stage == 3)
    x = conv(conv(x, "fc6", 1024, 3, 1, 6, dilation=6), "fc7", 1024, 1)
    maps.append(x)
    for extra, (width, stride, pad) in enumerate([(256, 2, 1), (128, 2, 1), (128, 1, 0), (128, 1, 0)], 1):  # fmt: skip
        x = conv(x, f"extra{extra}_reduce", width, 1)
        x = conv(x, f"extra{extra}_conv", 2 * width, 3, stride, pad)
        maps.append(x)
    return [
        net.conv(features, f"map{number}_{head}", anchors * each, 3, 1, 1)
        for number, (features, anchors) in enumerate(zip(maps, (4, 6, 6, 6, 4, 4), strict=True), 1)
        for head, each in (("boxes", 4), ("scores", 21 if net.full else 2))
    ]


def retinanet(net, x):
    """Each level has its own head here, so that each layer has its own name."""
    _, *stages = resnet_stages(net, x)
    width, levels, above = net.wide(256), {}, None
    for level, features in reversed(list(enumerate(stages, 3))):
        x = net.conv(features, f"level{level}_lateral", width, 1)
        if above is not None:
            x = x + net.resize(above, f"level{level}_resize", x, method="nearest", coordinates="asymmetric")  # fmt: skip
        levels[level], above = net.conv(x, f"level{level}_smooth", width, 3, 1, 1), x
    levels[6] = net.conv(stages[-1], "level6_conv", width, 3, 2, 1)
    levels[7] = net.conv(net.act(levels[6], "relu"), "level7_conv", width, 3, 2, 1)
    outputs = []
    for level, x in sorted(levels.items()):
        for number in net.deep(4):
            x = net.act(net.conv(x, f"level{level}_head{number}", width, 3, 1, 1), "relu")
        outputs.append(net.conv(x, f"level{level}_boxes", 36, 3, 1, 1))
    return outputs


def tiny_yolo_v3(net, x):
    def unit(x, name, width, filter):
        return net.unit(x, name, net.wide(width), filter, 1, filter // 2, "leaky")

    for stage in range(1, 7):
        x = unit(x, f"stage{stage}_conv", 8 * 2**stage, 3)
        if stage == 5:
            skipped = x
        stride, pad = (1, "same") if stage == 6 else (2, 0)
        x = net.max_pool(x, f"stage{stage}_pool", 2, stride, pad)
    x = unit(unit(x, "neck_conv", 1024, 3), "neck_reduce", 256, 1)
    coarse = net.conv(unit(x, "coarse_conv", 512, 3), "coarse_boxes", net.wide(255), 1)
    x = net.resize(unit(x, "fine_reduce", 128, 1), "fine_resize", skipped, method="nearest", coordinates="asymmetric")  # fmt: skip
    x = unit(net.concat([x, skipped]), "fine_conv", 256, 3)
    return [coarse, net.conv(x, "fine_boxes", net.wide(255), 1)]
