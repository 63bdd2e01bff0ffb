import pytest
from pydantic import BaseModel

from agency import END, Agency, Agent, Context, Fallback, Message, Route, Send, WiringError
from agency.agents import Pipeline, Triage
from agency.testing import ScriptedModel, crash_and_replay
from tests.kit import agent, echo


class Count(BaseModel):
    n: int


class Parse(Agent):
    async def handle(self, message: Message[str], ctx: Context) -> Count:
        return Count(n=int(message.payload))


class Double(Agent):
    async def handle(self, message: Message[Count], ctx: Context) -> Count:
        return Count(n=message.payload.n * 2)


async def broken(payload, ctx):
    raise ValueError("down")


async def run(agents, payload, model=None, routes=()):
    async with Agency(agents, routes, store="memory://", model=model) as agency:
        return await agency.run(agents[0], payload)


async def test_stages_are_classes_instances_or_names_and_may_repeat_and_nest():
    inner = Pipeline("inner", [Double(), "Double"])
    result = await run([Pipeline("outer", [Parse, Double, inner, inner]), Double()], "1")
    assert result.output == Count(n=32)


@pytest.mark.parametrize(
    "stages", [[Double, Parse], [Parse, "Parse"], [Pipeline("a", [Parse]), Pipeline("b", [Parse, Double])]]
)
def test_stages_that_cannot_fit_are_refused_at_construction(stages):
    with pytest.raises(WiringError, match=r"gives Count from .* which takes str"):
        Agency([Pipeline("p", stages)])


def test_routes_are_checked_against_a_pipelines_own_types():
    with pytest.raises(WiringError, match="gives Count from p to Parse"):
        Agency([Pipeline("p", [Parse, Double])], [Route("p", "inform", to=Parse)])


@pytest.mark.parametrize("stages", [[], "Parse", ["Prase"], [len]])
def test_bad_stages_are_refused(stages):
    with pytest.raises(WiringError):
        Agency([Pipeline("p", stages), Parse])


async def test_the_first_stages_gate_refuses_a_payload_at_submit():
    with pytest.raises(ValueError, match="not a valid Count"):
        await run([Pipeline("p", [Double])], "text")


async def test_a_stage_that_works_by_routes_answers_with_what_reaches_end():
    class Forward(Agent):
        async def handle(self, message: Message[str], ctx: Context) -> Send[str]:
            return Send("on", message.payload)

    routes = [Route(Forward, "on", to=Parse), Route(Parse, "inform", to=END)]
    assert (await run([Pipeline("p", [Forward, Double]), Parse], "4", routes=routes)).output == Count(n=8)


async def test_a_failed_stage_fails_the_task_and_a_skipped_one_passes_its_input_on():
    assert "down" in (await run([Pipeline("p", [Parse, agent("x", broken), Double])], "2")).error
    result = await run([Pipeline("p", [Parse, agent("x", broken, fallback=Fallback.skip()), Double])], "2")
    assert (result.status, result.output) == ("partial", Count(n=4))


def triage():
    return Triage("desk", agent("quick", echo), Pipeline("team", [Parse, Double]))


@pytest.mark.parametrize(
    ("reply", "output"), [({"kind": "simple"}, "3"), ({"kind": "complex"}, Count(n=6)), ("nonsense", Count(n=6))]
)
async def test_only_a_request_classified_as_simple_skips_the_team(reply, output):
    result = await run([triage()], "3", ScriptedModel(lambda request: reply))
    assert (result.status, result.output) == ("succeeded", output)


async def test_pipeline_and_triage_survive_a_crash_at_every_write():
    model = ScriptedModel(lambda request: {"kind": "complex"})
    results = await crash_and_replay(lambda: Agency([triage()], model=model), "desk", "3")
    assert len(results) > 10
    assert results[0].output == Count(n=6)
