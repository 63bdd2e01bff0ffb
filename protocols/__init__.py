"""The envelope, the standard payloads and their JSON Schemas."""

from typing import Any

from .envelope import Format, Message, Purpose
from .payloads import (
    Citation,
    Draft,
    Failure,
    Finding,
    Issue,
    ItemResult,
    Plan,
    PlanItem,
    ResearchNotes,
    Review,
    Section,
)

__all__ = [
    "Citation",
    "Draft",
    "Failure",
    "Finding",
    "Format",
    "Issue",
    "ItemResult",
    "Message",
    "Plan",
    "PlanItem",
    "Purpose",
    "ResearchNotes",
    "Review",
    "Section",
    "json_schemas",
]


def json_schemas() -> dict[str, dict[str, Any]]:
    """The JSON Schema (draft 2020-12) of the envelope and of each standard payload, by name."""
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    models = (Message, Plan, ItemResult, ResearchNotes, Draft, Review, Failure)
    return {model.__name__: dialect | model.model_json_schema() for model in models}
