"""Time and memory of a piece of work."""

import time
import tracemalloc
from collections.abc import Callable


def seconds(work: Callable[[], object], budget: float = 1.0) -> float:
    """The best wall-clock time of up to five runs; no run starts after the budget is spent."""
    times: list[float] = []
    while not times or (len(times) < 5 and sum(times) < budget):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def megabytes(work: Callable[[], object]) -> float:
    """The peak that Python and NumPy allocate. Tracing is slow, so this is a run of its own."""
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def times(ratio: float) -> str:
    return f"{ratio:,.{0 if ratio >= 10 else 1 if ratio >= 1.5 else 2}f}×"
