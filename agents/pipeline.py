"""Fixed stages, each gated."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from agency import END, AgentRef, Context, Fallback, Handover, Message, WiringError

from .team import Team


class Pipeline(Team):
    """Gives each stage what the one before it answered. It takes what the first takes, and gives what the last gives.

    Stages that cannot fit together are refused when the agency is built. A stage that fails and has
    `Fallback.skip()` passes its input on.
    """

    def __init__(self, name: str, stages: Sequence[AgentRef], **settings: Any) -> None:
        super().__init__(name, **settings)
        if self.model:
            raise WiringError(f"{name} calls no model itself. Give model= to its stages, or to the agency.")
        self.members = stages = self.listed("stages", stages)
        self.handovers = [
            Handover(self, stages[0], "1"),
            *(Handover(one, other, str(number)) for number, (one, other) in enumerate(pairwise(stages), 2)),
            Handover(stages[-1], END),
        ]

    def goal_of(self, payload: Any) -> str | None:
        """The first stage's, unless that was given by name."""
        first = self.members[0]
        return None if isinstance(first, str) else (first() if isinstance(first, type) else first).goal_of(payload)

    async def handle(self, message: Message[Any], ctx: Context) -> Any:
        value = message.payload
        for number, stage in enumerate(self.members, 1):
            format = message.format if number == len(self.members) else None
            answer = await ctx.ask(stage, value, context_refs=message.context_refs, format=format)
            skipped = answer is None and any(it.agent.fallback == Fallback.skip() for it in ctx.find(stage))
            value = value if skipped else answer
        return value
