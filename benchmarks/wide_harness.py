"""What both sides of wide.py share (stdlib only): python wide_SIDE.py CASE SIZE

A case is an async function of a size and a path for its SQLite file. It checks its results and returns its figures
by name, in seconds.
"""

import asyncio
import base64
import json
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

AT_ONCE = 100
PAYLOAD_HOPS = 10
INSTRUCTIONS = "Add the numbers with the tool, and give the sum."


async def add(a: int, b: int) -> int:
    """Add two numbers."""
    return a + b


def megabytes(count):
    """Random text, so that no store wins by compression."""
    return base64.b64encode(os.urandom(750_000 * count)).decode()


async def seconds(run, size, warm_up=1):
    """The median time of `run(size)`, after a small run that is not timed. It repeats up to five times within 1.5 s."""
    await run(warm_up)
    times = []
    while len(times) < 5 and sum(times) < 1.5:
        began = time.perf_counter()
        await run(size)
        times.append(time.perf_counter() - began)
    return statistics.median(times)


async def sums(solve, count, at_once):
    """Have `solve` answer `count` questions, `at_once` at a time. Only the tool can give the right answer."""
    numbers = iter(range(count))

    async def client():
        for number in numbers:
            answer = await solve(f"{number} 7")
            assert answer == str(number + 7), answer

    await asyncio.gather(*(client() for _ in range(at_once)))


def main(*cases):
    case = {it.__name__: it for it in cases}[sys.argv[1]]
    with tempfile.TemporaryDirectory() as folder:
        print(json.dumps(asyncio.run(case(int(sys.argv[2]), Path(folder, "store.db")))))
