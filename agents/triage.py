"""Sending simple requests to one agent, and only complex ones to a team."""

from typing import Any, Literal

from pydantic import BaseModel

from agency import END, Agent, AgentRef, AskError, Context, Handover, Message

from .team import Team
from .text import as_text, shorten

Complexity = Literal["simple", "complex"]


class Sorting(BaseModel):
    kind: Complexity


class Classifier(Agent):
    """Sorts a request by its first 2,000 characters, in one short call."""

    instructions = (
        'Classify the request. Do not answer it. It is "simple" if one short reply settles it, such as a fact, a '
        'greeting or a small rewrite. It is "complex" if it needs several steps, research, comparison or planning.'
    )

    async def handle(self, message: Message[Any], ctx: Context) -> Complexity:
        return (await ctx.generate(Sorting, shorten(as_text(message.payload), 2_000))).kind


class Triage(Team):
    """Asks `simple` if the classifier answers "simple". Otherwise, and if the classifier fails, it asks `complex`."""

    def __init__(
        self, name: str, simple: AgentRef, complex: AgentRef, *, classifier: AgentRef | None = None, **settings: Any
    ) -> None:
        super().__init__(name, **settings)
        self.simple, self.complex = simple, complex
        self.classifier = classifier or self.own("classifier", Classifier)
        self.members = [self.classifier, simple, complex]
        self.handovers = [
            Handover(self, self.classifier, "classify", carries=[Any]),
            *(Handover(self, simple, "simple"), Handover(simple, END)),
            *(Handover(self, complex, "complex"), Handover(complex, END)),
        ]

    async def handle(self, message: Message[Any], ctx: Context) -> Any:
        try:
            simple = await ctx.ask(self.classifier, message.payload) == "simple"
        except AskError:
            simple = False
        ctx.progress(f"The request is {'simple' if simple else 'complex'}")
        chosen = self.simple if simple else self.complex
        return await ctx.ask(chosen, message.payload, context_refs=message.context_refs, format=message.format)
