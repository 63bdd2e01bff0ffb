"""A user's program as it was when the stored tasks began. Their records depend on it: add, and change nothing."""

import asyncio
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime
from decimal import Decimal
from enum import Enum
from uuid import UUID

import anyio
from pydantic import BaseModel

from agency import END, Agency, Agent, Context, GateError, Message, PermanentError, Route, Send, Tool, idempotency_key
from agency.agents import (
    Checker,
    ContentStudio,
    Debate,
    Debater,
    DriftCheck,
    Pipeline,
    ReviewLoop,
    Supervisor,
    Triage,
    Verifier,
)
from agency.memory import Memory
from agency.store.database import Clock
from agency.testing import ScriptedModel, tool_call
from tests.memory.servers import WordEmbedder

# Every agency's clock is set by this date, so nothing expires however late the tests run.
BEGAN, DAY = datetime(2020, 1, 1, tzinfo=UTC), 86_400
ODD = "a\0b 😀 潮汐 '\"\\"
ASKED = "write a report on the market for electric cars in Europe in 2023"


@dataclass
class World:
    """All that is outside the store. Its answers say on which day they were given."""

    day: int
    calls: list[str] = field(default_factory=list)

    async def do(self, what, *inputs) -> str:
        self.calls.append(what)
        return f"{what} on day {self.day}"


class Order(BaseModel):
    item: str
    count: int = 1


class Tally(BaseModel):
    seen: list[str] = []


class Size(Enum):
    LARGE = "large"


@dataclass
class Place:
    name: str


# One of each kind of value whose digest identifies a step.
INPUTS = [ODD, None, True, 2**70, 0.1, b"\xff", (1, 2), {"b", "a"}, {"z": 1, 2: []}, Order(item="tea"), Place("Rome")]
INPUTS += [Size.LARGE, BEGAN, Decimal("1.50"), UUID(int=7), World]


class Echo(Agent):
    async def handle(self, message: Message[str], ctx: Context) -> str:
        if message.payload == "slow":
            await ctx.approve("Go on?")
        return await ctx.step("echo", ctx.deps.do, f"{message.task_id}: {message.payload}")


class Saver(Agent):
    async def handle(self, message: Message[Order], ctx: Context) -> Order:
        await ctx.save(ODD, {ODD: message.payload})
        ctx.lesson("Order early.")
        if message.payload.count > 9:
            ctx.gap(f"Only 9 of {ODD}")
        return Order(item=message.payload.item, count=min(message.payload.count, 9))


class Payer(Agent):
    """Fails on the first day, after a step whose error it caught and one that worked."""

    async def handle(self, message: Message[str], ctx: Context) -> list[str]:
        async def refuse():
            raise GateError(await ctx.deps.do("refuse"))

        async def pay() -> list[str]:
            paid = await ctx.deps.do("pay")
            if not ctx.deps.day:
                raise PermanentError(f"{ODD} {idempotency_key()}")
            return [paid, idempotency_key()]

        done = []
        try:
            await ctx.step("refuse", refuse)
        except GateError as error:
            done.append(str(error))
        return [*done, await ctx.step("reserve", ctx.deps.do, "reserve"), *await ctx.step("pay", pay)]


class Buyer(Agent):
    async def handle(self, message: Message[Order], ctx: Context) -> tuple[Order, list[str]]:
        await ctx.offer((message.payload, []))
        ref, name = await ctx.save("quote", ODD), message.task_id
        done = [await ctx.step("price", ctx.deps.do, f"{name}: price", ref, *INPUTS)]
        # Steps in tasks that the handler starts by itself have keys of another form.
        done += await asyncio.gather(*(ctx.step("stock", ctx.deps.do, f"{name}: stock {n}") for n in (1, 2)))
        decision = await ctx.approve(message.payload, prompt=ODD)
        return decision.payload, [*done, await ctx.load(ref, str)]


class Lead(Agent):
    async def handle(self, message: Message[str], ctx: Context) -> list[str]:
        return await ctx.gather(ctx.ask(Echo, word, constraints=[ODD]) for word in ("quick", "slow"))


