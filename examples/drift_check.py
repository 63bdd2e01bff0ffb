"""A drift check: the plan's one item has strayed from the request, so the team goes back to its planner."""

import os

from agency import Agency, Agent
from agency.agents import DriftCheck, Supervisor
from agency.protocols import Plan, PlanItem


class Author(Agent):
    instructions = "Do the step in one sentence."


plan = Plan(items=[PlanItem(id="1", goal="Say who invented the telephone.")])
team = Supervisor("advice", [Author], plan=plan, drift=DriftCheck(threshold=0.5))
REQUEST = "Give one tip for watering a cactus."

if __name__ == "__main__":
    result = Agency([team], model=os.environ.get("AGENCY_MODEL", "local")).run_sync(team, REQUEST)
    print(result.output, *result.gaps, sep="\n")
