"""Random cases for Hypothesis."""

from hypothesis import strategies as st


@st.composite
def windowed_keys(draw, ops):
    op, rank = draw(st.sampled_from(ops)), draw(st.integers(1, 3))

    def per_axis(low, high):
        return draw(st.lists(st.integers(low, high), min_size=rank, max_size=rank))

    groups = draw(st.integers(1, 2))
    pairs = [list(pair) for pair in zip(per_axis(0, 2), per_axis(0, 2), strict=True)]
    keys = {
        "op": op,
        "shape": [draw(st.integers(1, 2)), groups * draw(st.integers(1, 2)), *per_axis(1, 5)],
        "layout": "NC" + "DHW"[-rank:],
        "filter": per_axis(1, 3),
        "stride": per_axis(1, 3),
        "dilation": per_axis(1, 2),
        "pad": draw(st.sampled_from([pairs, "same", "same_lower", "valid"])),
    }
    if op.startswith("conv"):
        return keys | {"groups": groups, "out_channels": groups * draw(st.integers(1, 2))}
    counting = {"count_pad": draw(st.booleans())} if op == "avg_pool" else {}
    return keys | {"ceil": draw(st.booleans())} | counting
