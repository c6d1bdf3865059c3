"""Every architecture, with an input that is small, but that leaves each layer something to do."""

from whole_models import audio, classifiers, detectors, segmenters
from whole_models.net import Architecture

_ALL = [
    Architecture(classifiers.resnet50, (1, 3, 64, 64)),
    Architecture(classifiers.mobilenet_v2, (1, 3, 96, 96)),
    Architecture(classifiers.inception_v3, (1, 3, 139, 139)),
    Architecture(classifiers.r3d_18, (1, 3, 8, 32, 32)),
    Architecture(segmenters.deeplab_v3_plus, (1, 3, 321, 321)),
    Architecture(segmenters.pspnet, (1, 3, 96, 96)),
    Architecture(segmenters.unet, (1, 1, 188, 188)),
    Architecture(segmenters.cyclegan_generator, (1, 3, 32, 32)),
    Architecture(detectors.ssd300, (1, 3, 300, 300)),
    Architecture(detectors.retinanet, (1, 3, 128, 128)),
    Architecture(detectors.tiny_yolo_v3, (1, 3, 96, 96)),
    Architecture(audio.wav2vec2_encoder, (1, 1, 16000)),
    Architecture(audio.hifigan_generator, (1, 80, 20)),
    Architecture(audio.tcn, (1, 88, 64)),
]
ARCHITECTURES = {each.name: each for each in _ALL}
