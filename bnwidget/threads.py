"""Sharing out the steps of one fit among the cores."""

import math
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from joblib import cpu_count

Job = TypeVar("Job")
Result = TypeVar("Result")
_FEWEST_ROWS = 4000


def in_threads(
    work: Callable[[Job], Result], jobs: Iterable[Job], rows: float = math.inf
) -> list[Result]:
    """The results in order. No job's result may depend on when the others run.

    Jobs in NumPy give the `rows` that each works on. On few, threads would only queue.
    """
    jobs = list(jobs)
    if rows < _FEWEST_ROWS or (threads := min(cpu_count(), len(jobs))) < 2:
        return list(map(work, jobs))
    pool = ThreadPoolExecutor(threads)
    try:
        return list(pool.map(work, jobs))
    finally:
        pool.shutdown(cancel_futures=True)
