"""Planner and executor: each item is done with tools and checked, and the answer is verified apart."""

import os

from agency import Agency
from agency.agents import PlanAndExecute, Verifier


def stock(product: str) -> int:
    """How many of a product are in the warehouse."""
    return {"bolt": 120, "nut": 80}[product.lower().removesuffix("s")]


team = PlanAndExecute("inventory", tools=[stock], verifier=Verifier)
REQUEST = "How many bolts are in the warehouse?"

if __name__ == "__main__":
    result = Agency([team], model=os.environ.get("AGENCY_MODEL", "local")).run_sync(team, REQUEST)
    print(result.output, *result.gaps, sep="\n")
