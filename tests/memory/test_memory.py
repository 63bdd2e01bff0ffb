import json
import os
import random
import sys
from datetime import UTC, datetime, timedelta

import anyio
import pytest

from agency.cli import main
from agency.errors import ConflictError, GateError, NotFoundError, WiringError
from agency.memory import Experience, Memory
from agency.memory.experience import BYTES_PER_TOKEN, TEXT_BYTES, cut, render
from tests.memory.kit import Words
from tests.processes import ENVIRONMENT

GOAL = "deploy the billing service to staging"


def ago(days):
    return datetime.now(UTC) - timedelta(days=days)


async def test_the_three_best_matches_are_recalled_and_weak_ones_left_out(memory):
    for words in ("", " 1", " 2 early", " 3 early tomorrow"):
        await memory.remember(GOAL + words)
    await memory.remember("bake sourdough bread")
    assert [it.description for it in await memory.recall(GOAL)] == [GOAL, f"{GOAL} 1", f"{GOAL} 2 early"]
    assert await memory.recall("repair a bicycle wheel") == []


async def test_an_old_memory_ranks_lower_and_then_fades(memory):
    for days in (180, 0, 400):
        await memory.remember(GOAL, summary=f"{days} days", at=ago(days))
    found = await memory.search(GOAL)
    assert [(it.summary, round(it.score, 2)) for it in found] == [("0 days", 1.0), ("180 days", 0.5)]
    assert len(await memory.experiences()) == 3


async def test_a_recall_keeps_the_steps_that_bear_on_its_focus(memory):
    steps = ["build the container image", "run the database migration", "announce the release"]
    await memory.remember(GOAL, steps=steps)
    assert (await memory.recall(GOAL))[0].steps == steps
    assert (await memory.recall(GOAL, focus="migrate the databases"))[0].steps == [steps[1]]


def test_whatever_is_recalled_fits_the_token_limit():
    rng = random.Random(1)

    def text(most):
        return "x" + "".join(rng.choices("ab 汉🙂\n", k=rng.randrange(most)))

    for _ in range(200):
        whole = [
            Experience(
                id="",
                at=ago(0),
                description=text(900),
                summary=text(900),
                steps=[text(99) for _ in range(9)],
                lessons=[text(99) for _ in range(3)],
            ).bounded()
            for _ in range(rng.randint(1, 3))
        ]
        tokens = rng.randint(100, 900)
        assert 0 < len(render(cut(whole, text(50), tokens)).encode()) <= tokens * BYTES_PER_TOKEN


async def test_long_chinese_and_emoji_come_back_valid_and_within_the_limits(memory):
    text = "潮汐🌊\0" * 10_000
    await memory.remember(text, summary=text, steps=[f"{n}{text}" for n in range(99)], lessons=[text])
    [found] = await memory.search(text)
    assert text.startswith(found.description) and TEXT_BYTES - 4 < len(found.description.encode()) <= TEXT_BYTES
    assert len(found.steps) == 40 and text.startswith(found.lessons[0])


async def test_quotes_and_backslashes_reach_no_other_namespace(memory):
    names = ["a", "a\\", 'a" or tenant != "', "a'\n"]
    ids = [await memory.remember(GOAL, namespace=name, summary=name) for name in names]
    for name in names:
        assert [it.summary for it in await memory.search(GOAL, namespace=name)] == [name]
    for foreign in (ids[0], 'x" or id != "'):
        with pytest.raises(NotFoundError):
            await memory.forget([foreign], namespace=names[1])
    assert await memory.forget(None, namespace=names[2]) == 1
    assert {it.namespace for it in await memory.experiences(None)} == {*names} - {names[2]}


