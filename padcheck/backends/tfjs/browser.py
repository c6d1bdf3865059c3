"""TF.js on its WebGL and WebGPU backends, in headless Chromium."""

from __future__ import annotations

import os
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar

from padcheck.backends.backend import Launch
from padcheck.backends.call import Call
from padcheck.backends.script_data import Check
from padcheck.backends.tfjs.adapter import Tfjs
from padcheck.backends.tfjs.browser_script import BROWSER_SETTING, browser_script
from padcheck.backends.tfjs.npm import WORKERS
from padcheck.core.case import Case

_BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
_OFFLINE = (
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND",
)
# Shaders run in software, so that results don't depend on a graphics card, or need one.
_SOFTWARE = ("--use-angle=swiftshader", "--enable-unsafe-swiftshader")


def find_browser() -> str | None:
    chosen = os.environ.get(BROWSER_SETTING)
    names = [os.path.expanduser(chosen)] if chosen else _BROWSERS
    return next((os.path.abspath(path) for path in map(shutil.which, names) if path), None)


class TfjsInBrowser(Tfjs):
    slow = True
    browser_flags: ClassVar[tuple[str, ...]] = (*_OFFLINE, *_SOFTWARE)
    bundles: ClassVar[tuple[str, ...]] = ("@tensorflow/tfjs/dist/tf.min.js",)
    """The scripts that the page loads."""

    def missing(self) -> str | None:
        if find_browser() is not None:
            return super().missing()
        if chosen := os.environ.get(BROWSER_SETTING):
            return f"{BROWSER_SETTING} is {chosen}, which isn't a program; give Chromium's path"
        return f"install Chromium, or set {BROWSER_SETTING} to its path"

    def engine_flags(self) -> dict[str, bool]:
        """By default TF.js hands small tensors to its cpu backend, and no shader would run."""
        return {f"{self.engine.upper()}_CPU_FORWARD": False}

    def launch(self, quick: bool) -> Launch:
        setup = {
            **super().launch(quick).setup,
            "bundles": self.bundles,
            "browser": find_browser(),
            "browserFlags": self.browser_flags,
        }
        return Launch(["node", str(WORKERS / "browser_worker.js")], {}, setup)

    def settings(self) -> dict[str, Any]:
        return {"chromium": self.facts["chromium"], "renderer": "SwiftShader"}

    def script(self, case: Case, call: Call, check: Check | None, heading: list[str]) -> str:
        return browser_script(self, case, call, check, heading)

    def script_command(self, script: Path) -> tuple[list[str], Mapping[str, str]]:
        command, env = super().script_command(script)
        browser = find_browser()
        named = {BROWSER_SETTING: browser} if browser else {}
        return command, {**env, **named}


class TfjsWebgl(TfjsInBrowser):
    engine = "webgl"


class TfjsWebgpu(TfjsInBrowser):
    engine = "webgpu"
    browser_flags = (
        *TfjsInBrowser.browser_flags,
        "--enable-unsafe-webgpu",
        "--use-webgpu-adapter=swiftshader",
    )
    bundles = (
        *TfjsInBrowser.bundles,
        "@tensorflow/tfjs-backend-webgpu/dist/tf-backend-webgpu.min.js",
    )
