"""How fast `agency serve` answers with 100,000 tasks stored, and how long a task takes over HTTP.

    python -m benchmarks.service [--tasks N] [--store URL]

The store is filled by running real tasks. The server is a process of its own, and this one is its only client.
"""

import argparse
import asyncio
import os
import re
import secrets
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager

import httpx2

from agency import END, Agency, Agent, Context, Message, PermanentError, Route, Send

HOPS = 2000


class Echo(Agent):
    async def handle(self, message: Message[str], ctx: Context) -> str:
        if message.payload.startswith("fail"):
            raise PermanentError("as planned")
        return message.payload


class Chain(Agent):
    async def handle(self, message: Message[tuple[int, str]], ctx: Context) -> Send[tuple[int, str]]:
        left, text = message.payload
        return Send("again" if left > 1 else "done", (left - 1, text))


app = Agency([Echo(), Chain()], [Route(Chain, "again", to=Chain), Route(Chain, "done", to=END)])


async def fill(count):
    """One task in a thousand fails. Goals have about 200 characters, and the long task's payloads 1,000."""
    async with app:
        for start in range(0, count, 1000):
            goals = [
                f"{'fail' if n % 1000 == 0 else 'task'} {n} {secrets.token_hex(95)}" for n in range(start, start + 1000)
            ]
            await asyncio.gather(*(app.run(Echo, goal) for goal in goals))
        await app.run(Chain, (HOPS, "x" * 1000), task_id="long")
        await app.run(Chain, (10, "x" * 1000), task_id="short")


def report(name, work, repeats):
    work()
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        times.append((time.perf_counter() - began) * 1000)
    p99 = statistics.quantiles(times, n=100, method="inclusive")[98]
    print(f"{name:<46} p50 {statistics.median(times):6.1f} ms   p99 {p99:6.1f} ms", flush=True)


def measure(client):
    def page(*paths):
        return lambda: [client.get(path).raise_for_status() for path in paths]

    def task_page(id):
        hops = client.get(f"/tasks/{id}/hops?limit=2500").json()["items"]
        parts = ["", "/history?limit=1", "/hops?limit=2500", f"/hops/{hops[0]['id']}"]
        paths = ["/overview", f"/approvals?task_id={id}", *(f"/tasks/{id}{part}" for part in parts)]
        report(f"task page, {len(hops):,} hops (all 6 requests)", page(*paths), 100)

    def round_trip():
        key = client.post("/tasks", json={"agent": "Echo", "payload": "hello"}).json()["key"]
        assert client.get(f"/tasks/{key}/result?wait=30").json()["output"] == "hello"

    print(client.get("/overview").json()["tasks"], f"load average {os.getloadavg()[0]:.1f}")
    report("task list (both requests)", page("/overview", "/tasks"), 100)
    report("failed tasks", page("/tasks?status=failed"), 100)
    report("one page of a search that finds nothing", page("/tasks?q=unicorn"), 100)
    report("dead letters", page("/dead-letters"), 100)
    task_page("short")
    task_page("long")
    report("submit to result, one hop (both requests)", round_trip, 500)


@contextmanager
def serving(store):
    """Run `agency serve` on a store, and yield the options of a client for its API."""
    token = secrets.token_urlsafe()
    command = [sys.executable, "-m", "agency.cli", "serve", "benchmarks.service:app", "--port", "0"]
    environment = os.environ | {"AGENCY_TOKEN": token, "AGENCY_STORE": store}
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = next(found[0] for line in server.stderr if (found := re.search(r"http://\S+", line)))
            yield {"base_url": f"{url}api", "headers": {"authorization": f"Bearer {token}"}, "trust_env": False}
        finally:
            server.terminate()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=100_000)
    parser.add_argument("--store", help="an empty store; by default a temporary SQLite file")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        app.store = args.store or f"sqlite:///{folder}/store.db"
        asyncio.run(fill(args.tasks))
        with serving(app.store) as options, httpx2.Client(**options) as client:
            measure(client)


if __name__ == "__main__":
    main()
