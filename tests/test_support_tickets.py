"""examples/support_tickets.py, as real processes."""

import json
import os
import re
import signal
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing, contextmanager
from pathlib import Path

import anyio

from agency import Agency
from agency.testing import ScriptedModel, tool_call
from examples.support_tickets import Ticket, Triage, app
from tests.mock_llm import MockLLM, Say
from tests.processes import ENVIRONMENT

TICKET = Ticket(customer="c7", text="I was charged twice for order A1.")
REFUND, REPLY = {"order": "A1", "cents": 500}, {"text": "You are refunded."}


def paid():
    if not Path("payments.db").exists():
        return []
    with closing(sqlite3.connect("payments.db")) as payments:
        return payments.execute("select order_id, cents from refunds").fetchall()


async def next_approval(agency, task):
    return await anext(it.data["approval"] async for it in agency.events(task) if it.kind == "approval_opened")


async def test_a_ticket_survives_two_kills_and_is_refunded_once_after_approval():
    Path("desk.py").write_text("from examples.support_tickets import app\n\napp.lease = 1\n")
    replying = threading.Event()

    def answer(body):
        number = len(llm.requests)
        if number == 3:
            replying.set()
        return [{"desk": "billing"}, Say(calls=[("refund", REFUND)]), Say(silent=True), REPLY][number - 1]

    @contextmanager
    def desk():
        command = [sys.executable, "-m", "agency.cli", "run", "desk:app", "Triage", TICKET.model_dump_json()]
        settings = {"AGENCY_MODEL": "openai:mock", "OPENAI_BASE_URL": llm.url, "OTEL_TRACES_EXPORTER": "console"}
        settings["OTEL_BSP_SCHEDULE_DELAY"] = "1"  # So that the killed processes have exported their spans.
        with open("out", "a") as out, open("log", "a") as log:
            environment = os.environ | ENVIRONMENT | settings
            process = subprocess.Popen([*command, "--task-id", "t1"], env=environment, stdout=out, stderr=log)
        try:
            yield process
        finally:
            process.kill()
            process.wait()

    with MockLLM(answer) as llm:
        async with Agency(work=False) as operator:
            with desk() as first:
                assert await anyio.to_thread.run_sync(llm.called.wait, 60)
                approval = await next_approval(operator, "t1")
            assert paid() == []

            await operator.decide(approval, approved=True, by="support")
            with desk() as second:
                assert await anyio.to_thread.run_sync(replying.wait, 60)
            assert paid() == [("A1", 500)]

            with desk() as third:
                await anyio.to_thread.run_sync(third.wait, 60)
            result = await operator.result("t1")

    assert [it.returncode for it in (first, second, third)] == [-signal.SIGKILL, -signal.SIGKILL, 0]
    assert (result.status, result.output) == ("succeeded", REPLY)
    assert (Path("log").read_text().count("Refunding"), paid()) == (1, [("A1", 500)])
    assert len(llm.requests) == 4  # Only the call that was in flight was made twice.
    assert llm.tokens <= result.usage.tokens <= 20_000
    out = Path("out").read_text()
    assert json.dumps(REPLY) in out
    spans = re.findall(r'"name": "((?:invoke_agent|chat|execute_tool) .*)",\s+"context": {\s+"trace_id": "(.*)"', out)
    assert {"invoke_agent Triage", "invoke_agent Billing", "chat mock"} <= {name for name, _ in spans}
    assert len({trace for _, trace in spans}) == 1


async def test_a_refund_that_is_rejected_is_not_paid(monkeypatch):
    model = ScriptedModel([{"desk": "billing"}, tool_call("refund", **REFUND), {"text": "Sorry."}])
    monkeypatch.setattr(app, "model", model)
    async with app:
        task = await app.submit(Triage, TICKET)
        await app.decide(await next_approval(app, task), approved=False, reason="It was charged once.")
        assert ((await app.result(task)).output.text, paid()) == ("Sorry.", [])
    assert "It was charged once." in model.prompts[-1]


def test_a_technical_ticket_goes_to_a_specialist_who_cannot_refund(monkeypatch):
    model = ScriptedModel([{"desk": "technical"}, tool_call("refund", **REFUND), {"text": "Restart it."}])
    monkeypatch.setattr(app, "model", model)
    assert (app.run_sync(Triage, TICKET).output.text, paid()) == ("Restart it.", [])
    assert "technical ticket" in model.prompts[-1]


def test_a_huge_ticket_stays_within_the_budget(monkeypatch):
    monkeypatch.setattr(app, "model", ScriptedModel([{"desk": "technical"}, {"text": "Restart it."}]))
    result = app.run_sync(Triage, Ticket(customer="c7", text="help " * 30_000))
    assert result.status != "succeeded"
    assert 0 < result.usage.tokens <= 20_000
