"""More BLAS threads do nothing for small networks, and make results depend on the number of cores."""

import sys
from contextlib import AbstractContextManager
from functools import cache

from threadpoolctl import ThreadpoolController


@cache
def _libraries(with_scipy: bool) -> ThreadpoolController:
    """Finding them is slow, so it is done once; and once more after SciPy has loaded a BLAS of its own."""
    return ThreadpoolController()


def one_thread() -> AbstractContextManager[object]:
    return _libraries("scipy.optimize" in sys.modules).limit(limits=1)
