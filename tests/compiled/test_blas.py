from sonomics.compiled.blas import _libraries, one_blas_thread


def test_users_that_overlap_leave_the_threads_as_they_found_them():
    def threads():
        return {library["num_threads"] for library in _libraries().info()}

    with _libraries().limit(limits=2):
        before, first, second = threads(), one_blas_thread, one_blas_thread
        first.__enter__()
        with second:
            first.__exit__(None, None, None)
            assert threads() <= {1}
        assert threads() == before
