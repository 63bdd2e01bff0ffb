"""A debate: short turns under a moderator, then a vote that keeps the dissent."""

import os

from agency import Agency
from agency.agents import Debate, Debater

debaters = [
    Debater(name="Treasurer", stance="You care most about cost."),
    Debater(name="Doctor", stance="You care most about health."),
]
team = Debate("council", debaters, rounds=2)
REQUEST = "Should our office buy standing desks?"

if __name__ == "__main__":
    result = Agency([team], model=os.environ.get("AGENCY_MODEL", "local")).run_sync(team, REQUEST)
    print(result.output, *result.gaps, sep="\n")
