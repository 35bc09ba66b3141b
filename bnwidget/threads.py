"""Sharing out the steps of one fit among the cores."""

import os
import time
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from queue import SimpleQueue
from typing import TypeVar

from joblib import cpu_count

Job = TypeVar("Job")
Result = TypeVar("Result")
Tool = TypeVar("Tool")
_QUICK, _PROBED = 0.0003, 3  # seconds a job, and the fewest jobs that this is judged by
_MOST_TOOLS = 4


def in_threads(work: Callable[[Job], Result], jobs: Iterable[Job]) -> list[Result]:
    """The results in order. No job's result may depend on when the others run."""
    jobs = list(jobs)
    if len(jobs) < 2 or (threads := min(cpu_count(), len(jobs))) < 2:
        return list(map(work, jobs))
    found: dict[int, Result] = {}
    waiting = deque([*range(len(jobs)), *[None] * threads])

    def take_turns() -> None:
        """A future for each job would wake the caller each time, to queue for the interpreter."""
        try:
            while (k := waiting.popleft()) is not None:
                found[k] = work(jobs[k])
        except BaseException:
            waiting.extendleft([None] * threads)
            raise

    helpers = [_pool(os.getpid()).submit(take_turns) for _ in range(threads - 1)]
    try:
        take_turns()
    finally:  # One that has not begun is queued behind busy threads, perhaps this very one.
        wait(helpers := [helper for helper in helpers if not helper.cancel()])
    for helper in helpers:
        helper.result()
    return [found[k] for k in range(len(jobs))]


@cache
def _pool(_process: int) -> ThreadPoolExecutor:
    """Starting a thread takes as long as a small job. A forked process needs its own."""
    return ThreadPoolExecutor(os.cpu_count(), "bnwidget")


def in_threads_if_slow(work: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
    """The same for jobs that may be quick, and so mostly Python, for which threads only queue."""
    found, started = list[Result](), time.thread_time()
    while len(found) < len(jobs):
        if time.thread_time() - started > _QUICK * max(len(found), _PROBED):
            return found + in_threads(work, jobs[len(found) :])
        found.append(work(jobs[len(found)]))
    return found


def with_tools(
    work: Callable[[Tool, Job], Result], jobs: Sequence[Job], tools: Callable[[int], Sequence[Tool]]
) -> list[Result]:
    """The same for jobs that each need one of `tools(count)` to themselves, such as a scorer."""
    free: SimpleQueue[Tool] = SimpleQueue()
    for tool in tools(min(cpu_count(), _MOST_TOOLS)):
        free.put(tool)

    def lent(job: Job) -> Result:
        tool = free.get()
        try:
            return work(tool, job)
        finally:
            free.put(tool)

    return in_threads_if_slow(lent, jobs)
