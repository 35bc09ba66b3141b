import threading
import time

import pytest

from bnwidget import threads


@pytest.fixture(autouse=True)
def every_job_is_slow(monkeypatch):
    monkeypatch.setattr(threads, "cpu_count", lambda: 8)
    monkeypatch.setattr(threads, "_QUICK", -1.0)


def test_no_two_jobs_hold_one_tool():
    def work(tool, job):
        assert tool.acquire(blocking=False)
        time.sleep(0.001)
        tool.release()
        return job * job

    found = threads.with_tools(work, range(40), lambda n: [threading.Lock() for _ in range(n)])
    assert found == [job * job for job in range(40)]


def test_an_error_reaches_the_caller_and_frees_its_tool():
    with pytest.raises(ZeroDivisionError):
        threads.with_tools(lambda _, job: 1 / job, [0] * 20, range)


def test_no_job_is_begun_long_after_an_interrupt():
    begun = []

    def work(job):
        begun.append(job)
        if threading.current_thread() is threading.main_thread():
            raise KeyboardInterrupt
        time.sleep(0.01)

    with pytest.raises(KeyboardInterrupt):
        threads.in_threads(work, range(2000))
    assert len(begun) < 2000


def test_jobs_may_share_out_jobs_of_their_own():
    def work(job):
        return sum(threads.in_threads(lambda k: time.sleep(0.001) or job * k, range(10)))

    assert threads.in_threads(work, range(20)) == [45 * job for job in range(20)]
