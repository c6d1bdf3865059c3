from helpers import case, results_on, write


def test_a_kernel_gets_channels_first_data_and_filled_in_keys(tmp_path):
    source = """
        def check(case, x, weights):
            assert (x.shape, x.dtype, weights.shape) == ((1, 2, 3), "float32", (2, 2, 1))
            assert x.tolist() == [[[1, 3, 5], [2, 4, 6]]]
            assert (case.stride, case.dilation, case.pad) == ((1,), (1,), ((0, 0),))
            assert (case.groups, case.out_channels, case.bias) == (1, 2, None)
            return weights[:, :, 0] @ x
    """
    made = case("conv", [1, 3, 2], layout="NWC", input="ramp", filter=1, pad=0)
    spec = f"mine={write(tmp_path / 'k.py', source)}:check"
    results = results_on(spec, [made, made.changed(grad="input")])
    assert [result.verdict for result in results] == ["ok", "unsupported"]
