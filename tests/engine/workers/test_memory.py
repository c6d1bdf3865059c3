from helpers import case, kernel, results_on

from padcheck.backends.registry import backend_from
from padcheck.drivers.repro.script import Script, try_script
from padcheck.engine.workers import memory


def named(*names):
    return [case("max_pool", [4], filter=2, stride=2, name=name) for name in names]


def test_a_small_case_that_fills_memory_is_stopped(monkeypatch):
    cases = named("greedy", "fine")
    assert "took over 2 GiB of memory" in str(memory.MemoryWatch(0, memory.allowance(cases[0])))
    # Filling all of that takes seconds.
    monkeypatch.setattr(memory, "FOR_ANY_CALL", 2**27)
    greedy, fine = results_on(kernel("by_name"), cases)
    assert (greedy.verdict, fine.verdict) == ("crash", "ok")
    assert str(memory.MemoryWatch(0, memory.allowance(cases[0]))) in greedy.message


def test_a_repro_script_that_fills_memory_is_stopped():
    text = "import time\nprint('expected: 1', flush=True)\nheld = []\n"
    text += "for _ in range(100):\n    held.append(b'x' * 2**25)\n    time.sleep(0.02)"
    # The message rounds to whole GiB, and this is about the least that it calls 1.
    trial = try_script(backend_from("onnxruntime"), Script(text, "python", 2**29 + 2**20), 60)
    assert trial == (True, "expected: 1\n(it took over 1 GiB of memory, and was stopped)\n")
