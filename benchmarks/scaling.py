"""Several processes on one store. Each measurement starts a store of its own, and prints one JSON line.

python benchmarks/scaling.py workers postgres      1 worker against 4, with agents that wait 200 ms
python benchmarks/scaling.py endurance postgres    the first minute against the minute after a million hops
python benchmarks/scaling.py pickup postgres       from the start of `submit` until another process's handler starts
"""

import argparse
import asyncio
import json
import random
import statistics
import time

from fleet import STORES, Fleet, cpu_seconds, fresh_store, megabytes

from agency import END, Agency, Agent, Context, Message, Route, Send


class Relay(Agent):
    async def handle(self, message: Message[int], ctx: Context) -> Send[int]:
        return Send("next" if message.payload > 1 else "done", message.payload - 1)


class Slow(Agent):
    async def handle(self, message: Message[int], ctx: Context) -> Send[int]:
        await asyncio.sleep(0.2)
        return Send("next" if message.payload > 1 else "done", message.payload - 1)


class Stamp(Agent):
    async def handle(self, message: Message[None], ctx: Context) -> float:
        return time.time()


def build(url, slots=1000, work=True):
    routes = [route for it in (Relay, Slow) for route in (Route(it, "next", to=it), Route(it, "done", to=END))]
    return Agency([Relay, Slow, Stamp], routes, store=url, slots=slots, work=work)


async def workers(a, url, server):
    """Each worker has the same work, 50 rounds of its slots, and the clock runs until the last result."""
    speeds = {}
    for count in (1, 4):
        with Fleet(build) as fleet:
            async with build(url, work=False) as client:
                for _ in range(count):
                    await fleet.start(url, a.slots)
                tasks, began = count * a.slots * 10, time.perf_counter()
                results = await asyncio.gather(*(client.run(Slow, 5) for _ in range(tasks)))
                speeds[count] = round(tasks * 5 / (time.perf_counter() - began), 1)
                assert {result.output for result in results} == {0}
    return {"slots": a.slots, "hops_per_s": speeds, "ratio": round(speeds[4] / speeds[1], 2)}


async def endurance(a, url, server):
    """Waves of 500 tasks of 10 hops, with nothing pruned."""
    minutes, total = [], 0
    async with build(url) as agency:

        async def minute(until=float("inf")):
            nonlocal total
            start, began = total, time.perf_counter()
            worker, database = time.process_time(), cpu_seconds(server.process.pid) if server else 0
            while time.perf_counter() - began < a.seconds and total < until:
                results = await asyncio.gather(*(agency.run(Relay, 10) for _ in range(500)))
                assert {result.output for result in results} == {0}
                total += 5000
            hops, spent = total - start, cpu_seconds(server.process.pid) - database if server else 0
            return {
                "from_hop": start,
                "hops_per_s": round(hops / (time.perf_counter() - began)),
                "worker_us_per_hop": round((time.process_time() - worker) / hops * 1e6),
                "server_us_per_hop": round(spent / hops * 1e6),
                "worker_mb": megabytes("self"),
            }

        minutes.append(await minute())
        while total < a.hops:
            minutes.append(await minute(until=a.hops))
        minutes.append(await minute())
        sql = "select pg_database_size(current_database())"
        [(size,)] = await agency._runtime.database.read(lambda tx: tx.query(sql)) if server else [(0,)]
    ratio = round(minutes[-1]["hops_per_s"] / minutes[0]["hops_per_s"], 2)
    return {"minutes": minutes, "last_to_first": ratio, "stored_bytes_per_hop": size // total}


async def pickup(a, url, server):
    """The time includes the submit's own commit."""
    waits = []
    with Fleet(build) as fleet:
        async with build(url, work=False) as client:
            await fleet.start(url)
            for _ in range(200):
                await asyncio.sleep(random.uniform(0, 0.1))
                began = time.time()
                waits.append(((await client.run(Stamp, None)).output - began) * 1000)
    return {"median_ms": round(statistics.median(waits), 1), "p95_ms": round(statistics.quantiles(waits, n=20)[-1], 1)}


if __name__ == "__main__":
    measurements = {it.__name__: it for it in (workers, endurance, pickup)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measurement", choices=measurements)
    parser.add_argument("store", choices=STORES)
    parser.add_argument("--slots", type=int, default=50)
    parser.add_argument("--hops", type=int, default=1_000_000)
    parser.add_argument("--seconds", type=float, default=60, help="the length of a minute")
    arguments = parser.parse_args()
    with fresh_store(arguments.store) as store:
        found = asyncio.run(measurements[arguments.measurement](arguments, *store))
    print(json.dumps({"measurement": arguments.measurement, "store": arguments.store, **found}))
