"""A repro script for TF.js."""

from __future__ import annotations

import json
from collections.abc import Iterable
from textwrap import fill, indent
from typing import TYPE_CHECKING

import numpy as np

from padcheck.backends.call import Call, javascript_float
from padcheck.backends.script_data import Check, generated, is_constant, shortest
from padcheck.core.case import Case
from padcheck.core.layer import Array

if TYPE_CHECKING:
    from padcheck.backends.tfjs.runtime import TfjsRuntime

WIDTH = 92

_SCATTERED = """\
// Small integers of both signs, in no order.
function scattered(count, prime, root) {
  const powers = [1];
  while (powers.length < prime - 1) powers.push((powers.at(-1) * root) % prime);
  return tf.tensor(Float32Array.from({length: count}, (_, i) => {
    const value = powers[(1 + i + Math.floor(i / (prime - 1)) ** 2) % (prime - 1)];
    return value > prime / 2 ? value - prime : value;
  }));
}
"""


def _number(value: np.generic) -> str:
    return javascript_float(float(shortest(value)))


def _list(items: Iterable[str]) -> str:
    text = ", ".join(items)
    return f"[{text}]" if len(text) < 56 else f"[\n{indent(fill(text, WIDTH), '  ')},\n]"


def tensor_source(array: Array, case: Case) -> str:
    shape = list(array.shape)
    if is_constant(array):
        return f"tf.fill({shape}, {_number(array.flat[0])})"
    made = generated(array, case)
    if made is None:
        return f"tf.tensor({_list(map(_number, array.flat))}, {shape})"
    if made.cycle is None:
        flat = f"tf.range(1, {array.size + 1})"
    else:
        flat = f"scattered({array.size}, {made.cycle[0]}, {made.cycle[1]})"
    if made.transposed:
        flat += f".reshape({list(made.source)}).transpose({list(made.order)})"
    return f"{flat}.reshape({shape})"


def main_function(backend: TfjsRuntime, case: Case, call: Call, check: Check | None) -> str:
    """Defines `async function main()`, which prints, and tells whether the result was right."""
    data = [f"const {name} = {tensor_source(a, case)};" for name, a in call.arrays.items()]
    flags = backend.engine_flags().items()
    lines = [
        *[f"tf.env().set('{name}', {json.dumps(value)});" for name, value in flags],
        f"await tf.setBackend('{backend.engine}');",
        "console.log('TF.js', tf.version.tfjs, tf.getBackend());",
        "",
        *data,
        _expecting_nothing(call.code) if check is None else _expecting(check, call.code),
    ]
    # Inside main(), whose text alone is what a browser gets.
    helper = [_SCATTERED] if any("scattered(" in line for line in data) else []
    body = indent("\n".join([*helper, *lines]), "  ")
    return f"async function main() {{\n{body}\n}}\n"


def header(backend: TfjsRuntime, heading: list[str]) -> str:
    packages = " ".join(f"{name}@{backend.facts['version']}" for name in backend.modules())
    heading = ["Exits with an error while this TF.js fault is there.", "", *heading]
    return "\n".join(f"// {line}".rstrip() for line in [*heading, f"npm install {packages}"])


def javascript_script(
    backend: TfjsRuntime, case: Case, call: Call, check: Check | None, heading: list[str]
) -> str:
    ending = "main().then((right) => process.exit(right ? 0 : 1));\n"
    parts = [f"{header(backend, heading)}\n{backend.listing(call).imports}\n"]
    return "\n".join([*parts, main_function(backend, case, call, check), ending])


def _expecting(check: Check, code: str) -> str:
    lines = [f"const shape = {list(check.shape)};"]
    actual = "Array.from(await y.data())"
    if check.cells is not None:
        lines.append(
            f"const cells = {_list(map(str, check.cells))}; // The flat positions compared."
        )
        actual = "await y.data().then((values) => cells.map((cell) => values[cell]))"
    close = "a === Math.fround(b)"
    if check.tolerance:
        close = f"Math.abs(a - b) <= {check.tolerance:g}"
    if not np.isfinite(check.expected).all():
        close = f"Object.is(a, b) || {close}"
    lines += [
        f"const expected = {_list(map(_number, check.expected))};",
        "console.log('expected:', `[${shape}]`, expected.join(' '));",
        "",
        code,
        "",
        f"const actual = y.size > 0 ? {actual} : [];",
        "console.log('actual:  ', `[${y.shape}]`, actual.join(' '));",
        f"const close = (a, b) => {close};",
        "return `${y.shape}` === `${shape}` && actual.every((a, i) => close(a, expected[i]));",
    ]
    return "\n".join(lines)


def _expecting_nothing(code: str) -> str:
    return f"""console.log('expected: an error, or an empty result');

try {{
{indent(code, "  ")}
  console.log('actual:  ', `[${{y.shape}}]`);
  return y.shape.some((length) => !(length > 0));
}} catch (error) {{
  console.log('actual:  ', String(error));
  return true;
}}"""
