import threading
import time

import pytest

from novikoff.threads import in_parallel


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_results_keep_their_order_and_no_thread_is_left(threads):
    before = threading.active_count()
    assert in_parallel(lambda item: time.sleep(0) or -item, range(99), threads) == [
        -item for item in range(99)
    ]
    assert threading.active_count() == before


def test_the_first_item_s_error_wins_though_it_comes_last():
    later_failed, started = threading.Event(), []

    def job(item):
        started.append(item)
        later_failed.set() if item else later_failed.wait(60)
        raise IndexError(item)

    with pytest.raises(IndexError, match="0"):
        in_parallel(job, range(50), 2)
    assert sorted(started) == [0, 1]
