"""A framework's words, as they are shown and as they are told apart."""

from padcheck.core.text import MESSAGE_LENGTH, one_line, without_numbers


def pattern(start, number, filler):
    return without_numbers(one_line(f"{start} in layer_{number}: {'word ' * filler}[op {number}]"))


def test_a_refusal_is_the_same_whatever_its_numbers_at_any_length():
    for filler in range(60, 200):
        assert len({pattern("refused", 10**digits, filler) for digits in range(12)}) == 1


def test_long_refusals_that_end_alike_are_told_apart_by_how_they_begin():
    assert pattern("padding is refused", 1, 200) != pattern("dilation is refused", 1, 200)


def test_a_long_message_is_cut_even_if_it_is_all_numbers():
    assert len(one_line("word " * 100)) == len(one_line("1, " * 1000)) == MESSAGE_LENGTH
