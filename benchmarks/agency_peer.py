"""Agency, through its public interface and with its default gates, timeouts, budgets and durability."""

import asyncio
from contextlib import asynccontextmanager

import harness
from pydantic import BaseModel

from agency import END, Agency, Agent, Context, Message, Route, Send


class Payload(BaseModel):
    text: str
    count: int = 0
    hops: int = 0
    keep: bool = False


class Relay(Agent):
    async def handle(self, message: Message[Payload], ctx: Context) -> Send[Payload]:
        got = message.payload
        if got.keep:
            await ctx.save(f"note {got.count}", harness.kilobyte())
        sent = Payload(text=got.text, count=got.count + 1, hops=got.hops, keep=got.keep)
        return Send("done" if sent.count == sent.hops else "next", sent)


class Work(Agent):
    async def handle(self, message: Message[Payload], ctx: Context) -> Payload:
        return Payload(text=message.payload.text, count=message.payload.count + 1)


class Fan(Agent):
    async def handle(self, message: Message[int], ctx: Context) -> int:
        parts = await ctx.gather(ctx.ask(Work, Payload(text=harness.TEXT)) for _ in range(message.payload))
        return sum(part.count for part in parts)


class Sleeper(Agent):
    async def handle(self, message: Message[float], ctx: Context) -> int:
        await asyncio.sleep(message.payload)
        return 1


class Skew(Agent):
    async def handle(self, message: Message[None], ctx: Context) -> int:
        async def branch(steps: int, seconds: float) -> int:
            return sum([await ctx.ask(Sleeper, seconds) for _ in range(steps)])

        return sum(await ctx.gather([branch(1, 1.0), branch(10, 0.1)]))


@asynccontextmanager
async def peer(a):
    store = {"sqlite": f"sqlite:///{a.db}", "memory": "memory://", "postgres": a.dsn}[a.store]
    agents = [Relay(name="a"), Relay(name="b"), Work(), Fan(), Sleeper(), Skew()]
    routes = [Route("a", "next", to="b"), Route("b", "next", to="a"), *(Route(x, "done", to=END) for x in "ab")]
    async with Agency(agents, routes, store=store) as agency:

        async def chain(hops, notes):
            result = await agency.run("a", Payload(text=harness.TEXT, hops=hops, keep=notes))
            return result.output.count, len(await agency.artifacts(result.task_id)) if notes else 0

        async def fanout(n):
            return (await agency.run(Fan, n)).output

        async def skew():
            return (await agency.run(Skew, None)).output

        yield chain, fanout, skew


if __name__ == "__main__":
    harness.main("agency-dispatch", peer, "from agency import Agency", ("sqlite", "memory", "postgres"))
