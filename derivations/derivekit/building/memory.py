"""Garbage collection for a process that does nothing but build."""

import atexit
import gc
from functools import cache


@cache
def collect_seldom() -> None:
    """Terms and imported modules are many and live long, so searching them for cycles is waste."""
    gc.set_threshold(50_000, 10, 10)
    atexit.register(gc.freeze)
