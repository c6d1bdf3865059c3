import random

import pytest
from helpers import ROOT
from models import LIGHT, OLD_CAFFE, tflite_chain

from padcheck.backends import model_files as load
from padcheck.core.errors import BadInput
from padcheck.drivers.audit.audit import read_audit

# The ONNX files are read with onnx, and the .tflite file is built with LiteRT's own schema.
SUFFIXES = [
    pytest.param(each, marks=pytest.mark.heavy) for each in (".onnx", ".onnxtxt", ".tflite")
]
SUFFIXES += [".prototxt"]


def whole_file(suffix):
    if suffix == ".tflite":
        return tflite_chain()
    files = {
        ".onnx": LIGHT / "light_bvlc_alexnet.onnx",
        ".onnxtxt": ROOT / "examples/ceil-mode.onnxtxt",
    }
    return files[suffix].read_bytes() if suffix in files else OLD_CAFFE.encode()


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_truncated_and_foreign_files_are_refused(tmp_path, suffix):
    whole, path = whole_file(suffix), tmp_path / f"model{suffix}"
    cuts = [whole[: len(whole) * tenths // 10] for tenths in (0, 3, 5, 9)]
    for content in [
        *cuts,
        b"\x89PNG\r\n\x1a\n" + bytes(range(256)),
        b"<!DOCTYPE html><p>404",
        b"g{" * 9999,
    ]:
        path.write_bytes(content)
        with pytest.raises(BadInput, match="can't be read: it"):
            read_audit(path)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_damaged_file_is_read_or_refused(tmp_path, suffix):
    whole, path, chance = whole_file(suffix), tmp_path / f"model{suffix}", random.Random(0)
    endings = set()
    for _ in range(150):
        content = bytearray(whole)
        content[chance.randrange(len(whole))] = chance.choice(b"\x00\x01\x7f\xff09-x}")
        path.write_bytes(content)
        try:
            read_audit(path, ["1x11x12x2"] * (suffix == ".tflite"))
            endings.add("read")
        except BadInput:
            endings.add("refused")
    assert endings == {"read", "refused"}


@pytest.mark.parametrize("suffix", load.FORMATS)
def test_an_oversize_file_is_refused_with_the_limit(tmp_path, suffix):
    with (path := tmp_path / f"model{suffix}").open("wb") as file:
        file.truncate(load.FORMATS[suffix][1] + 1)
    with pytest.raises(BadInput, match=r"past the limit of [\d,]+ MiB"):
        read_audit(path)
