import itertools

from padcheck.core.space import pairwise


def test_pairwise_rows_hold_every_pair_of_levels():
    factors = {f"f{n}": range(2 + n % 16) for n in range(18)}
    part = pairwise((0,), factors, dict)
    rows = [part.keys(index) for index in range(part.length)]
    for a, b in itertools.combinations(factors, 2):
        assert len({(row[a], row[b]) for row in rows}) == len(factors[a]) * len(factors[b])
