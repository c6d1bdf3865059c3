from random import Random

from padcheck.drivers.sweep.condition import _Census, _meeting

BITS = 79


def test_a_census_counts_as_a_plain_loop_does():
    rng = Random(0)
    for sets in (0, 1, 200):
        counts = {rng.getrandbits(BITS): rng.randrange(1000) for _ in range(sets)}
        census = _Census(counts, BITS)
        for length in range(5):
            drawn = [(bit, rng.random() < 0.5) for bit in rng.sample(range(BITS), 20)]
            terms, further = drawn[:length], drawn[length:]
            assert census.meeting(terms) == _meeting(terms, counts)
            each = [_meeting([*terms, term], counts) for term in further]
            assert census.meeting_each(terms, further) == each
