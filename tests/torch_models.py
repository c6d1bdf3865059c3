"""Small torch models. Tests import them, and name them as FILE.py:NAME."""

import torch
import torch.nn.functional as F
from torch import nn


class SameConv(nn.Conv2d):
    """Pads as TensorFlow does, by amounts that depend on the input's size."""

    def forward(self, x):
        rows, columns = (max(3 - (size - 1) % 2 - 1, 0) for size in x.shape[2:])
        x = F.pad(x, (columns // 2, columns - columns // 2, rows // 2, rows - rows // 2))
        return super().forward(x)


class Same(nn.Module):
    def __init__(self):
        super().__init__()
        self.stem = SameConv(3, 40, 3, 2)
        self.dropout = nn.Dropout()

    def forward(self, image):
        return F.max_pool2d(F.max_pool2d(self.dropout(self.stem(image)), 2), 1)


class Varied(nn.Module):
    """No number in it depends on the input's size."""

    def __init__(self):
        super().__init__()
        self.stem = nn.Sequential(
            nn.Conv2d(3, 4, 3, 2, 1), nn.BatchNorm2d(4), nn.ReLU6(inplace=True)
        )
        self.mirrored = nn.Conv2d(4, 4, 2, padding="same", padding_mode="reflect", groups=2)
        self.pool = nn.AvgPool2d(3, 2, 1, ceil_mode=True, count_include_pad=False)
        self.up = nn.ConvTranspose2d(2, 4, 3, 2, 1, 1, bias=False)
        self.mix, self.norm = nn.Linear(8, 6), nn.LayerNorm(6)
        self.rnn = nn.GRU(6, 2, batch_first=True, bidirectional=True)
        self.last = nn.Conv1d(4, 2, 3, padding=2, dilation=2)

    def forward(self, x):
        x = self.stem(x)
        x += self.mirrored(x)
        left, right = self.pool(x).chunk(2, 1)
        with torch.no_grad():
            right = F.interpolate(right, scale_factor=2.0, mode="bicubic")
        x = torch.cat([self.up(left), right, right], 1)[:, :, 1:]
        x = x * x.mean((2, 3), keepdim=True).sigmoid()
        x = self.norm(self.mix(F.pad(x, (0, 1), value=-1.0).permute(0, 2, 3, 1)))
        return self.last(self.rnn(x.flatten(1, 2))[0].transpose(1, 2))


class UNet(nn.Module):
    """It runs only where halving the size leaves no remainder."""

    def __init__(self):
        super().__init__()
        self.down, self.up = nn.MaxPool2d(2), nn.Upsample(scale_factor=2)
        self.head = nn.Conv2d(2, 1, 1)

    def forward(self, x):
        return self.head(torch.cat([x, self.up(self.down(x))], 1))


class Detector(nn.Module):
    """It branches on its data, and keeps a tensor from one run to the next."""

    def __init__(self):
        super().__init__()
        self.conv, self.grids = nn.Conv2d(1, 1, 3), {}

    def forward(self, x):
        y = self.conv(x)
        y = y + self.grids.setdefault(y.shape, torch.zeros_like(y))
        return F.avg_pool2d(y, 2) if x.max() < 2 else y


def quantised():
    convolution = torch.ao.nn.intrinsic.quantized.ConvReLU2d(2, 4, 3, stride=2, padding=1)
    convolution.scale, convolution.zero_point = 0.5, 7
    start = torch.ao.nn.quantized.Quantize(0.25, 100, torch.quint8)
    return nn.Sequential(start, convolution, nn.AvgPool2d(2))
