import pytest

from padcheck.backends.torch.model.graph import Symbolic
from padcheck.backends.torch.model.symbols import solved, value_of

S = "Symbol('s0', positive=True, integer=True)"


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        (f"Add(FloorDiv(Add({S}, Integer(-1)), Integer(2)), Integer(1))", 4),
        (f"TruncToInt(Mul(Float('1.5', precision=53), ToFloat({S})))", 10),
        (f"Max(Integer(1), PythonMod(Mul(Integer(-1), {S}), Integer(4)))", 1),
        ("(L['x'].size()[2] % 2) == 0 or max(1, L['x'].size()[2]) < 3", False),
        ("Symbol('u0', integer=True)", None),
        (f"FloorDiv({S}, Integer(0))", None),
        ("Pow(Integer(9), Integer(999999999))", None),
        ("open('file', 'w')", None),
        ("-" * 5000 + "1", None),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_expression_is_worked_out_or_unknown(expression, value):
    assert value_of(expression, {"s0": 7, "L['x'].size()[2]": 7}) == value


def test_a_derived_axis_takes_only_some_lengths():
    axis = Symbolic(f"Add(Mul(Integer(16), {S}), Integer(1))", 33)
    assert (solved(axis, 49), solved(axis, 50)) == ({"s0": 3}, {})
