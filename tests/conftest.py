import os

from hypothesis import settings

if "PYTEST_XDIST_WORKER" in os.environ:  # The workers already fill the cores.
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ.setdefault(name, "1")

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("quick")


def pytest_make_parametrize_id(val, argname):
    """Bytes stay out of test names: an archive holds a timestamp, and workers must agree."""
    return argname if isinstance(val, bytes) else None
