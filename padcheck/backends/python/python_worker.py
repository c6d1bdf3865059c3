"""Runs calls inside a framework's own interpreter.

It needs only NumPy, and keeps to Python 3.6, since the interpreter may be the user's or Caffe's.
process.py describes the messages.
"""

import gc
import json
import numbers
import os
import resource
import signal
import socket
import struct
import sys
import sysconfig
import threading
import time
import traceback
from decimal import Decimal
from functools import lru_cache
from types import CodeType
from typing import Any, BinaryIO, Dict, List, Optional, Tuple

Message = Dict[str, Any]
LENGTHS = struct.Struct("<IQ")
FILES = struct.Struct("4i")
LARGEST_RESULT = 2**28
LONGEST_TRACEBACK = 4000


def receive(pipe: BinaryIO) -> Optional[Tuple[Message, bytes]]:
    lengths = pipe.read(LENGTHS.size)
    if len(lengths) < LENGTHS.size:
        return None
    header_length, payload_length = LENGTHS.unpack(lengths)
    header, payload = pipe.read(header_length), pipe.read(payload_length)
    if len(header) + len(payload) < header_length + payload_length:
        return None
    return json.loads(header.decode()), payload


def send(pipe: BinaryIO, message: Message, payload: bytes = b"") -> None:
    outputs = message.get("outputs", ())
    header = header_of_one(outputs) if len(outputs) == 1 else json.dumps(message).encode()
    pipe.write(LENGTHS.pack(len(header), len(payload)) + header + payload)
    pipe.flush()


@lru_cache(maxsize=1024)
def header_of_one(outputs: Tuple[Any, ...]) -> bytes:
    """Writing a header takes a quarter as long as a small call, and most come again and again."""
    return json.dumps({"outputs": outputs}).encode()


def describe(error: BaseException) -> str:
    return "{}: {}".format(type(error).__name__, error)


def end_with_parent(parent: int) -> None:
    """A parent that is killed outright can't end a worker that hangs, so the worker watches."""
    while os.getppid() == parent:
        time.sleep(0.5)
    end_group()


def end_with_lifeline(lifeline: int) -> None:
    os.read(lifeline, 1)
    end_group()


def end_group() -> None:
    os.killpg(0, signal.SIGKILL)


def end_if_forked(worker: int, status: int) -> None:
    """A child that a call forked would answer too, and its answer be taken for the next call's."""
    if os.getpid() != worker:
        os._exit(status)


@lru_cache(maxsize=2**15)
def compiled(code: str) -> CodeType:
    return compile(code, "<call>", "exec")


class Runner:
    def __init__(self, setup: Message) -> None:
        import numpy

        self.np = numpy
        self.names: Dict[str, Any] = {"np": numpy, "__name__": "padcheck_worker"}
        exec(setup["prelude"], self.names)
        self.facts = {name: eval(source, self.names) for name, source in setup["facts"].items()}
        self.to_tensor = eval("lambda value: " + setup["tensor"], self.names)
        self.to_array = eval("lambda value: " + setup["array"], self.names)

    def run(self, call: Message, payload: bytes) -> Tuple[Message, bytes]:
        worker = os.getpid()
        try:
            arrays = {}
            for name, dtype, shape, offset in call["arrays"]:
                arrays[name] = self.to_tensor(self.np.ndarray(shape, dtype, payload, offset).copy())
            names: Dict[str, Any] = {**self.names, "arrays": arrays, **arrays}
            exec(compiled(call["code"]), names)
            end_if_forked(worker, 0)
            return self.result(call, names["y"])
        except Exception as error:
            end_if_forked(worker, 1)
            return self.refusal(error), b""

    def result(self, call: Message, y: Any) -> Tuple[Message, bytes]:
        return self.pack(y if call["fused"] else [y])

    def refusal(self, error: Exception) -> Message:
        return {"error": describe(error)}

    def pack(self, results: List[Any]) -> Tuple[Message, bytes]:
        """A result that is a dict gives only a shape. None is an empty result."""
        outputs, payload = [], []
        for result in results:
            if isinstance(result, dict):
                outputs.append((tuple(result["shape"]), False))
                continue
            array = self.np.asarray([] if result is None else self.to_array(result), "float32")
            outputs.append((array.shape, array.size <= LARGEST_RESULT))
            if array.size <= LARGEST_RESULT:
                payload.append(array.tobytes())
        return {"outputs": tuple(outputs)}, b"".join(payload)


