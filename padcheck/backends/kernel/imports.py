"""Code for a worker, which finds which of the `wanted` modules a user's function uses."""

# A file may hold both the training and the serving function, so its imports would say too much.
SEARCH = """
from types import FunctionType

def names_in(code):
    inner = [each for each in code.co_consts if hasattr(each, "co_names")]
    return [*code.co_names, *[name for each in inner for name in names_in(each)]]

used, seen, waiting = set(), set(), [kernel]
while waiting:
    value = waiting.pop()
    if id(value) in seen:
        continue
    seen.add(id(value))
    if isinstance(value, FunctionType) and value.__module__ == module.__name__:
        used.update(names_in(value.__code__))
        waiting += [vars(module).get(name) for name in names_in(value.__code__)]
    else:
        used.add(getattr(value, "__module__", None) or getattr(value, "__name__", ""))
packages = {str(name).partition(".")[0] for name in used}
y = np.array([name in packages for name in wanted], np.float32)"""