class Counter(Agent):
    """Sleeps in its second round, with the first in its state. The last message's id derives from the first's."""

    async def handle(self, message: Message[int], ctx: Context[Tally]) -> Send[int] | Send[list[str]]:
        ctx.state.seen.append(await ctx.step("count", ctx.deps.do, f"count {message.payload}"))
        if message.payload == 2:
            await ctx.sleep(DAY)
        return Send("again", message.payload + 1) if message.payload < 3 else Send("end", [*ctx.state.seen, message.id])


class Sender(Agent):
    """On the first day, its worker is still inside this step when the store is copied."""

    async def handle(self, message: Message[str], ctx: Context) -> str:
        async def send() -> str:
            sent = await ctx.deps.do("send")
            return sent if ctx.deps.day else await anyio.sleep_forever()

        return await ctx.step("send", send, repeatable=False)


async def look_up(item: str, ctx: Context) -> str:
    """Find an order."""
    return await ctx.deps.do("look up")


async def refund(item: str, ctx: Context) -> str:
    """Refund an order."""
    return await ctx.deps.do("refund")


class Clerk(Agent):
    instructions = "Refund the order."
    tools = [look_up, Tool(refund, approval=True)]


class Analyst(Agent):
    cache = 30 * DAY

    async def handle(self, message: Message[str], ctx: Context) -> Order:
        return Order(item=await ctx.step("analyse", ctx.deps.do, "analyse"))


def reply(request, day):
    """The model, which tells the roles apart by a field that each asks for."""
    if request.tools:
        results = [turn.text for turn in request.turns if turn.role == "tool"]
        return tool_call(("look_up", "refund")[len(results)], item=ODD) if len(results) < 2 else ", ".join(results)
    text, fields = f"text of day {day}", (request.output_schema or {}).get("properties", {})
    step = {"goal": text, "done_when": "it is done"}
    answers = {
        "steps": [step | {"number": 1, "after": [], "role": "One"}, step | {"number": 2, "after": [1], "role": "Two"}],
        "issues": [] if day else [{"severity": "major", "position": "start", "description": "too vague"}],
        "verdict": "pass" if "reason" in fields else "approve" if day else "revise",
        "outline": ["moon"],
        "style_rules": [],
        "speakers": ["Ann"],
        "kind": "simple",
        "agreed": True,
        "relevance": 9,
        "score": 9,
        "choice": 1,
        "question": "",
    }
    return {name: answers.get(name, text) for name in fields} or text


async def wait_where_told(message, ctx, call):
    """Parks a ready-made team half-way, at the member and purpose that a constraint names."""
    if f"{message.recipient} {message.purpose}" in message.constraints:
        await ctx.approve("Go on?")
    return await call()


def clock_at(days):
    return Clock(offset=BEGAN.timestamp() + days * DAY - time.time())


def office(store, world, **settings):
    one, two = Agent(name="One", instructions="Begin."), Agent(name="Two", instructions="Finish.")
    teams = [
        Pipeline("pipeline", [one, two]),
        Triage("triage", one, two),
        Supervisor("supervisor", [one, two], checker=Checker, drift=DriftCheck, verifier=Verifier),
        ReviewLoop("loop"),
        Debate("debate", [Debater(name="Ann"), Debater(name="Bo")]),
        ContentStudio("studio"),
    ]
    return Agency(
        [Echo, Saver, Payer, Buyer, Lead, Counter, Sender, Clerk, *teams],
        [Route(Counter, "again", to=Counter), Route(Counter, "end", to=END)],
        store=store,
        model=ScriptedModel(lambda request: reply(request, world.day), prices=(1.0, 2.0)),
        deps=world,
        around=wait_where_told,
        **{"clock": clock_at(world.day)} | settings,
    )


def analysts(store, world, memory):
    """An agency of its own, since a cached result is tied to all the agents of the one that made it."""
    model = ScriptedModel(lambda request: "yes")
    return Agency([Analyst], store=store, model=model, memory=memory, deps=world, clock=clock_at(world.day))


def memory_at(path):
    return Memory(path, embedder=WordEmbedder(), half_life=None, timeout=60)
