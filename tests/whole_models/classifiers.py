"""Image and video classifiers, written from their papers."""


def resnet_stages(net, x, strides=(1, 2, 2, 2), dilations=(1, 1, 1, 1)):
    """Each stage's output. A block's stride is on its 3×3 convolution, as in version 1.5."""
    x = net.unit(x, "stem_conv", net.wide(64), 7, 2, 3)
    x = net.max_pool(x, "stem_pool", 3, 2, 1)
    outputs = []
    for stage, blocks in enumerate((3, 4, 6, 3)):
        width, dilation = 64 * 2**stage, dilations[stage]
        for block in net.deep(blocks, least=2 if stage == 2 else 1):
            name = f"stage{stage + 1}_block{block}"
            stride = strides[stage] if block == 1 else 1
            y = net.unit(x, f"{name}_reduce", net.wide(width), 1)
            y = net.unit(y, f"{name}_conv", net.wide(width), 3, stride, dilation, dilation=dilation)
            y = net.unit(y, f"{name}_expand", net.wide(4 * width), 1, act=None)
            if block == 1:
                x = net.unit(x, f"{name}_shortcut", net.wide(4 * width), 1, stride, act=None)
            x = net.act(x + y, "relu")
        outputs.append(x)
    return outputs


def resnet50(net, x):
    x = resnet_stages(net, x)[-1]
    return [net.classify(net.pool_to(x, "head_pool", 1), net.wide(1000))]


def mobilenet_v2(net, x):
    """It was published in TensorFlow, so its padding is "same"."""
    x = net.unit(x, "stem_conv", net.wide(32), 3, 2, "same", act="relu6")
    stages = [(1, 16, 1, 1), (6, 24, 2, 2), (6, 32, 3, 2), (6, 64, 4, 2), (6, 96, 3, 1), (6, 160, 3, 2), (6, 320, 1, 1)]  # fmt: skip
    for stage, (expansion, width, blocks, stride) in enumerate(stages, 1):
        for block in net.deep(blocks, least=2 if stage == 4 else 1):
            name, inner = f"stage{stage}_block{block}", expansion * net.channels(x)
            y = x if expansion == 1 else net.unit(x, f"{name}_expand", inner, 1, act="relu6")
            y = net.unit(y, f"{name}_depthwise", inner, 3, stride if block == 1 else 1, "same", "relu6", groups=inner)  # fmt: skip
            y = net.unit(y, f"{name}_project", net.wide(width), 1, act=None)
            x = y if block == 1 else x + y
    x = net.unit(x, "head_conv", net.wide(1280), 1, act="relu6")
    return [net.classify(net.pool_to(x, "head_pool", 1), net.wide(1000))]


def inception_v3(net, x):
    row, column = (1, 7), (7, 1)

    def tower(x, name, *convs):
        """Each is (channels, filter), and keeps the size, or (channels, filter, stride), unpadded."""
        for letter, (channels, filter, *stride) in zip("abcdef", convs, strict=False):
            pad = tuple(each // 2 for each in filter) if isinstance(filter, tuple) else filter // 2
            x = net.unit(x, f"{name}_{letter}", net.wide(channels), filter, *stride, pad=0 if stride else pad)  # fmt: skip
        return x

    def pooled(x, name, channels):
        return tower(net.avg_pool(x, f"{name}_pool", 3, 1, 1), f"{name}_project", (channels, 1))

    def forked(x, name):
        across, down = tower(x, f"{name}_row", (384, (1, 3))), tower(x, f"{name}_column", (384, (3, 1)))  # fmt: skip
        return [across, down]

    x = net.max_pool(tower(x, "stem1", (32, 3, 2), (32, 3, 1), (64, 3)), "stem1_pool", 3, 2)
    x = net.max_pool(tower(x, "stem2", (80, 1), (192, 3, 1)), "stem2_pool", 3, 2)
    for block in net.deep(3):
        name = f"fine{block}"
        x = net.concat([
            tower(x, f"{name}_one", (64, 1)),
            tower(x, f"{name}_five", (48, 1), (64, 5)),
            tower(x, f"{name}_double", (64, 1), (96, 3), (96, 3)),
            pooled(x, name, 32 if block == 1 else 64),
        ])  # fmt: skip
    x = net.concat([
        tower(x, "halve1_three", (384, 3, 2)),
        tower(x, "halve1_double", (64, 1), (96, 3), (96, 3, 2)),
        net.max_pool(x, "halve1_pool", 3, 2),
    ])  # fmt: skip
    for block in net.deep(4):
        name, width = f"middle{block}", (128, 160, 160, 192)[block - 1]
        x = net.concat([
            tower(x, f"{name}_one", (192, 1)),
            tower(x, f"{name}_seven", (width, 1), (width, row), (192, column)),
            tower(x, f"{name}_double", (width, 1), (width, column), (width, row), (width, column), (192, row)),
            pooled(x, name, 192),
        ])  # fmt: skip
    x = net.concat([
        tower(x, "halve2_three", (192, 1), (320, 3, 2)),
        tower(x, "halve2_seven", (192, 1), (192, row), (192, column), (192, 3, 2)),
        net.max_pool(x, "halve2_pool", 3, 2),
    ])  # fmt: skip
    for block in net.deep(2):
        name = f"coarse{block}"
        x = net.concat([
            tower(x, f"{name}_one", (320, 1)),
            *forked(tower(x, f"{name}_three", (384, 1)), f"{name}_three"),
            *forked(tower(x, f"{name}_double", (448, 1), (384, 3)), f"{name}_double"),
            pooled(x, name, 192),
        ])  # fmt: skip
    return [net.classify(net.pool_to(x, "head_pool", 1), net.wide(1000))]


def r3d_18(net, x):
    x = net.unit(x, "stem_conv", net.wide(64), (3, 7, 7), (1, 2, 2), (1, 3, 3))
    for stage in range(4):
        width = net.wide(64 * 2**stage)
        for block in net.deep(2):
            name = f"stage{stage + 1}_block{block}"
            stride = 2 if stage and block == 1 else 1
            y = net.unit(x, f"{name}_first", width, 3, stride, 1)
            y = net.unit(y, f"{name}_second", width, 3, 1, 1, act=None)
            if stride == 2:
                x = net.unit(x, f"{name}_shortcut", width, 1, 2, act=None)
            x = net.act(x + y, "relu")
    return [net.classify(net.pool_to(x, "head_pool", 1), net.wide(400))]
