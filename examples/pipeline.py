"""A pipeline: fixed stages, each with a typed gate."""

import os

from pydantic import BaseModel

from agency import Agency, Agent
from agency.agents import Pipeline


class Complaint(BaseModel):
    product: str
    problem: str


class Extract(Agent):
    instructions = "Name the product and its problem."
    output_type = Complaint


class Reply(Agent):
    instructions = "Apologise to the customer for this problem and offer a replacement, in two sentences."
    input_type = Complaint


team = Pipeline("support", [Extract, Reply])
REQUEST = "My new kettle leaks from the handle."

if __name__ == "__main__":
    result = Agency([team], model=os.environ.get("AGENCY_MODEL", "local")).run_sync(team, REQUEST)
    print(result.output, *result.gaps, sep="\n")
