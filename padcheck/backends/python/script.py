"""A repro script in Python."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from textwrap import fill, indent
from typing import TYPE_CHECKING

import numpy as np

from padcheck.backends.call import Call
from padcheck.backends.script_data import Check, generated, is_constant, shortest
from padcheck.core.case import Case
from padcheck.core.layer import Array

if TYPE_CHECKING:
    from padcheck.backends.python.backend import PythonBackend

WIDTH = 96

_SCATTERED = '''
def scattered(count, prime, root):
    """Small integers of both signs, in no order."""
    i = np.arange(count)
    powers = np.array([pow(root, n, prime) for n in range(prime - 1)], dtype=np.float32)
    values = powers[(1 + i + (i // (prime - 1)) ** 2) % (prime - 1)]
    return np.where(values > prime // 2, values - prime, values)

'''


def _number(value: np.generic) -> str:
    text = str(shortest(value))
    return text.replace("nan", "np.nan").replace("inf", "np.inf")


def _list(items: Iterable[str]) -> str:
    text = ", ".join(items)
    return f"[{text}]" if len(text) < 44 else f"[\n{indent(fill(text, WIDTH - 4), '    ')},\n]"


def array_source(array: Array, case: Case) -> str:
    kind = f"dtype=np.{array.dtype}"
    reshape = f".reshape{array.shape}" if array.ndim > 1 else ""
    if array.ndim == 0:
        return f"np.array({_number(array.flat[0])}, {kind})"
    if is_constant(array):
        return f"np.full({array.shape}, {_number(array.flat[0])}, {kind})"
    made = generated(array, case)
    if made is None:
        return f"np.array({_list(map(_number, array.flat))}, {kind}){reshape}"
    if made.cycle is None:
        flat = f"np.arange(1, {array.size + 1}).astype(np.float32)"
    else:
        flat = f"scattered({array.size}, {made.cycle[0]}, {made.cycle[1]})"
    if made.transposed:
        flat += f".reshape{made.source}.transpose{made.order}.copy()"
    return flat + reshape


def python_script(
    backend: PythonBackend, case: Case, call: Call, check: Check | None, heading: list[str]
) -> str:
    listing = backend.listing(call)
    data = [
        f"{name} = {backend.tensor.format(array_source(array, case))}"
        for name, array in listing.arrays.items()
    ]
    # A comment in the first two lines could set the file's encoding, so the heading comes later.
    parts = [f'"""Exits with an error while {backend.title} has this fault."""\n']
    parts.append("\n".join(f"# {line}".rstrip() for line in heading))
    parts.append(_imports(listing.imports, backend.script_env()))
    if any("scattered(" in line for line in data):
        parts.append(_SCATTERED)
    parts.append("\n".join(data) + "\n")
    result = f"y = np.asarray({backend.array.format('y')})"
    version = f'print("{backend.title}", {backend.version})'
    if backend.shapes_only:
        result = 'y = np.zeros([max(length, 0) for length in y["shape"]])'
    if check is None:
        parts.append(_expecting_nothing(version, listing.code, result))
    else:
        parts.append(_expecting(check, version, f"{listing.code}\n{result}"))
    return "\n".join(parts) + "\n"


def _imports(imports: str, env: dict[str, str]) -> str:
    lines = imports.splitlines()
    standard = {"import sys", *(["import os"] if env else [])}
    standard |= {line for line in lines if _is_standard_import(line)}
    ordered = sorted(standard, key=lambda line: (line.startswith("from"), line))
    settings = [f'os.environ["{name}"] = "{value}"' for name, value in env.items()]
    rest = ["import numpy as np", *[line for line in lines if line not in standard]]
    return "\n\n".join("\n".join(block) for block in (ordered, settings, rest) if block) + "\n"


def _is_standard_import(line: str) -> bool:
    words = line.split()
    is_import = line.startswith(("import ", "from "))
    return is_import and words[1].partition(".")[0] in sys.stdlib_module_names


def _expecting(check: Check, version: str, code: str) -> str:
    lines = [f"shape = {check.shape}"]
    actual = "y.ravel()"
    if check.cells is not None:
        lines.append(f"cells = {_list(map(str, check.cells))}  # The flat positions compared.")
        actual = "y.ravel()[cells] if y.shape == shape else y.ravel()[:8]"
    lines += [
        f"expected = np.array({_list(map(_number, check.expected))}, dtype=np.float32)",
        version,
        'print("expected:", shape, expected, flush=True)',
        "",
        code,
        "",
        f"actual = {actual}",
        'print("actual:  ", y.shape, actual)',
        "same = y.shape == shape and "
        f"np.allclose(actual, expected, rtol=0, atol={check.tolerance:g}, equal_nan=True)",
        "sys.exit(0 if same else 1)",
    ]
    return "\n".join(lines)


def _expecting_nothing(version: str, code: str, result: str) -> str:
    body = indent(f"{code}\n{result}", "    ")
    return f"""{version}
print("expected: an error, or an empty result", flush=True)

try:
{body}
except Exception as error:
    print("actual:  ", repr(error))
    sys.exit(0)

print("actual:  ", y.shape, y.ravel())
sys.exit(1 if y.size else 0)"""
