from concurrent.futures import ThreadPoolExecutor

import pytest

from sonomics.compiled.blas import _libraries, _set_threads, one_blas_thread


def threads():
    return {library["num_threads"] for library in _libraries().info()}


@pytest.fixture
def two_threads():
    before = [(library, library.num_threads) for library in _libraries().lib_controllers]
    _set_threads([(library, 2) for library, _ in before])
    yield threads()
    _set_threads(before)


def test_users_that_overlap_leave_the_threads_as_they_found_them(two_threads):
    with ThreadPoolExecutor(1) as other:
        other.submit(one_blas_thread.__enter__).result()
        with one_blas_thread:
            other.submit(one_blas_thread.__exit__).result()
            assert threads() <= {1}
        assert threads() == two_threads


def test_one_thread_after_another_gets_the_limit(two_threads):
    def limited():
        with one_blas_thread:
            return threads()

    with ThreadPoolExecutor(1) as other:
        assert limited() | other.submit(limited).result() | limited() <= {1}
