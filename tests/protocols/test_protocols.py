import jsonschema
import pytest
from pydantic import ValidationError

from agency.protocols import Issue, Message, Plan, PlanItem, Purpose, Review, json_schemas


def test_exported_schemas_accept_the_payloads_and_refuse_others():
    schemas = json_schemas()
    assert {"Message", "Plan", "ItemResult", "ResearchNotes", "Draft", "Review"} <= set(schemas)
    for schema in schemas.values():
        jsonschema.Draft202012Validator.check_schema(schema)
    review = Review(verdict="revise", score=0.5, issues=[Issue(severity="major", position="Intro", description="x")])
    jsonschema.validate(review.model_dump(mode="json"), schemas["Review"])
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"verdict": "maybe", "score": 1}, schemas["Review"])


def test_an_envelope_is_typed_and_takes_any_purpose():
    message = Message[list[int]](payload=["1"], purpose="escalate")
    assert Message[list[int]].model_validate_json(message.model_dump_json()) == message
    assert message.payload == [1]
    assert Message(payload=1, purpose=Purpose.REVIEW).purpose == "review"


@pytest.mark.parametrize(
    ("graph", "complaint"),
    [([("a", []), ("a", [])], "two items"), ([("a", ["z"])], '"z"'), ([("a", ["b"]), ("b", ["a"])], "cycle")],
)
def test_a_plan_must_be_a_graph(graph, complaint):
    with pytest.raises(ValidationError, match=complaint):
        Plan(items=[PlanItem(id=id, goal="g", dependencies=needs) for id, needs in graph])
