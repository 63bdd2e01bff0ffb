"""The agents that the service's tests serve, here and in other processes."""

import anyio
from pydantic import BaseModel

from agency import Agency, PermanentError
from agency.agents import Supervisor
from agency.protocols import Plan, PlanItem
from tests.kit import agent, echo


class Order(BaseModel):
    amount: int


async def gated(payload, ctx):
    decision = await ctx.approve(payload, prompt="Go ahead?")
    return {"approved": decision.approved, "by": decision.by, "payload": decision.payload}


async def fragile(payload, ctx):
    if "mended" not in ctx.deps:
        raise PermanentError(f"cannot handle {payload}")
    return payload


async def lead(payload, ctx):
    return [await ctx.ask("Echo", f"{payload} {number}") for number in range(3)]


async def wide(count, ctx):
    return len(await ctx.gather(ctx.ask("Echo", number) for number in range(count)))


async def relay(payload, ctx):
    return await ctx.ask("Echo", await ctx.ask("Gated", payload))


async def slow(seconds, ctx):
    ctx.progress("Started")
    await anyio.sleep(seconds)
    return ctx.attempt


async def clerk(payload, ctx):
    return (await ctx.approve(payload)).payload if "first" in payload and "second" not in payload else payload


def build(**settings):
    handlers = {"Echo": echo, "Gated": gated, "Fragile": fragile, "Lead": lead, "Wide": wide, "Relay": relay}
    agents = [agent(name, handler) for name, handler in (handlers | {"Slow": slow, "Clerk": clerk}).items()]
    plan = Plan(items=[PlanItem(id="1", goal="first"), PlanItem(id="2", goal="second", dependencies=["1"])])
    extra = [agent("Typed", echo, input_type=Order), Supervisor("Office", ["Clerk"], plan=plan)]
    return Agency(agents + extra, **{"store": "memory://", "deps": set()} | settings)
