"""Parts of one task on several threads."""

import threading

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tasks.geometry.parallel import in_ranges, loop_threads, side_by_side


@pytest.mark.parametrize("count", [1, 2, 3])
def test_a_loop_uses_as_many_threads_as_it_is_given(count):
    meeting = threading.Barrier(count, timeout=30)

    def part(number):
        meeting.wait()
        return number, threading.get_ident()

    with loop_threads(count):
        numbers, threads = zip(*side_by_side(part, range(2 * count)), strict=True)
    assert numbers == tuple(range(2 * count)) and len(set(threads)) == count


def test_the_error_of_a_part_is_the_loops():
    with loop_threads(2), pytest.raises(ZeroDivisionError):
        side_by_side(divmod, [1, 1, 1], [1, 0, 1])


@given(st.integers(0, 200_000))
def test_ranges_cover_each_item_once(count):
    def visit(first, last, visits):
        visits[first:last] += 1

    in_ranges(visit, count, visits := np.zeros(count, int))
    assert (visits == 1).all()
