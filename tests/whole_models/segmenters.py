"""Models that give an image for an image, written from their papers."""

from whole_models.classifiers import resnet_stages


def deeplab_v3_plus(net, image):
    low, _, _, x = resnet_stages(net, image, (1, 2, 2, 1), (1, 1, 1, 2))
    width = net.wide(256)
    branches = [net.unit(x, "aspp_one", width, 1)]
    for name, rate in (("near", 6), ("middle", 12), ("far", 18)):
        branches.append(net.unit(x, f"aspp_{name}", width, 3, 1, rate, dilation=rate))
    whole = net.unit(net.pool_to(x, "aspp_pool", 1), "aspp_image", width, 1)
    branches.append(net.resize(whole, "aspp_spread", x))
    x = net.unit(net.concat(branches), "aspp_project", width, 1)
    low = net.unit(low, "decoder_low", net.wide(48), 1)
    x = net.concat([net.resize(x, "decoder_resize", low), low])
    x = net.unit(net.unit(x, "decoder_first", width, 3, 1, 1), "decoder_second", width, 3, 1, 1)
    return [net.resize(net.conv(x, "logits", net.wide(21), 1), "output_resize", image)]


def pspnet(net, image):
    x = resnet_stages(net, image, (1, 2, 1, 1), (1, 1, 2, 4))[-1]
    levels = [x]
    for bins in (1, 2, 3, 6):
        level = net.unit(net.pool_to(x, f"bins{bins}_pool", bins), f"bins{bins}_conv", net.wide(512), 1)  # fmt: skip
        levels.append(net.resize(level, f"bins{bins}_resize", x))
    x = net.unit(net.concat(levels), "fuse", net.wide(512), 3, 1, 1)
    return [net.resize(net.conv(x, "logits", net.wide(150), 1), "output_resize", image)]


def unet(net, x):
    """The first U-Net, which pads nothing, and so crops what skips ahead."""

    def twice(x, name, level):
        for part in ("first", "second"):
            x = net.act(net.conv(x, f"{name}_{part}", net.wide(64 * 2 ** (level - 1)), 3), "relu")
        return x

    levels, skipped = net.deep(4, least=3), {}
    for level in levels:
        skipped[level] = twice(x, f"down{level}", level)
        x = net.max_pool(skipped[level], f"down{level}_pool", 2, 2)
    x = twice(x, "bottom", len(levels) + 1)
    for level in reversed(levels):
        x = net.up_conv(x, f"up{level}_grow", net.channels(x) // 2, 2, 2)
        x = twice(net.concat([net.crop(skipped[level], f"up{level}_crop", x), x]), f"up{level}", level)  # fmt: skip
    return [net.conv(x, "logits", 2, 1)]


def cyclegan_generator(net, x):
    """With batch norms, which its authors offer beside instance norms."""
    x = net.unit(x, "entry", net.wide(64), 7, 1, 3, mode="reflect", pad_apart=True)
    x = net.unit(net.unit(x, "down1", net.wide(128), 3, 2, 1), "down2", net.wide(256), 3, 2, 1)
    for block in net.deep(9, least=3):
        y = net.unit(x, f"block{block}_first", net.wide(256), 3, 1, 1, mode="reflect")
        x = x + net.unit(y, f"block{block}_second", net.wide(256), 3, 1, 1, None, mode="reflect")
    for name, width in (("up1", 128), ("up2", 64)):
        x = net.up_conv(x, name, net.wide(width), 3, 2, 1, output_padding=1)
        x = net.act(net.norm(x, f"{name}_bn"), "relu")
    return [net.act(net.conv(x, "exit", 3, 7, 1, 3, mode="reflect", pad_apart=True), "tanh")]
