import threading
from types import SimpleNamespace

import pytest
from joblib import parallel_config

import bnwidget as bn
from bnwidget import parallel
from bnwidget.parallel import run_jobs


def echo(job, seed):
    return job, seed


def test_seeds_depend_only_on_the_position():
    alone = run_jobs(echo, "abcdef", random_state=3)
    with parallel_config(backend="threading"):
        assert run_jobs(echo, "abcdef", random_state=3, n_jobs=2) == alone
    assert run_jobs(echo, "abc", random_state=3) == alone[:3]
    assert "".join(job for job, _ in alone) == "abcdef"
    assert len({seed for _, seed in alone + run_jobs(echo, "abc", random_state=4)}) == 9


def stop_at_ten(job, seed):
    return SimpleNamespace(job=job, partial_=job == 10)


@pytest.mark.slow
@pytest.mark.parametrize("n_jobs", [None, 1, 2])
def test_a_backend_that_cannot_stream_gives_the_same(n_jobs):
    alone = run_jobs(echo, range(21), random_state=3)
    with parallel_config(backend="multiprocessing", n_jobs=2):
        assert run_jobs(echo, range(21), random_state=3, n_jobs=n_jobs) == alone
        assert len(run_jobs(stop_at_ten, range(21), random_state=3, n_jobs=n_jobs)) == 10


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("n_jobs", [1, 2])
def test_a_partial_fit_ends_the_run_and_is_dropped(n_jobs):
    def work(job, seed):
        return SimpleNamespace(job=job, partial_=job == 2)

    with parallel_config(backend="threading"):
        results = run_jobs(work, range(50), random_state=0, n_jobs=n_jobs)
    assert [result.job for result in results] == [0, 1]


def test_an_interrupt_keeps_what_has_finished():
    def work(job, seed):
        if job == 3:
            raise KeyboardInterrupt
        return job

    assert run_jobs(work, range(9), random_state=0) == [0, 1, 2]
    with pytest.raises(KeyboardInterrupt):
        run_jobs(work, [3], random_state=0)


@pytest.mark.parametrize("n_jobs", [0, 1.5, "2"])
def test_a_bad_number_of_workers_is_refused(n_jobs):
    with pytest.raises(bn.SettingError, match="n_jobs"):
        run_jobs(echo, [1], random_state=0, n_jobs=n_jobs)


@pytest.fixture
def all_slow(monkeypatch):
    monkeypatch.setattr(parallel, "_SLOW_SECONDS", -1)
    monkeypatch.setattr(parallel, "cpu_count", lambda: 3)


@pytest.mark.usefixtures("all_slow")
def test_slow_jobs_take_threads_unless_workers_were_chosen():
    def threads(**settings):
        found = run_jobs(lambda *_: threading.get_ident(), range(9), random_state=0, **settings)
        return set(found) - {threading.get_ident()}

    assert threads(threads=True)
    assert not threads()
    assert not threads(threads=True, n_jobs=1)
    with parallel_config(n_jobs=1):
        assert not threads(threads=True)


def test_threads_change_no_link_and_no_answer(request):
    def answers():
        fit = bn.BNGS(random_state=0).fit(bn.datasets.table("acs12").head(400))
        return fit.links().to_dict(), fit.query("edu", {"gender": "male"}).to_dict()

    with parallel_config(n_jobs=1):
        alone = answers()
    request.getfixturevalue("all_slow")
    assert answers() == alone
