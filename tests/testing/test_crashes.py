import uuid

import pytest

from agency import Agency, WiringError, idempotency_key
from agency.testing import crash_and_replay
from tests.kit import agent, echo


async def test_a_sound_agent_ends_the_same_way_after_every_crash():
    runs = []

    def build():
        keys = []
        runs.append(keys)

        async def lead(payload, ctx):
            await ctx.step("effect", lambda: keys.append(idempotency_key()))
            parts = await ctx.gather(ctx.ask("echo", n) for n in range(3))
            await ctx.sleep(3600)
            return parts if (await ctx.approve(parts)).approved else None

        return Agency([agent("lead", lead), agent("echo", echo)])

    results = await crash_and_replay(build, "lead", 0)
    assert len(results) > 12
    assert {tuple(result.output) for result in results} == {(0, 1, 2)}
    assert {(len(keys), len(set(keys))) for keys in runs} == {(1, 1), (2, 1)}


async def test_an_unrecorded_random_input_is_caught():
    async def lead(payload, ctx):
        await ctx.ask("echo", uuid.uuid4().hex)

    with pytest.raises(AssertionError, match="does not replay"):
        await crash_and_replay(lambda: Agency([agent("lead", lead), agent("echo", echo)]), "lead", 0)


async def test_an_effect_outside_a_step_is_caught():
    def build():
        sent = []

        async def lead(payload, ctx):
            sent.append(await ctx.ask("echo", 1))
            return len(sent)

        return Agency([agent("lead", lead), agent("echo", echo)])

    with pytest.raises(AssertionError, match="and undisturbed as"):
        await crash_and_replay(build, "lead", 0)


async def test_decide_answers_a_question_even_if_the_agency_was_built_only_to_submit():
    async def lead(payload, ctx):
        return [await ctx.question("How many?", int), await ctx.question("Why?", str)]

    def build():
        return Agency([agent("lead", lead)], work=False)

    results = await crash_and_replay(build, "lead", 0, decide=lambda asked: {"How many?": 3}.get(asked.prompt))
    assert results[-1].output == [3, None]


async def test_an_agency_that_cannot_open_raises():
    with pytest.raises(WiringError, match="memory must be"):
        await crash_and_replay(lambda: Agency([agent("echo", echo)], memory="milvus.db"), "echo", 0)
