"""Parts of one task on the run's idle threads."""

import threading

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tasks.runtime.task import task
from tasks.runtime.threads import Threads, Urgency, in_ranges, side_by_side
from tests.runtime.test_task import new_run


@pytest.mark.parametrize("workers", [1, 2, 3])
def test_a_task_uses_as_many_threads_as_the_run_has(tmp_path, workers):
    meeting = threading.Barrier(workers, timeout=30)

    def part(number):
        meeting.wait()
        return number, threading.get_ident()

    whole = task(cache=False)(lambda: side_by_side(part, range(2 * workers)))
    numbers, threads = zip(
        *new_run(tmp_path, workers=workers).start(lambda: whole.submit().result()).result(), strict=True
    )
    assert numbers == tuple(range(2 * workers)) and len(set(threads)) == workers


def test_the_error_of_a_part_is_the_tasks(tmp_path):
    whole = task(cache=False)(lambda: side_by_side(divmod, [1, 1, 1], [1, 0, 1]))
    with pytest.raises(ZeroDivisionError):
        new_run(tmp_path, workers=2).start(whole.submit).result()


@given(st.integers(0, 200_000))
def test_ranges_cover_each_item_once(count):
    def visit(first, last, visits):
        visits[first:last] += 1

    in_ranges(visit, count, visits := np.zeros(count, int))
    assert (visits == 1).all()


def test_frames_wait_for_other_tasks():
    threads, held, finished, order = Threads(1), threading.Event(), threading.Event(), []
    threads.submit(Urgency.part, held.wait)
    for urgency in sorted(Urgency, reverse=True):
        threads.submit(urgency, lambda urgency=urgency: order.append(urgency))
    threads.submit(Urgency.frame, finished.set)
    held.set()
    assert finished.wait(30) and order == [Urgency.part, Urgency.task, Urgency.frame]
