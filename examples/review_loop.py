"""A review loop: a draft is revised until the reviewer approves it, or the revisions are spent."""

import os

from agency import Agency
from agency.agents import ReviewLoop

team = ReviewLoop("notice", revisions=1)
REQUEST = "Write a two-sentence notice that the library is closed on Monday for repairs."

if __name__ == "__main__":
    result = Agency([team], model=os.environ.get("AGENCY_MODEL", "local")).run_sync(team, REQUEST)
    print(result.output, *result.gaps, sep="\n")
