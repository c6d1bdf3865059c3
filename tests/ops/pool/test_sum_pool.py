from pasting import pasted


def test_torchs_first_power_pool_keeps_signs():
    made = pasted("nn.LPPool1d(1, 2)", [1, 1, 4], input=[1, -2, 3, -5])
    assert made.answer(made.tensors()).values.ravel().tolist() == [-1, -2]
    assert not made.warnings
