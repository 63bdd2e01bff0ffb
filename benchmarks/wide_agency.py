"""Agency's side of wide.py, on SQLite, through the public interface and with the defaults."""

import asyncio
import json
import os
import sqlite3
import statistics
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing
from functools import partial
from pathlib import Path

import harness
from agency_peer import Fan, Payload, Relay, Work
from pydantic import BaseModel
from wide_harness import AT_ONCE, INSTRUCTIONS, PAYLOAD_HOPS, add, main, megabytes, seconds, sums

from agency import END, Agency, Agent, Budget, Context, Message, Route, Send
from agency.agents import Assignment, Supervisor
from agency.protocols import Plan, PlanItem
from agency.testing import ScriptedModel, tool_call

HOPS = 10
COMMAND = str(Path(sys.executable).with_name("agency"))


class Lead(Agent):
    async def handle(self, message: Message[int], ctx: Context) -> int:
        payload = Payload(text=harness.TEXT)
        for _ in range(message.payload):
            payload = await ctx.ask(Work, payload)
        return payload.count


class Member(Agent):
    async def handle(self, message: Message[Assignment], ctx: Context) -> str:
        return harness.TEXT


class Tally(BaseModel):
    count: int = 0


class Counting(Agent):
    async def handle(self, message: Message[Payload], ctx: Context[Tally]) -> Send[Payload]:
        ctx.state.count += 1
        sent = Payload(text=message.payload.text, count=ctx.state.count, hops=message.payload.hops)
        return Send("done" if sent.count == sent.hops else "next", sent)


def agency_at(path, *agents, **options):
    routes = [Route(it, purpose, to=to) for it in (Relay, Counting) for purpose, to in (("next", it), ("done", END))]
    return Agency([Relay, Counting, Lead, Fan, Work, *agents], routes, store=f"sqlite:///{path}", **options)


async def relay(agency, agent, text, hops):
    output = (await agency.run(agent, Payload(text=text, hops=hops))).output
    assert (output.text, output.count) == (text, hops)


def percentiles(name, times):
    p99 = statistics.quantiles(times, n=100, method="inclusive")[98]
    return {f"{name}_p50": statistics.median(times), f"{name}_p99": p99, f"{name}_max": max(times)}


async def asks(size, path):
    async with agency_at(path) as agency:

        async def run(n):
            assert (await agency.run(Lead, n)).output == n

        return {"asks": await seconds(run, size)}


async def plan(size, path):
    def team(n):
        items = [PlanItem(id=str(i), goal="Go on.", dependencies=[str(i - 1)] if i else []) for i in range(n)]
        return Supervisor(f"team of {n}", [Member], plan=Plan(items=items))

    async with agency_at(path, team(1), team(size)) as agency:

        async def run(n):
            result = await agency.run(f"team of {n}", "Go.")
            assert (result.status, len(result.output.results)) == ("succeeded", n)

        return {"plan": await seconds(run, size)}


async def fanout(size, path):
    async with agency_at(path) as agency:

        async def run(n):  # The default budget stops a task at 10,000 hops.
            assert (await agency.run(Fan, n, budget=Budget(hops=n + 1))).output == n

        return {"fanout": await seconds(run, size)}


async def payload(size, path):
    async with agency_at(path) as agency:
        return {"payload": await seconds(partial(relay, agency, Relay, megabytes(size)), PAYLOAD_HOPS)}


async def stateful(size, path):
    async with agency_at(path) as agency:
        return {"stateful": await seconds(partial(relay, agency, Counting, harness.TEXT), size)}


def adder(request):
    last = request.turns[-1]
    if last.role == "tool":
        return last.text
    a, b = map(int, last.text.split()[-2:])
    return tool_call("add", a=a, b=b)


async def tool_loop(model, size, path, at_once):
    solver = Agent(name="Solver", instructions=INSTRUCTIONS, tools=[add])
    async with agency_at(path, solver, model=model) as agency:

        async def solve(question):
            result = await agency.run(solver, question)
            assert result.usage.model_calls == 2
            return result.output

        return await seconds(partial(sums, solve, at_once=at_once), size)


async def tool(size, path):
    return {"tool": await tool_loop(ScriptedModel(adder), size, path, 1)}


async def tool_many(size, path):
    return {"tool_many": await tool_loop(ScriptedModel(adder), size, path, AT_ONCE)}


async def tool_http(size, path):
    return {"tool_http": await tool_loop("openai:mock", size, path, 1)}


async def crowd(agency, tasks):
    await asyncio.gather(*(relay(agency, Relay, harness.TEXT, HOPS) for _ in range(tasks)))


async def many(size, path):
    """Also how late a timer of the host's fires meanwhile, which is how long the loop was kept from it."""
    lags = []

    async def tick():
        while True:
            due = time.perf_counter() + 0.001
            await asyncio.sleep(0.001)
            lags.append(time.perf_counter() - due)

    async with agency_at(path) as agency:
        ticking = asyncio.create_task(tick())
        taken = await seconds(partial(crowd, agency), size)
        ticking.cancel()
    return {"many": taken, **percentiles("lag", lags)}