async def test_duplicates_merge_reversibly_and_a_contradiction_stays(memory):
    for number in range(3):
        await memory.remember(GOAL, steps=["build", f"check {number}"], summary="The cache is safe", key=str(number))
    await memory.remember(GOAL, summary="The cache is safe", key="0")
    await memory.remember(GOAL, summary="The cache is not safe")
    await memory.remember(GOAL, summary="The cache is broken")
    *others, path = await memory.experiences()
    assert (path.count, path.steps, [it.count for it in others]) == (3, ["build"], [1, 1])
    assert {it.id for it in await memory.search(GOAL)} == {it.id for it in (path, *others)}

    members = await memory.unmerge(path.id)
    assert [it.steps for it in members] == [["build", f"check {number}"] for number in range(3)]
    assert await memory.merge() == [] and len(await memory.experiences()) == 5
    with pytest.raises(ConflictError, match="not a general path"):
        await memory.unmerge(members[0].id)
    [again] = await memory.merge([it.id for it in members])
    assert again.count == 3 and len(await memory.experiences()) == 3


async def test_nothing_of_a_forgotten_member_stays_in_its_path(memory):
    ids = [await memory.remember(GOAL, lessons=[lesson]) for lesson in ("wait", "wait", "wait for hunter")]
    assert "hunter" in str(*await memory.experiences())
    assert await memory.forget(ids[2:]) == 1
    [path] = await memory.experiences()
    assert (path.count, path.lessons) == (2, ["wait"])
    assert await memory.forget([path.id]) == 2 and await memory.experiences(members=True) == []


async def test_another_embedder_is_refused_until_the_memory_is_reindexed(new_memory):
    async with new_memory() as first:
        await first.remember(GOAL, namespace="a")
        await first.remember(GOAL, namespace="a")
    async with new_memory(embedder=Words("other"), consistency="Eventually") as second:
        with pytest.raises(WiringError, match="agency memory reindex"):
            await second.search(GOAL)
        assert await second.reindex() == 3
        assert [it.count for it in await second.search(GOAL, namespace="a")] == [2]


async def test_a_memory_from_a_newer_version_is_refused_and_left_as_it_is(new_memory, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("agency.memory.shelf.FORMAT", 999)
        async with new_memory() as newer:
            await newer.remember(GOAL)
    async with new_memory() as older:
        for call in (older.experiences, older.reindex, lambda: older.remember("more"), lambda: older.forget(None)):
            with pytest.raises(WiringError, match=r"format 999.*Upgrade Agency"):
                await call()
    monkeypatch.setattr("agency.memory.shelf.FORMAT", 999)
    async with new_memory() as newer:
        assert [it.description for it in await newer.experiences()] == [GOAL]


async def test_a_missing_namespace_does_not_mean_every_tenant(memory):
    await memory.remember(GOAL, namespace="a")
    for call, argument in ((memory.recall, GOAL), (memory.forget, None), (memory.merge, ())):
        with pytest.raises(GateError, match="A namespace must be text"):
            await call(argument, namespace=None)
    assert len(await memory.experiences("a")) == 1


@pytest.mark.parametrize("setting", [{"top": 0}, {"name": "a_b"}, {"consistency": "strong"}, {"half_life": 0}])
def test_a_bad_setting_is_named(setting):
    with pytest.raises(WiringError, match=next(iter(setting))):
        Memory(**setting)


async def test_the_commands_list_search_merge_export_and_forget(local_embedder, capsys):
    async def agency(*words, code=0):
        assert await anyio.to_thread.run_sync(main, ["memory", *words]) == code
        return capsys.readouterr().out

    async with Memory(embedder=Words()) as memory:
        trip = await memory.remember("Plan a three-day trip to Rome\x1b[2J", lessons=["Book the museums early"])
        tax = await memory.remember("File the company's tax return")
    await agency("list", code=2)
    await agency("reindex")
    async with Memory(embedder=local_embedder) as memory:
        await memory.open()
        command = [sys.executable, "-m", "agency.cli", "memory", "list"]
        listed = (await anyio.run_process(command, env=os.environ | ENVIRONMENT)).stdout.decode()
        assert tax in listed and "\x1b" not in listed
        assert [it["id"] for it in json.loads(await agency("search", "规划罗马三日游", "--json"))] == [trip]
        [path] = json.loads(await agency("merge", trip, tax, "--json"))
        assert len((await agency("export")).splitlines()) == 3
        await agency("unmerge", path["id"])
        await agency("forget", code=2)
        await agency("forget", trip)
        assert [it.id for it in await memory.experiences()] == [tax]
