"""schemathesis against a server of our own. For a longer run, set FUZZ_EXAMPLES and FUZZ_SEED."""

import asyncio
import os
import re
import sys
from pathlib import Path

import pytest

from tests.service.kit import TOKEN, approval, get, result, serving, submit
from tests.service.team import build

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
# Random ids and names would get little but 404s, so half of the values are real ones.
SETTINGS = """
[dictionaries]
tasks = {{ values = {tasks} }}
hops = {{ values = {hops} }}
approvals = {{ values = {approvals} }}
agents = {{ values = ["Echo", "Typed", "Gated", "Fragile"] }}
[parameters]
"path.task" = {{ dictionary = "tasks", probability = 0.7 }}
"path.hop_id" = {{ dictionary = "hops", probability = 0.7 }}
"body.hop_id" = {{ dictionary = "hops", probability = 0.7 }}
"path.approval_id" = {{ dictionary = "approvals", probability = 0.7 }}
"body.agent" = {{ dictionary = "agents", probability = 0.7 }}
"query.wait" = 0.01
"""


@pytest.mark.timeout(900)
async def test_schemathesis_finds_no_server_error(request):
    agency = build(store=request.getfixturevalue(os.environ.get("FUZZ_STORE", "memory") + "_store"), drain=0)
    async with serving(agency) as client:
        tasks = [await submit(client, agent, "x") for agent in ("Lead", "Fragile", "Office")]
        await result(client, tasks[0])
        approvals = [(await approval(client))["id"]]
        hops = [it["id"] for it in (await get(client, f"/tasks/{tasks[0]}/hops"))["items"]]
        Path("schemathesis.toml").write_text(SETTINGS.format(tasks=tasks, hops=hops, approvals=approvals))
        longer = os.environ.get("FUZZ_EXAMPLES")
        run = await asyncio.create_subprocess_exec(
            *(Path(sys.executable).with_name("schemathesis"), "run", str(client.base_url.join("/openapi.json"))),
            *("-H", f"Authorization: Bearer {TOKEN}", "--checks", CHECKS, "--seed", os.environ.get("FUZZ_SEED", "1")),
            *("--max-examples", longer or "8", "--phases", "coverage,fuzzing" if longer else "fuzzing"),
            *("--exclude-operation-id", "events"),  # The stream of a waiting task never ends.
            *("--suppress-health-check", "all", "--no-color"),
            stdout=asyncio.subprocess.PIPE,
        )
        said = (await run.communicate())[0].decode()
        print(said)
        assert run.returncode == 0
        assert int(re.search(r"(\d+) generated", said)[1]) > 100
        assert len(await agency.tasks()) > len(tasks)
