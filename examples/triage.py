"""Triage: a simple request costs two short calls, and only a complex one reaches the team."""

import os

from agency import Agency, Agent
from agency.agents import PlanAndExecute, Triage


class Assistant(Agent):
    instructions = "Answer in one sentence."


team = Triage("desk", simple=Assistant, complex=PlanAndExecute("project"))
REQUEST = "What is the capital of Peru?"

if __name__ == "__main__":
    result = Agency([team], model=os.environ.get("AGENCY_MODEL", "local")).run_sync(team, REQUEST)
    print(result.output, *result.gaps, sep="\n")
