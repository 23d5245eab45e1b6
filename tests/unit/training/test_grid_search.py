import pytest

from inkmath.training.grid_search import run_cached_jobs


def test_interrupted_jobs_resume_from_the_result_cache(tmp_path):
    def raise_interrupt():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_cached_jobs({"a": lambda: 1, "b": raise_interrupt}, tmp_path / "result-cache", "")
    assert run_cached_jobs({"a": raise_interrupt, "b": lambda: 2}, tmp_path / "result-cache", "") == {"a": 1, "b": 2}
