"""A supervisor: a planner splits the request, and each item goes to the specialist that can do it."""

import os

from agency import Agency, Agent
from agency.agents import Supervisor


class Copywriter(Agent):
    instructions = "You write advertising copy in English. Answer in one line."
    capabilities = ["write"]


class Translator(Agent):
    instructions = "You translate text. Answer with the translation alone."
    capabilities = ["translate"]


team = Supervisor("campaign", [Copywriter, Translator])
REQUEST = "Write a slogan for a bakery, then translate it into French."

if __name__ == "__main__":
    result = Agency([team], model=os.environ.get("AGENCY_MODEL", "local")).run_sync(team, REQUEST)
    print(result.output, *result.gaps, sep="\n")
