"""The content studio: editor, writer and reviewer, joined by routes alone."""

import os

from agency import Agency
from agency.agents import ContentStudio

team = ContentStudio("studio", revisions=1)
REQUEST = "Two sentences for children on why the sea has tides."

if __name__ == "__main__":
    result = Agency([team], model=os.environ.get("AGENCY_MODEL", "local")).run_sync(team, REQUEST)
    print(result.output, *result.gaps, sep="\n")
