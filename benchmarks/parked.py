"""What parked tasks cost a worker: its memory, and the speed of other tasks.

    python benchmarks/parked.py sqlite --parked 100000

One worker parks the tasks, half on an approval and half on a sleep. Then it and a twin on an empty store take turns at
500 tasks of 10 hops, so that both meet the same noise. Prints one JSON line.
"""

import argparse
import asyncio
import json
import statistics
import time
from multiprocessing import get_context

from fleet import STORES, fresh_store, megabytes

from agency import END, Agency, Agent, Context, Message, Route, Send

WAVE = 500


class Waiter(Agent):
    async def handle(self, message: Message[int], ctx: Context) -> None:
        await (ctx.approve(message.payload) if message.payload % 2 else ctx.sleep(86_400))


class Relay(Agent):
    async def handle(self, message: Message[int], ctx: Context) -> Send[int]:
        return Send("next" if message.payload > 1 else "done", message.payload - 1)


async def park(agency, count):
    for start in range(0, count, WAVE):
        tasks = await asyncio.gather(*(agency.submit(Waiter, n) for n in range(start, min(start + WAVE, count))))
        for task in tasks[-2:]:
            while (await agency.status(task)).phase not in ("approval", "waiting"):
                await asyncio.sleep(0.005)
    sql = "select count(*) from queue where status = 'parked'"
    while await agency._runtime.database.read(lambda tx: tx.query(sql)) != [(count,)]:
        await asyncio.sleep(0.1)


async def load(agency):
    wall, cpu = time.perf_counter(), time.process_time()
    results = await asyncio.gather(*(agency.run(Relay, 10) for _ in range(WAVE)))
    assert {result.output for result in results} == {0}
    return time.perf_counter() - wall, time.process_time() - cpu


def work(url, parked, pipe):
    async def serve():
        routes = [Route(Relay, "next", to=Relay), Route(Relay, "done", to=END)]
        async with Agency([Waiter, Relay], routes, store=url) as agency:
            await load(agency)
            before = megabytes("self")
            await park(agency, parked)
            pipe.send((before, megabytes("self")))
            while await asyncio.to_thread(pipe.recv):
                pipe.send(await load(agency))

    asyncio.run(serve())


def main(a):
    with fresh_store(a.store) as (empty, _), fresh_store(a.store) as (full, _):
        context, pipes, processes = get_context("spawn"), [], []
        for url, parked in ((empty, 0), (full, a.parked)):
            ours, theirs = context.Pipe()
            processes.append(context.Process(target=work, args=(url, parked, theirs), daemon=True))
            processes[-1].start()
            theirs.close()
            pipes.append(ours)
        _, (before, after) = [pipe.recv() for pipe in pipes]
        rounds = [[pipe.send(True) or pipe.recv() for pipe in pipes] for _ in range(a.rounds)]
        for pipe, process in zip(pipes, processes, strict=True):
            pipe.send(False)
            process.join()
    wall, cpu = (round(statistics.median(full[n] / empty[n] for empty, full in rounds), 3) for n in (0, 1))
    speeds = [round(WAVE * 10 / statistics.median(pair[n][0] for pair in rounds)) for n in (0, 1)]
    memory = {"worker_mb_before": before, "worker_mb_after": after}
    ratios = {"hops_per_s_without_and_with": speeds, "time_ratio": wall, "cpu_ratio": cpu}
    print(json.dumps({"store": a.store, "parked": a.parked, **memory, **ratios}))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("store", choices=STORES)
    parser.add_argument("--parked", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=15)
    main(parser.parse_args())
