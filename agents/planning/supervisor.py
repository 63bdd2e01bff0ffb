"""A planner, specialists, and the checks around their work."""

from collections.abc import Sequence
from typing import Any

from agency import AgentRef, Context, Handover, Message, WiringError
from agency.protocols import Plan

from ..review import Submission
from ..team import Team
from .roles import Assignment, Checker, DriftCheck, Executor, Planner, PlanRequest
from .supervision import Outcome, Specialist, Supervision


class Supervisor(Team):
    """Has a request planned, and gives each item to the specialist with that name or capability.

    A specialist that declares a type other than `str` gets an `Assignment`, and any other gets it as text. It answers
    with an `ItemResult`, or with any value, which is saved and summed up by its first `summary_length` characters.
    An item whose specialist fails for good (after 3 attempts by default) is not covered, nor is what depends on it.

    Args:
        planner: Answers a `PlanRequest`. By default a `Planner`, or none if there is a `plan`.
        plan: A fixed plan to start from.
        checker: Answers each item's `Submission` with a `Check`. By default none.
        drift: A `DriftCheck`. By default none.
        verifier: Answers the final `Submission` with a `Review`. By default none.
    """

    summary_length = 1_000

    def __init__(
        self,
        name: str,
        specialists: Sequence[AgentRef],
        *,
        planner: AgentRef | None = None,
        plan: Plan | None = None,
        checker: AgentRef | None = None,
        drift: DriftCheck | type[DriftCheck] | None = None,
        verifier: AgentRef | None = None,
        **settings: Any,
    ) -> None:
        super().__init__(name, **settings)
        self.specialists, self.plan = self.listed("specialists", specialists), plan
        if not isinstance(plan, Plan | None):
            raise WiringError(f"plan= of {name} takes a Plan, as in Plan(items=[PlanItem(...)]). Got {plan!r}.")
        self.planner = planner or (self.own("planner", Planner) if plan is None or drift else None)
        self.checker, self.verifier = checker, verifier
        self.drift = self.own("drift", drift) if drift else None
        if not isinstance(self.drift, DriftCheck | None):
            raise WiringError(f"drift= of {name} takes a DriftCheck, which holds the threshold. Got {drift!r}.")
        roles: list[tuple[AgentRef | None, str, list[Any]]] = [
            (self.planner, "plan", [PlanRequest]),
            *((it, "assign", [Assignment, str]) for it in self.specialists),
            (checker, "check", [Submission]),
            (self.drift, "drift", [Submission]),
            (verifier, "verify", [Submission]),
        ]
        self.members = [role for role, _, _ in roles if role]
        self.handovers = [Handover(self, role, label, carries=types) for role, label, types in roles if role]

    async def handle(self, message: Message[Any], ctx: Context) -> Outcome:
        async def staff() -> list[Specialist]:
            agents = {it.agent.name: it.agent for ref in self.specialists for it in ctx.find(ref)}
            return [Specialist.of(agent) for agent in agents.values()]

        # Recorded, so that a reworded or added specialist changes neither what the planner was asked nor who was asked.
        return await Supervision(self, await ctx.step("staff", staff), message, ctx).run()


class PlanAndExecute(Supervisor):
    """A supervisor with one executor, which gets the team's `tools`, and a quality check of every item.

    Past an item's `retry_limit` its last result is accepted as low-confidence, and the task's result is partial.
    """

    def __init__(
        self, name: str, executor: AgentRef | None = None, *, checker: AgentRef | None = None, **settings: Any
    ) -> None:
        model, tools = settings.get("model", self.model), settings.get("tools", self.tools)
        if executor and tools:
            raise WiringError(f"{name} has an executor of its own, so give the tools to that executor.")
        executor = executor or Executor(name=f"{name}.executor", model=model, tools=tools)
        super().__init__(name, [executor], checker=checker or Checker(name=f"{name}.checker", model=model), **settings)
