"""A reader of the HTML report in a real browser, and the cases that its tests show."""

from urllib.parse import parse_qsl, urlencode, urlsplit

HOSTILE = "</script><img src=x onerror=alert(1)> & ]]> \x1b"
SHOWN = HOSTILE.replace("\x1b", "\\x1b")
HOSTILE_YAML = '"' + HOSTILE.replace("\x1b", "\\e") + '"'
CASES = """
cases:
  - name: stride-4
    description: "As in the report (https://example.org/issues/1), with a quokka."
    source: "javascript:alert(1)"
    tags: [wombat]
    op: conv
    shape: [8]
    input: ramp
    weights: [1]
    filter: 1
    stride: 4
    pad: same
  - {name: unpool, op: pool_unpool, shape: [5], input: ramp, filter: 2, stride: 2}
  - {name: odd-padding, op: avg_pool, shape: [4, 4], input: ramp, filter: 3, stride: 2, pad: same}
  - {name: wide, op: avg_pool, shape: [40, 40], input: ramp, filter: 2, stride: 1, pad: same}
  - {name: huge, op: max_pool, shape: [1, 200, 200, 2], layout: NHWC, filter: 2, stride: 1, pad: same}
  - {name: listed, op: max_pool, shape: [3], input: ramp, filter: 2, stride: 1, pad: same}
  - {name: HOSTILE, description: HOSTILE, op: max_pool, shape: [5], input: ramp, filter: 2, stride: 1, pad: same}
  - {name: fine, op: max_pool, shape: [4], filter: 2, stride: 2}
  - name: transposed
    op: conv_transpose
    shape: [3]
    input: ramp
    weights: [1, 10, 100]
    filter: 3
    stride: 2
    pad: same
    observed: {old: {values: [10, 102, 20, 203, 30, 300]}}
  - name: crop
    op: crop_and_resize
    shape: [1, 4]
    input: ones
    boxes: [[0, 0, 1, 1]]
    size: [1, 22]
    extrapolation: -1000
    observed: {old: {values: [1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1000]}}
  - {name: linear, op: resize, shape: [3], input: ramp, size: 5, method: linear, observed: {old: {values: [1, 1.5, 2, 2.5, 3]}}}
  - {name: mean, op: avg_pool, shape: [3, 3], input: ramp, filter: 3, stride: 3, pad: 1, observed: {old: {values: [1.3333333]}}}
  - name: chain
    shape: [4]
    input: ramp
    steps:
      - {op: max_pool, filter: 1, stride: 1}
      - {op: max_pool, filter: 2, stride: 1, pad: same}
"""

EVERY_PANEL = """() => {
  const [title, next] = [() => document.querySelector('#panel h2').textContent, () => document.querySelector('[data-key=Next]')];
  const titles = [title()];
  while (next().ariaDisabled === 'false') {
    next().click();
    titles.push(title());
  }
  return titles;
}"""
LOWEST_CONTRAST = """() => {
  const parts = (colour) => colour.match(/[\\d.]+/g).map(Number);
  const linear = (c) => (c / 255 <= 0.04045 ? c / 255 / 12.92 : ((c / 255 + 0.055) / 1.055) ** 2.4);
  const light = ([r, g, b]) => 0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(b);
  const back = (node) => {
    const colour = parts(getComputedStyle(node).backgroundColor);
    return colour[3] === 0 ? back(node.parentElement) : colour;
  };
  const hasText = (node) => [...node.childNodes].some((child) => child.nodeType === 3 && child.data.trim());
  const ratios = [...document.querySelectorAll('main *, aside *')].filter(hasText).map((node) => {
    const [a, b] = [light(parts(getComputedStyle(node).color)), light(back(node))];
    return [(Math.max(a, b) + 0.05) / (Math.min(a, b) + 0.05), node.outerHTML.slice(0, 100)];
  });
  return ratios.sort((a, b) => a[0] - b[0])[0];
}"""


class Reader:
    def __init__(self, page):
        self.page, self.errors = page, []
        page.on("pageerror", lambda error: self.errors.append(error.stack))
        # What the page's own policy blocks is logged, and never becomes a request.
        page.on("console", lambda message: self.errors.append(message.text))
        page.on("request", self._note_request)

    def _note_request(self, request):
        if not (request.url.startswith("file:") and request.is_navigation_request()):
            self.errors.append(f"it asked for {request.url}")

    def open(self, path, width=1400, scheme="light", **state):
        self.page.goto("about:blank")
        self.page.set_viewport_size({"width": width, "height": 900})
        self.page.emulate_media(color_scheme=scheme)
        self.page.goto(f"{path.as_uri()}#{urlencode(state)}")
        return self.page

    def texts(self, selector):
        return self.page.locator(selector).all_text_contents()

    def style(self, selector, name, part=None):
        return self.page.locator(selector).first.evaluate("(node, [name, part]) => getComputedStyle(node, part)[name]", [name, part])  # fmt: skip

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    @property
    def state(self):
        return dict(parse_qsl(urlsplit(self.page.evaluate("location.href")).fragment))

    @property
    def rows(self):
        return self.texts(".matrix tbody th")

    @property
    def panel(self):
        """Its title, or None while it is closed."""
        return self.page.text_content("#panel h2") if self.page.is_visible("#panel") else None

    @property
    def focused(self):
        return self.page.evaluate("document.activeElement.ariaLabel ?? (document.activeElement.id || document.activeElement.textContent)")  # fmt: skip

    @property
    def windows(self):
        """The numbers in the picked cell's window, on each side."""
        return [self.texts(f".side-{side} .window .cell.read") for side in (0, 1)]

    def code(self, title):
        return self.page.locator(f"pre[aria-label^='{title}']").text_content()