class KernelRunner(Runner):
    """For a user's own function, which may decline a case, and may return anything."""

    def result(self, call: Message, y: Any) -> Tuple[Message, bytes]:
        rank = next(len(shape) for name, _, shape, _ in call["arrays"] if name == "x")
        wrong = self.name_if_not_numbers(y, rank)
        if wrong:
            return {"error": f"the kernel returned {wrong}; return one array of real numbers"}, b""
        return self.pack([y])

    def name_if_not_numbers(self, y: Any, rank: int) -> Optional[str]:
        """NumPy would make float32 of most of these, and the kernel's numbers would be blamed."""
        kind = f"a value of type {type(y).__name__}"
        if y is None:
            return "None"
        if isinstance(y, (tuple, list, dict)):
            kind = f"a {type(y).__name__}"
        if isinstance(y, (tuple, list)) and any(getattr(part, "ndim", 0) >= rank for part in y):
            return f"{kind} of {len(y)} arrays" if len(y) > 1 else f"{kind} around an array"
        try:
            array = self.np.asarray(y)
        except Exception as error:
            is_ragged = isinstance(y, (tuple, list)) and isinstance(error, ValueError)
            return f"{kind} of ragged rows" if is_ragged else f"{kind} ({describe(error)})"
        if array.dtype.kind == "O":
            reals = (numbers.Real, Decimal)
            strays = [type(cell).__name__ for cell in array.flat if not isinstance(cell, reals)]
            if strays:
                return f"an array that holds objects of type {strays[0]}" if array.ndim else kind
        elif not self.np.can_cast(array.dtype, "float32", "same_kind"):
            names = {"c": "complex numbers", "U": "text", "T": "text", "S": "bytes"}
            return names.get(array.dtype.kind, f"an array of {array.dtype}")
        return None

    def refusal(self, error: Exception) -> Message:
        if isinstance(error, NotImplementedError):
            return {"unsupported": str(error)}
        reply, frames = super().refusal(error), users_frames(error)
        if frames:
            lines = ["Traceback (most recent call last):\n", *traceback.format_list(frames)]
            reply["traceback"] = (
                "".join(lines)[-LONGEST_TRACEBACK:] + reply["error"][:LONGEST_TRACEBACK]
            )
        return reply


def users_frames(error: Exception) -> List[traceback.FrameSummary]:
    """Those in the kernel's own file, and in any other that isn't part of an installed library."""
    frames = []
    for frame, line in traceback.walk_tb(error.__traceback__):
        file = frame.f_code.co_filename
        if file == "<dynamic-code>":  # cloudpickle drops the name of a function's file.
            file = frame.f_globals.get("__file__", file)
        if file not in (__file__, "<call>"):
            frames.append(traceback.FrameSummary(file, line, frame.f_code.co_name))
    libraries = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))
    return [
        f
        for f in frames
        if f.filename == frames[0].filename or not f.filename.startswith(libraries)
    ]


def serve(runner: Runner, requests: BinaryIO, replies: BinaryIO) -> None:
    for message, payload in iter(lambda: receive(requests), None):
        if "calls" not in message:
            return
        for call in message["calls"]:
            send(replies, *runner.run(call, payload))


def serve_in_forks(runner: Runner, requests: BinaryIO, replies: BinaryIO, quick: str) -> None:
    """Each fork has the framework imported already, so a fresh one, or a crash, costs little."""
    for message, _ in iter(lambda: receive(requests), None):
        if "fork" not in message:  # It was meant for a fork that had died.
            continue
        pid = os.fork()
        if pid == 0:
            try:
                resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
                exec(quick if message["quick"] else "", runner.names)
                send(replies, {})
                serve(runner, requests, replies)
            finally:
                os._exit(1)
        status = os.waitpid(pid, 0)[1]
        ending = -os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)
        send(replies, {"died": ending})


def serve_copies(runner: Runner, door: socket.socket, quick: str, own: List[BinaryIO]) -> None:
    """Each copy is a worker in its own right, and outlives this one if that should die."""
    while True:
        _, attached, _, _ = door.recvmsg(1, socket.CMSG_SPACE(FILES.size))
        if not attached:
            return
        files = FILES.unpack(attached[0][2])
        if os.fork() == 0:
            try:
                door.close()
                for pipe in own:
                    pipe.close()
                serve_as_copy(runner, quick, *files)
            finally:
                os._exit(1)
        for file in files:
            os.close(file)


def serve_as_copy(
    runner: Runner, quick: str, reading: int, writing: int, log: int, lifeline: int
) -> None:
    os.setsid()
    threading.Thread(target=end_with_lifeline, args=(lifeline,), daemon=True).start()
    for stream in (1, 2):
        os.dup2(log, stream)
    os.close(log)
    requests, replies = opened(reading, writing)
    try:
        send(replies, {"facts": runner.facts, "pid": os.getpid()})
        serve_in_forks(runner, requests, replies, quick)
    finally:
        end_group()


def opened(reading: int, writing: int) -> Tuple[BinaryIO, BinaryIO]:
    for pipe in (reading, writing):
        os.set_inheritable(pipe, False)
    return os.fdopen(reading, "rb"), os.fdopen(writing, "wb")


def main() -> None:
    # This folder's modules must not shadow a framework's.
    sys.path[:] = [entry for entry in sys.path if entry != os.path.dirname(__file__)]
    requests, replies = opened(int(sys.argv[1]), int(sys.argv[2]))
    del sys.argv[1:]
    threading.Thread(target=end_with_parent, args=(os.getppid(),), daemon=True).start()
    first = receive(requests)
    if first is None:
        return
    setup, worker = first[0], os.getpid()
    if "door" in setup:
        os.set_inheritable(setup["door"], False)
    gc.disable()  # Importing a framework makes a great many objects, and little garbage.
    try:
        runner = KernelRunner(setup) if setup.get("kernel") else Runner(setup)
        if setup.get("forks"):
            exec(setup.get("before_forks", ""), runner.names)
        end_if_forked(worker, 0)
    except Exception as error:
        end_if_forked(worker, 1)
        send(replies, {"error": describe(error)})
        return
    if sys.version_info >= (3, 7):
        gc.freeze()
    gc.enable()
    send(replies, {"facts": runner.facts})
    if "door" in setup:
        door = socket.socket(socket.AF_UNIX, fileno=setup["door"])
        serve_copies(runner, door, setup.get("quick", ""), [requests, replies])
    elif setup.get("forks"):
        serve_in_forks(runner, requests, replies, setup.get("quick", ""))
    else:
        serve(runner, requests, replies)


if __name__ == "__main__":
    main()
