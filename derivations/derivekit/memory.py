"""Garbage collection for a process of our own: a command or a worker."""

import atexit
import gc
from functools import cache


@cache
def collect_seldom() -> None:
    """Terms and imported modules are many and live long, so searching them for cycles is waste."""
    gc.set_threshold(200_000, 20, 20)
    atexit.register(gc.freeze)
