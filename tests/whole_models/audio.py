"""Models of sound and other sequences, written from their papers."""


def wav2vec2_encoder(net, x):
    """The feature encoder and the positional convolution, without their norms."""
    for number, (filter, stride) in enumerate([(10, 5), *[(3, 2)] * 4, *[(2, 2)] * 2], 1):
        x = net.act(net.conv(x, f"feature{number}", net.wide(512), filter, stride), "gelu")
    x = net.conv(x, "projection", net.wide(768), 1)
    positions = net.conv(x, "positions", net.wide(768), 128, 1, 64, groups=16, drop_last=1)
    return [x + net.act(positions, "gelu")]


def hifigan_generator(net, x):
    x = net.conv(x, "entry", net.wide(512), 7, 1, 3)
    for stage in net.deep(4, least=2):
        stride, width = (8, 8, 2, 2)[stage - 1], net.wide(512 // 2**stage)
        x = net.up_conv(net.act(x, "leaky"), f"stage{stage}_grow", width, 2 * stride, stride, stride // 2)  # fmt: skip
        branches = []
        for filter in (3, 7, 11):
            y = x
            for step in net.deep(3, least=2):
                name, dilation = f"stage{stage}_filter{filter}_step{step}", 2 * step - 1
                inner = net.conv(net.act(y, "leaky"), f"{name}_dilated", width, filter, 1, dilation * (filter // 2), dilation=dilation)  # fmt: skip
                y = y + 0.3 * net.conv(net.act(inner, "leaky"), f"{name}_plain", width, filter, 1, filter // 2)  # fmt: skip
            branches.append(y)
        x = (branches[0] + branches[1] + branches[2]) / 3
    return [net.act(net.conv(net.act(x, "leaky"), "exit", 1, 7, 1, 3), "tanh")]


def tcn(net, x):
    """It is made causal by padding both ends, and dropping the outputs that saw the future."""
    width = net.wide(150)
    for level in net.deep(8, least=4):
        y, dilation = x, 2 ** (level - 1)
        for part in ("first", "second"):
            y = net.conv(y, f"level{level}_{part}", width, 3, 1, 2 * dilation, dilation=dilation, drop_last=2 * dilation)  # fmt: skip
            y = net.act(y, "relu")
        if level == 1:
            x = net.conv(x, "level1_shortcut", width, 1)
        x = net.act(x + y, "relu")
    return [x]
