"""Standard payloads, so that roles written apart can work together."""

from graphlib import CycleError, TopologicalSorter
from typing import Literal, Self

from pydantic import BaseModel, Field, model_validator


class PlanItem(BaseModel, defer_build=True):
    """One piece of work in a plan."""

    id: str = Field(min_length=1)
    goal: str
    role: str | None = Field(default=None, description="The capability that the item needs.")
    dependencies: list[str] = Field(default=[], description="Ids of the items that must finish first.")
    output_format: str = "text"
    acceptance_criteria: list[str] = []
    retry_limit: int = Field(default=2, ge=0, description="Tries after the first.")


class Plan(BaseModel, defer_build=True):
    """A dependency graph of items. Ids are unique, and dependencies exist and form no cycle."""

    items: list[PlanItem]

    @model_validator(mode="after")
    def _is_a_graph(self) -> Self:
        graph: dict[str, list[str]] = {}
        for item in self.items:
            if item.id in graph:
                raise ValueError(f'two items have the id "{item.id}"')
            graph[item.id] = item.dependencies
        for item in self.items:
            if unknown := [name for name in item.dependencies if name not in graph]:
                raise ValueError(f'item "{item.id}" depends on "{unknown[0]}", which is not in the plan')
        try:
            TopologicalSorter(graph).prepare()
        except CycleError as error:
            raise ValueError(f"the dependencies form a cycle: {' -> '.join(error.args[1])}") from None
        return self


class ItemResult(BaseModel, defer_build=True):
    """What came of a plan item: a summary, and a reference in place of the raw data."""

    item_id: str
    status: Literal["done", "low_confidence", "skipped", "failed"]
    summary: str
    data_ref: str | None = Field(default=None, description="The artifact that holds the raw data.")


class Citation(BaseModel, defer_build=True):
    """A source's exact words, and where they stand."""

    number: int = Field(ge=1)
    source: str
    quote: str
    location: str | None = Field(default=None, description="A page or a heading.")


class Finding(BaseModel, defer_build=True):
    """A claim, with the source's words that support it."""

    claim: str
    source: str
    quote: str
    location: str | None = None


class ResearchNotes(BaseModel, defer_build=True):
    """What research on one question found, and what it did not."""

    question: str
    findings: list[Finding] = []
    gaps: list[str] = []


class Section(BaseModel, defer_build=True):
    """A heading and its text. A mark such as [1] in the text refers to a citation."""

    heading: str
    text: str


class Draft(BaseModel, defer_build=True):
    """A piece of writing on its way through review."""

    title: str
    sections: list[Section]
    citations: list[Citation] = []


class Issue(BaseModel, defer_build=True):
    """One fault that a reviewer found."""

    severity: Literal["minor", "major", "critical"]
    position: str = Field(description="Where the fault is, such as a heading or a few quoted words.")
    description: str


class Review(BaseModel, defer_build=True):
    """A reviewer's judgement of a draft."""

    verdict: Literal["approve", "revise"]
    score: float = Field(ge=0, le=1)
    issues: list[Issue] = []


class Failure(BaseModel, defer_build=True):
    """Word that an agent gave up on a message."""

    agent: str
    error: str
    payload: object = Field(description="The payload that it could not handle.")
