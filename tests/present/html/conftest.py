"""The pages that test_browser.py opens, and its one browser."""

import pytest
from helpers import ROOT, kernel, needs, padcheck, write
from pages import CASES, HOSTILE_YAML, Reader

from padcheck.backends.tfjs.browser import find_browser

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND"]  # fmt: skip


@pytest.fixture(scope="module")
def browser():
    needs("tfjs-webgl")  # It is missing where Chromium is.
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        started = playwright.chromium.launch(executable_path=find_browser(), args=OFFLINE)
        yield started
        started.close()


@pytest.fixture(scope="module")
def tab(browser):
    context = browser.new_context(permissions=["clipboard-read", "clipboard-write"])
    context.set_default_timeout(20_000)
    return Reader(context.new_page())


@pytest.fixture
def reader(tab):
    """Whatever a test does, the page must raise nothing, and ask for nothing but itself."""
    tab.errors.clear()
    yield tab
    assert tab.errors == []


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("pages")


def written(folder, name, *command):
    done = padcheck(*command, "--html", f"{name}.html", cwd=folder)
    assert (folder / f"{name}.html").exists(), done.stderr
    return folder / f"{name}.html"


@pytest.fixture(scope="module")
def run_page(folder):
    """It has each kind, recorded output, a baseline, and a backend that can't start."""
    needs("onnxruntime")
    write(folder / "cases.yaml", CASES.replace("HOSTILE", HOSTILE_YAML))
    write(folder / "broken.py", "raise ImportError('libkernel.so is missing')")
    run = ["run", "cases.yaml", "-b", kernel("same_wrong_side"), "--baseline", "known.yaml"]
    padcheck(*run, "-k", "listed", "--update-baseline", cwd=folder)
    return written(folder, "run", *run, "-b", "onnxruntime", "-b", "broken=broken.py:f")


@pytest.fixture(scope="module")
def sweep_page(folder):
    write(folder / "space.yaml", "{op: max_pool, rank: 1, size: 2, pad: same}")
    return written(folder, "sweep", "sweep", "--space", "space.yaml", "--jobs", 1, "-b", kernel("same_unclamped"))  # fmt: skip


@pytest.fixture(scope="module")
def audit_page(folder):
    needs("onnxruntime")
    return written(folder, "audit", "audit", ROOT / "examples/unpool.prototxt", "-b", "onnxruntime", "--sizes", "55..57")  # fmt: skip


@pytest.fixture(scope="module")
def diff_page(folder):
    needs("onnxruntime")
    model = """
        <ir_version: 8, opset_import: ["" : 19]>
        m (float[1, 1, 8, 8] x) => (float[1, 1, H, W] y) <float[1, 1, 1, 1] w = {{1}}> {{
          ["<pool>"] p = MaxPool <kernel_shape = [3, 3], strides = [2, 2], {}> (x)
          r = Relu(p)
          {}
        }}
    """
    write(folder / "a.onnxtxt", model.format("pads = [1, 1, 1, 1]", "[extra] y = Conv (r, w)"))  # fmt: skip
    write(folder / "b.onnxtxt", model.format('auto_pad = "SAME_UPPER"', "y = Identity(r)"))
    return written(folder, "diff", "diff", "a.onnxtxt", "b.onnxtxt", "--sizes", "8..9")


@pytest.fixture(scope="module")
def examples_diff_page(folder):
    needs("onnxruntime")
    models = [ROOT / f"examples/{name}.onnxtxt" for name in ("original", "port")]
    return written(folder, "examples", "diff", *models, "--shape", "1x3x8x8")
