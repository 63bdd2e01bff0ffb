"""A support desk: triage, two specialists, and a refund that waits for a person. docs/tutorial.md walks through it."""

import sqlite3
import sys
from contextlib import closing
from typing import Literal

from pydantic import BaseModel, PositiveInt

from agency import Agency, Agent, Budget, Context, Message, Tool, idempotency_key


class Ticket(BaseModel):
    customer: str
    text: str


class Reply(BaseModel):
    text: str


def refund(order: str, cents: PositiveInt) -> str:
    """Pay money for an order back to the customer."""
    print(f"Refunding {cents} cents for {order!r}", file=sys.stderr)
    # The table stands in for a payment provider, which pays once for each key.
    with closing(sqlite3.connect("payments.db")) as payments, payments:
        payments.execute("create table if not exists refunds (key primary key, order_id, cents)")
        payments.execute("insert or ignore into refunds values (?, ?, ?)", (idempotency_key(), order, cents))
    return "The refund is paid."


class Specialist(Agent):
    async def handle(self, message: Message[Ticket], ctx: Context) -> Reply:
        return await ctx.generate(Reply)


class Billing(Specialist):
    instructions = "Answer this billing ticket. Refund what was charged by mistake."
    tools = [Tool(refund, approval=True)]


class Technical(Specialist):
    instructions = "Answer this technical ticket with the steps to try."


class Choice(BaseModel):
    desk: Literal["billing", "technical"]


class Triage(Agent):
    instructions = "Choose the desk for this ticket."

    async def handle(self, message: Message[Ticket], ctx: Context) -> Reply:
        choice = await ctx.generate(Choice)
        return await ctx.ask(Billing if choice.desk == "billing" else Technical, message.payload)


app = Agency([Triage, Billing, Technical], budget=Budget(tokens=20_000))
