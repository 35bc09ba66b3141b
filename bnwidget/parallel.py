"""Many fits at once, on joblib: the one way that bootstraps and grids use more than one core."""

import time
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from numbers import Integral
from typing import Any, TypeVar
from warnings import catch_warnings, filterwarnings

import numpy as np
from joblib import Parallel, cpu_count, delayed, effective_n_jobs
from joblib.parallel import get_active_backend

from bnwidget.checks import check_whole
from bnwidget.errors import SettingError
from bnwidget.progress import quiet_bar

Job = TypeVar("Job")
Result = TypeVar("Result")
_JOBS_A_ROUND = 4
# A quicker job is mostly Python, for which threads only queue. Each thread copies the rows.
_SLOW_SECONDS, _MOST_THREADS = 0.1, 4


def run_jobs(
    work: Callable[[Job, int], Result],
    jobs: Sequence[Job],
    *,
    random_state: int | None,
    n_jobs: int | None = None,
    title: str = "",
    progress: bool = True,
    threads: bool = False,
) -> list[Result]:
    """Call `work(job, seed)` for each job, and return the results in the jobs' order.

    A job's seed depends only on `random_state` and its position, so the results are the same
    for any `n_jobs` and any backend.

    An interrupt gives a shorter list: the results before the first unfinished one. A fit swallows
    an interrupt, so a result whose `partial_` is true counts as one. If nothing has finished,
    KeyboardInterrupt is raised.

    Args:
        work: A function that pickles, such as a `functools.partial` of a module's function.
        jobs: What differs between the calls.
        random_state: The seed of the seeds.
        n_jobs: The number of processes, or -1 for one a core. None follows the caller's
            `joblib.parallel_config`, such as a Dask cluster, and otherwise means 1.
        title: The progress bar's label.
        progress: Whether a bar shows once the work has taken a second.
        threads: Whether slow jobs share the cores in threads, where no one has asked for workers.
    """
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or not n_jobs):
        raise SettingError(f"n_jobs must be a number of workers, or -1 for all, not {n_jobs!r}")
    if random_state is not None:
        check_whole("random_state", random_state, 0)
    seeds = np.random.default_rng(random_state).integers(2**31, size=len(jobs)).tolist()
    calls = [delayed(work)(job, seed) for job, seed in zip(jobs, seeds, strict=True)]
    results: list[Result] = []
    threads &= n_jobs is None and get_active_backend()[1] is None and effective_n_jobs(None) == 1
    bar = quiet_bar(title, progress, total=len(jobs))
    with bar, catch_warnings():
        filterwarnings("ignore", ".*adjusting the input task iterator", module="joblib")
        try:
            with closing(_in_threads(calls) if threads else _outcomes(calls, n_jobs)) as outcomes:
                for result in outcomes:
                    if getattr(result, "partial_", False):
                        raise KeyboardInterrupt
                    results.append(result)
                    bar.update()
        except KeyboardInterrupt:
            if not results:
                raise
    return results


def _in_threads(calls: Sequence[Any]) -> Generator[Any, None, None]:
    """One at a time, until a job proves slow."""
    for done, (work, arguments, _) in enumerate(calls, 1):
        started = time.process_time()
        yield work(*arguments)
        # The first may have had to load its kernels.
        if done > 1 and time.process_time() - started > _SLOW_SECONDS:
            count = min(cpu_count(), _MOST_THREADS)
            yield from Parallel(count, "threading", return_as="generator")(calls[done:])
            return


def _outcomes(calls: Sequence[Any], n_jobs: int | None) -> Generator[Any, None, None]:
    """The results in order as they finish, or a round at a time if the backend cannot stream."""
    # Memory-mapped arguments are read-only, which would make numba compile its kernels again.
    if get_active_backend()[0].supports_return_generator:
        yield from Parallel(n_jobs, return_as="generator", max_nbytes=None)(calls)
        return
    with Parallel(n_jobs, max_nbytes=None) as parallel:
        step = _JOBS_A_ROUND * effective_n_jobs(parallel.n_jobs)
        for start in range(0, len(calls), step):
            yield from parallel(calls[start : start + step])
