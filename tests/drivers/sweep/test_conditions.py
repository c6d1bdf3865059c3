"""A condition names the trigger, and an example is one that a maintainer would read."""

import shutil
from math import prod
from pathlib import Path

import pytest
from helpers import KERNELS
from switching import findings_in, session_for

from padcheck.core.ranges import Ranges

ANY_FLIP = ("filter > 1", "has an output")
FEW = {"op": ["conv"], "size": [3, 4], "filter": [2], "stride": [1], "dilation": [1], "pad": ["valid"]}  # fmt: skip


@pytest.fixture(scope="module")
def triggered(tmp_path_factory):
    folder = tmp_path_factory.mktemp("triggered")
    shutil.copy(KERNELS, folder)
    path = shutil.copy(Path(__file__).with_name("triggered.py"), folder)
    with session_for(Path(path), "wider_than_tall") as session:
        yield lambda name, **keys: findings_in(session, name, Ranges.model_validate(FEW | keys))


def trigger_of(finding):
    return finding.condition.partition(":")[0].split(", ")


@pytest.mark.parametrize(
    ("kernel", "rank", "trigger"),
    [
        ("wider_than_tall", 2, "W > H"),
        ("past_ten_columns", 1, "W >= 11"),
        ("past_five_outputs", 1, "output channels >= 6"),
        ("past_two_channels", 1, "channels >= 3"),
        ("several_images", 1, "batch > 1"),
    ],
)
def test_the_condition_is_the_trigger_and_not_what_goes_with_it(triggered, kernel, rank, trigger):
    (finding,) = triggered(kernel, rank=[rank], mixed=True)
    assert [term for term in trigger_of(finding) if term not in ANY_FLIP] == [trigger]


def test_a_fault_that_no_trait_singles_out_is_not_said_of_all_cases(triggered):
    (finding,) = triggered("at_one_size", rank=[1], size=[4, 5, 6], mixed=False)
    assert finding.condition == "no trait sets them apart: 1 of 3 fails"


def test_what_another_fault_hides_is_no_part_of_the_trigger(triggered):
    findings = triggered("refuses_dilation_too", rank=[1], dilation=[1, 2], mixed=False)
    flipped = next(each for each in findings if each.cause == "filter-flipped")
    assert flipped.condition == "all cases: 2 of 4 fail; another fault shows in 2 of the 4"


def test_an_example_is_lengthened_until_it_is_natural(triggered):
    (finding,) = triggered("one_fault_in_both_ranks", rank=[1], size=[1], pad=["same"], mixed=False)
    assert prod(finding.case.shape) > 1


@pytest.mark.parametrize(
    ("kernel", "ranks"), [("another_fault_in_each_rank", [1, 2]), ("one_fault_in_both_ranks", [1])]
)
def test_unnamed_faults_are_told_apart_by_rank(triggered, kernel, ranks):
    findings = triggered(kernel, rank=[1, 2], mixed=False)
    assert sorted(each.case.rank for each in findings) == ranks
    assert len({each.group.key for each in findings}) == len(findings)
