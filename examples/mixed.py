"""Teams nest: a supervisor whose one item is a debate, followed by a pipeline."""

import os

from agency import Agency, Agent
from agency.agents import Debate, Debater, Pipeline, Supervisor
from agency.protocols import Plan, PlanItem


class Announce(Agent):
    instructions = "Announce the answer to the staff in one sentence."


class Translate(Agent):
    instructions = "Translate the input into Spanish. Answer with the translation alone."


debaters = [Debater(name="Cook", stance="You care most about taste."), Debater(name="Owner", stance="You are thrifty.")]
debate = Debate("debate", debaters, rounds=1, capabilities=["decide"])
plan = Plan(items=[PlanItem(id="1", goal="Decide whether to serve soup or salad.", role="decide")])
team = Pipeline("menu", [Supervisor("kitchen", [debate], plan=plan), Pipeline("publish", [Announce, Translate])])
REQUEST = "Choose the starter for our winter menu."

if __name__ == "__main__":
    result = Agency([team], model=os.environ.get("AGENCY_MODEL", "local")).run_sync(team, REQUEST)
    print(result.output, *result.gaps, sep="\n")
