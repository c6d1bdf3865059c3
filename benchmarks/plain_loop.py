"""The baseline for a sweep: one process that makes one model or one call for each case.

Usage: plain_loop.py BACKEND EVERY SPACE [reference]. It takes one case in EVERY from the ranges
in the file SPACE, and prints how many calls it made, and how long they took after start-up.
"""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from padcheck.backends.backend import NO_TELEMETRY
from padcheck.backends.call import Call, Unsupported
from padcheck.backends.registry import backend_from, route_names
from padcheck.drivers.sweep.space import Chunk, Space
from padcheck.engine.workers.session import Session
from padcheck.formats.ranges import read_ranges

NODE_LOOP = """
(async () => {
  await tf.setBackend('%s');
  const calls = require('fs').readFileSync(process.argv[2], 'utf8').trim().split('\\n');
  const start = performance.now();
  for (const line of calls) {
    const [code, arrays] = JSON.parse(line);
    try {
      tf.tidy(() => {
        const tensors = Object.values(arrays).map(([values, shape]) => tf.tensor(values, shape));
        new Function('tf', ...Object.keys(arrays), `${code}\\ny.dataSync();`)(tf, ...tensors);
      });
    } catch {}
  }
  console.log((performance.now() - start) / 1000);
})();
"""


def plainly(backend, call):
    """A route's worker keeps things from one export to the next, and its script doesn't."""
    if backend.name not in route_names():
        return backend.fuse([call])
    _, arrays, code = backend.listing(call)
    return Call(code, dict(arrays))


def ordered_space(ranges):
    """A stream is sorted when it is first read, which would weigh on a sample as on the whole."""
    space = Space(read_ranges(Path(ranges)))
    for stream in space.streams:
        stream.keys(0)
    return space


def supported_calls(backend, every, space, with_reference):
    """One call that runs for minutes would decide a sample's time, so those are left out."""
    position = 0
    for number, part in enumerate(space.streams):
        for index in range(-position % every, part.length, every):
            (case,) = space.cases(Chunk(number, index, index + 1))
            data = case.tensors()
            with contextlib.suppress(Unsupported):
                call = backend.spell_case(case, data)
                if not backend.runs_long(call):
                    yield plainly(backend, call), with_reference and case.answer(data)
        position += part.length


def in_python(backend, calls):
    setup, names, count = backend.launch(False).setup, {"np": np}, 0
    os.environ.update(NO_TELEMETRY | backend.script_env())
    exec(backend.prelude() if backend.name in route_names() else setup["prelude"], names)
    to_tensor = eval(f"lambda value: {setup['tensor']}", names)
    to_array = eval(f"lambda value: {setup['array']}", names)

    def make(call, answer):
        tensors = {name: to_tensor(array.copy()) for name, array in call.arrays.items()}
        scope = names | tensors | {"arrays": tensors}
        with contextlib.suppress(Exception):
            exec(call.code, scope)
            y = np.asarray(to_array(scope["y"]))
            if answer:
                np.allclose(call.result(y), answer.values)

    make(*next(calls))  # The first export or compilation is part of start-up.
    start = time.perf_counter()
    for call, answer in calls:
        make(call, answer)
        count += 1
    return count, time.perf_counter() - start


def in_node(backend, calls):
    start, lines = time.perf_counter(), []
    for call, _ in calls:
        arrays = {
            name: [array.ravel().tolist(), array.shape] for name, array in call.arrays.items()
        }
        lines.append(json.dumps([call.code, arrays]).replace("-Infinity", "-1e999"))
    prepared = time.perf_counter() - start
    with tempfile.TemporaryDirectory() as folder:
        script, listed = Path(folder, "loop.js"), Path(folder, "calls")
        script.write_text(backend.listing(call).imports + NODE_LOOP % backend.engine)
        listed.write_text("\n".join(lines))
        command, env = backend.script_command(script)
        settings = [f"{name}={value}" for name, value in env.items()]
        printed = subprocess.run(["env", *settings, *command, listed], capture_output=True).stdout
    return len(lines), prepared + float(printed.split()[-1])


if __name__ == "__main__":
    chosen = backend_from(sys.argv[1])
    with Session(chosen) as session:
        session.start()
    loop = in_node if chosen.language == "javascript" else in_python
    sample = supported_calls(
        chosen, int(sys.argv[2]), ordered_space(sys.argv[3]), len(sys.argv) > 4
    )
    print(*loop(chosen, sample))