async def traced(size, path):
    del os.environ["OTEL_SDK_DISABLED"]
    from opentelemetry.sdk.metrics import MeterProvider
    from opentelemetry.sdk.metrics.export import InMemoryMetricReader
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import SimpleSpanProcessor
    from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

    spans, metrics, tracer = InMemorySpanExporter(), InMemoryMetricReader(), TracerProvider()
    tracer.add_span_processor(SimpleSpanProcessor(spans))
    async with agency_at(path, tracer_provider=tracer, meter_provider=MeterProvider([metrics])) as agency:

        async def run(tasks):
            await crowd(agency, tasks)
            assert sum(it.name.startswith("invoke_agent") for it in spans.get_finished_spans()) == tasks * HOPS
            spans.clear()

        taken = await seconds(run, size)
    assert metrics.get_metrics_data()
    return {"traced": taken}


async def observed(size, path):
    kinds = Counter()
    async with agency_at(path, observers=[lambda event: kinds.update([event.kind])]) as agency:

        async def run(tasks):
            await crowd(agency, tasks)
            async with asyncio.timeout(30):
                while kinds["ended"] < tasks:
                    await asyncio.sleep(0.001)
            assert kinds.total() > tasks * HOPS
            kinds.clear()

        return {"observed": await seconds(run, size)}


async def streamed(size, path):
    async with agency_at(path) as agency:

        async def follow():
            task = await agency.submit(Relay, Payload(text=harness.TEXT, hops=HOPS))
            kinds = [event.kind async for event in agency.events(task)]
            assert len(kinds) > HOPS and kinds[-1] == "ended"
            assert (await agency.result(task)).output.count == HOPS

        return {"streamed": await seconds(lambda tasks: asyncio.gather(*(follow() for _ in range(tasks))), size)}


async def http(size, path):
    """`size` clients each run 200 one-hop tasks in a row."""
    import httpx2
    from service import serving

    times = []

    async def client(options):
        async with httpx2.AsyncClient(**options) as http:
            for number in range(-5, 200):
                began = time.perf_counter()
                key = (await http.post("/tasks", json={"agent": "Echo", "payload": harness.TEXT})).json()["key"]
                assert (await http.get(f"/tasks/{key}/result?wait=30")).json()["output"] == harness.TEXT
                if number >= 0:
                    times.append(time.perf_counter() - began)

    with serving(f"sqlite:///{path}") as options:
        await asyncio.gather(*(client(options) for _ in range(size)))
    return percentiles("http", times)


def multiply(path, copies):
    """Give every stored task `copies` twins, with all their rows, under other ids."""
    with closing(sqlite3.connect(path)) as db:
        db.executescript("pragma journal_mode = off; pragma synchronous = off; pragma cache_size = -200000")
        for (table,) in db.execute("select name from sqlite_schema where type = 'table'").fetchall():
            names = [name for (name,) in db.execute("select name from pragma_table_info(?)", [table]) if name != "seq"]
            if (key := "id" if table == "tasks" else "task") in names:
                values = [f"printf('copy%06d', n) || {name}" if name == key else name for name in names]
                db.execute(
                    f"""with recursive numbers(n) as (select 1 union all select n + 1 from numbers where n < ?)
                        insert into {table} ({", ".join(names)})
                        select {", ".join(values)} from numbers cross join {table}""",
                    [copies],
                )
        db.commit()
        db.execute("pragma journal_mode = wal")
        return db.execute("select sum(hops) from tasks").fetchone()[0]


async def command(check, *arguments):
    async def run(_):
        assert check(subprocess.check_output([COMMAND, *arguments], text=True))

    return await seconds(run, 1)


async def full_store(size, path):
    """A store of `size` hops: 1,000 are run, and the rest are copies of them."""
    async with agency_at(path) as agency:
        await asyncio.gather(*(relay(agency, Relay, "short", HOPS) for _ in range(100)))
        [one] = await agency.tasks(limit=1)
    assert multiply(path, size // 1000 - 1) == size

    async def start(_):
        async with agency_at(path) as agency:
            await relay(agency, Relay, harness.TEXT, 1)
            assert (await agency.result(f"copy000001{one.id}")).output.count == HOPS

    listing = await command(lambda out: len(json.loads(out)) == 50, "tasks", "--json", "--store", f"sqlite:///{path}")
    return {"start": await seconds(start, 1), "tasks": listing}


async def usage(size, path):
    return {"help": await command(lambda out: "worker" in out, "--help")}


if __name__ == "__main__":
    main(
        *(asks, plan, fanout, payload, stateful, tool, tool_many, tool_http),
        *(many, traced, observed, streamed, http, full_store, usage),
    )
