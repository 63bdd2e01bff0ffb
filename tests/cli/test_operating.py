import json
import os
import re
import shlex
import subprocess
import sys

import pytest

from agency.cli import main
from tests.processes import ENVIRONMENT

APP = """
import os
import re
import shlex
from agency import Agency, Retry
from tests.kit import agent, echo

async def gated(payload, ctx):
    return (await ctx.approve(payload, prompt="Ship?")).payload

async def picky(payload, ctx):
    if payload == "thin":
        ctx.gap("no sources")
    elif not os.path.exists("mended"):
        raise ValueError(payload)
    return payload

app = Agency([agent("echo", echo), agent("gated", gated), agent("picky", picky, retry=Retry(1))])
"""


@pytest.fixture
def cli(tmp_path, capsys, monkeypatch):
    (tmp_path / "team.py").write_text(APP)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def run(*arguments):
        sys.modules.pop("team", None)
        code = main(arguments)
        return code, *capsys.readouterr()

    return run


def test_run_prints_the_output_and_exits_by_status(cli):
    assert cli("run", "team:app", "echo", '{"a": "中"}')[:2] == (0, '{"a": "中"}\n')
    code, out, err = cli("run", "team:app", "picky", '"thin"')
    assert (code, out, "partial: no sources" in err) == (3, '"thin"\n', True)
    assert cli("run", "team:app", "picky", '"bad"')[:2] == (1, "")
    assert [task["status"] for task in json.loads(cli("tasks", "--json")[1])] == ["failed", "partial", "succeeded"]


@pytest.mark.parametrize(
    ("arguments", "code", "complaint"),
    [
        (["run", "team", "echo", "1"], 2, "is not MODULE:APP"),
        (["run", ".team:app", "echo", "1"], 2, "is not MODULE:APP"),
        (["retry", "t", "--to", "echo"], 2, "--to needs --app"),
        (["run", "teem:app", "echo", "1"], 2, "teem cannot be imported"),
        (["run", "team:app", "ecko", "1"], 2, 'Did you mean "echo"'),
        (["tasks", "--store", "sqlite:///typo.db"], 2, "no store at typo.db"),
        (["show", "nothing"], 1, "There is no task 'nothing'"),
        (["approve", "nothing"], 1, "There is no approval"),
    ],
)
def test_mistakes_get_a_message(cli, arguments, code, complaint):
    got, out, err = cli(*arguments)
    assert (got, out, complaint in err) == (code, "", True)


def test_a_failed_task_is_shown_safely_retried_forked_and_pruned(cli, tmp_path):
    run = ("run", "team:app", "picky", '"\\u001b[2Jbad"', "--task-id", "t")
    cli(*run)
    shown = cli("show", "t")[1] + cli("tasks", "--dead")[1] + cli("tasks")[1]
    assert (shown.count("picky failed: ValueError: [2Jbad"), "\x1b" in shown) == (3, False)
    (tmp_path / "mended").touch()
    assert cli("retry", "t")[0] == 0
    assert json.loads(cli(*run)[1]) == "\x1b[2Jbad"
    [hop] = json.loads(cli("show", "t", "--json")[1])["hops"]
    fork = cli("fork", "team:app", "t", hop["id"], '"other"')[1].strip()
    assert (cli("pause", fork)[0], "(paused)" in cli("show", fork)[1]) == (0, True)
    assert cli("cancel", fork)[2] == "Cancelled.\n"
    assert [cli("prune")[1], cli("prune", "--older-than", "0s")[1]] == ["Deleted 0 tasks.\n", "Deleted 2 tasks.\n"]


@pytest.mark.parametrize(
    ("decision", "output"), [(["approve", "--payload", '"edited"'], "edited"), (["reject"], "draft")]
)
def test_a_person_decides_from_another_process(cli, decision, output):
    command = [sys.executable, "-m", "agency.cli", "run", "team:app", "gated", '"draft"']
    with subprocess.Popen(command, env=os.environ | ENVIRONMENT, stdout=subprocess.PIPE) as running:
        while not (waiting := json.loads(cli("approvals", "--json")[1])):
            assert running.poll() is None
        assert 'Ship?\n"draft"' in cli("approvals")[1]
        assert cli(*decision, waiting[0]["id"], "--by", "ops")[0] == 0
        assert json.loads(running.stdout.read()) == output
    [approval] = json.loads(cli("show", waiting[0]["task_id"], "--json")[1])["approvals"]
    assert (approval["decision"]["by"], approval["decision"]["approved"]) == ("ops", decision[0] == "approve")


def test_run_says_how_to_decide_and_tasks_shows_the_wait(cli):
    command = [sys.executable, "-m", "agency.cli", "run", "team:app", "gated", '"draft"', "--store", "sqlite:///a b.db"]
    with subprocess.Popen(command, env=os.environ | ENVIRONMENT, stderr=subprocess.PIPE, text=True) as running:
        said = "".join(running.stderr.readline() for _ in range(5))
        assert 'Ship?\n"draft"' in said
        assert " approval " in cli("tasks", "--store", "sqlite:///a b.db")[1]
        assert cli(*shlex.split(re.search("agency (approve .*),", said)[1]))[0] == 0
        assert running.wait() == 0


def test_a_failed_run_tells_its_error_once(cli, caplog):
    assert (cli("run", "team:app", "picky", '"bad"')[2] + caplog.text).count("ValueError") == 1


@pytest.mark.parametrize("module", ["team.py", "./team.py", "{here}/team.py", "../{name}/team"])
def test_an_app_may_be_named_by_its_file(cli, tmp_path, module):
    assert cli("run", module.format(here=tmp_path, name=tmp_path.name) + ":app", "echo", "1")[:2] == (0, "1\n")


def test_looking_makes_no_store(cli, tmp_path):
    code, out, err = cli("tasks", "--json")
    assert (code, out, "no store at" in err, (tmp_path / ".agency").exists()) == (0, "[]\n", True, False)


@pytest.mark.parametrize("command", [["worker", "team:app"], ["serve", "team:app"], ["run", "team:app", "echo", "1"]])
def test_a_missing_key_is_found_before_any_task_can_fail(cli, monkeypatch, command):
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("AGENCY_MODEL", "openai:gpt-4o")
    code, _, err = cli(*command)
    assert (code, "Set OPENAI_API_KEY" in err) == (2, True)


@pytest.mark.parametrize("arguments", [["tasks", "--limit", "-1"], ["worker", "team:app", "--slots", "0"]])
def test_a_count_must_be_above_zero(cli, capsys, arguments):
    with pytest.raises(SystemExit):
        cli(*arguments)
    assert "not a whole number above 0" in capsys.readouterr().err
