"""A repro script for TF.js in a browser: Node.js starts Chromium, and main() runs in its page."""

from __future__ import annotations

from textwrap import fill
from typing import TYPE_CHECKING

from padcheck.backends.call import Call
from padcheck.backends.script_data import Check
from padcheck.backends.tfjs.npm import WORKERS
from padcheck.backends.tfjs.script import WIDTH, header, main_function
from padcheck.core.case import Case

if TYPE_CHECKING:
    from padcheck.backends.tfjs.browser import TfjsInBrowser

BROWSER_SETTING = "PADCHECK_CHROMIUM"


def _driver() -> str:
    """The worker's own, so that the script's browser is set up as the one that showed the fault."""
    source = (WORKERS / "chromium.js").read_text(encoding="utf-8")
    return source[source.index("const ") : source.index("\nmodule.exports")]


def _ending(backend: TfjsInBrowser) -> str:
    flags = ", ".join(repr(flag).replace(" ", "\0") for flag in backend.browser_flags)
    flags = fill(flags, WIDTH, subsequent_indent="    ", break_on_hyphens=False).replace("\0", " ")
    loads = "\n".join(f"  await load('{bundle}');" for bundle in backend.bundles)
    return f"""(async () => {{
  const evaluate = await openPage(process.env.{BROWSER_SETTING} || 'chromium', [
    {flags}]);
  const load = (name) => evaluate(`${{fs.readFileSync(require.resolve(name))}}\\n;0`);
{loads}
  await evaluate(`lines = []; console.log = (...words) => lines.push(words.join(' ')); 0`);
  const right = await evaluate(`(${{main}})()`).catch((error) => console.error(error.message));
  console.log(await evaluate(`lines.join('\\\\n')`));
  process.exit(right ? 0 : 1);
}})();
"""


def browser_script(
    backend: TfjsInBrowser, case: Case, call: Call, check: Check | None, heading: list[str]
) -> str:
    needs = f"// It needs chromium on PATH, or a browser's path in {BROWSER_SETTING}.\n"
    page = main_function(backend, case, call, check)
    divider = "// The rest only runs main() in a headless browser."
    return "\n".join([header(backend, heading), needs, page, divider, _driver(), _ending(backend)])
