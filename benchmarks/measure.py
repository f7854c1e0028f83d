"""What the benchmarks share: the cost of a command, and the unit S that costs are stated in."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple


class Run(NamedTuple):
    """`cpu` includes the command's child processes, and `megabytes` is the largest one's peak."""

    cpu: float
    wall: float
    megabytes: float
    status: int
    stdout: str


def run(*command: str | Path, cwd: Path | None = None, env: Mapping[str, str] = {}) -> Run:
    """Measure a command, with `env` added to the environment. Needs Linux or macOS."""
    with tempfile.TemporaryFile("w+", encoding="utf-8") as output:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=output, cwd=cwd, env={**os.environ, **env})
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
        return Run(usage.ru_utime + usage.ru_stime, wall, peak, process.returncode, output.read())


def derivekit(*arguments: str | Path, cwd: Path | None = None, env: Mapping[str, str] = {}) -> Run:
    return run(sys.executable, "-m", "derivekit", *arguments, cwd=cwd, env=env)


@cache
def sympy_import() -> float:
    """S: the CPU seconds of a cold `python -c "import sympy"`, as the median of five."""
    return statistics.median(run(sys.executable, "-c", "import sympy").cpu for _ in range(5))


def show(label: str, figure: object) -> None:
    print(f"{label:<46}{figure}", flush=True)


def cost(measured: Run) -> str:
    return (
        f"{measured.cpu:.2f} s CPU = {measured.cpu / sympy_import():.1f} S, "
        f"{measured.wall:.2f} s wall, {measured.megabytes:.0f} MB"
    )
