"""What a user gets: a small install, types that check, settings in a fixed order, and errors that say what to do."""

import os
import subprocess
import sys
from importlib.metadata import packages_distributions, requires
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from agency import Agency, Agent
from agency.cli import main
from agency.testing import ScriptedModel
from tests.processes import ENVIRONMENT

ROOT = Path(__file__).parents[1]


def brings(name):
    """A distribution, and all that it installs with no extra."""
    needed = (it for it in map(Requirement, requires(name) or ()) if not it.marker or it.marker.evaluate({"extra": ""}))
    return {canonicalize_name(name)}.union(*(brings(it.name) for it in needed))


@pytest.fixture(scope="module")
def base_install():
    """Runs the command where no package can be imported but those of the base install."""
    base = brings("agency-dispatch")
    hidden = [name for name, of in packages_distributions().items() if not base & set(map(canonicalize_name, of))]
    hide = f"import sys; sys.modules.update(dict.fromkeys(set({hidden}) - set(sys.modules) - sys.stdlib_module_names))"
    program = f"{hide}; from agency.cli import main; sys.exit(main())"

    def run(*arguments):
        command = [sys.executable, "-c", program, *arguments]
        return subprocess.run(command, env=os.environ | ENVIRONMENT, capture_output=True, text=True)

    return run


def test_the_base_install_has_fewer_packages_than_langgraphs_38():
    assert 5 < len(brings("agency-dispatch")) < 38


def test_every_dependency_has_a_lower_bound():
    others = [it for it in map(Requirement, requires("agency-dispatch")) if it.name != "agency-dispatch"]
    assert [it for it in others if not {">=", "==", "~="} & {bound.operator for bound in it.specifier}] == []


def test_the_base_install_runs_the_engine(base_install):
    Path("plain.py").write_text(
        "from agency import Agency, Agent\n"
        "from agency.testing import ScriptedModel\n"
        "app = Agency([Agent(name='poet', instructions='Rhyme.')], model=ScriptedModel(['A poem.']))\n"
    )
    run = base_install("run", "plain:app", "poet", '"tides"')
    assert (run.returncode, run.stdout) == (0, '"A poem."\n')


@pytest.mark.parametrize(
    ("command", "extra"),
    [
        ('run team:app Editor "tides" --model openai:any', "openai"),
        ("serve team:app", "service"),
        ("search tides --sources team.py", "documents"),
    ],
)
def test_a_missing_extra_says_what_to_install(command, extra, base_install):
    main(["init"])
    run = base_install(*command.split())
    assert run.returncode == 1
    assert f'[{extra}]"' in run.stderr
    assert "Traceback" not in run.stderr


def test_a_missing_key_or_model_says_what_to_set(monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL"):
        monkeypatch.delenv(name, raising=False)
    poet = Agent(name="poet", instructions="Rhyme.")
    assert "AGENCY_MODEL" in Agency([poet]).run_sync(poet, "tides").error
    assert "OPENAI_API_KEY" in Agency([poet], model="openai:any").run_sync(poet, "tides").error


def test_an_argument_wins_over_a_variable_and_that_over_the_default(monkeypatch):
    poet = Agent(name="poet", instructions="Rhyme.")
    monkeypatch.setenv("AGENCY_STORE", "sqlite:///variable.db")
    monkeypatch.setenv("AGENCY_MODEL", "local:variable.gguf")
    given = Agency([poet], store="sqlite:///argument.db", model=ScriptedModel(["A poem."]))
    assert given.run_sync(poet, "tides").output == "A poem."
    assert {file.name for file in Path().rglob("*.db")} == {"argument.db"}
    assert "variable.gguf" in Agency([poet]).run_sync(poet, "tides").error
    assert {file.name for file in Path().rglob("*.db")} == {"argument.db", "variable.db"}


TYPED = """
from typing import Any, assert_type

from support_tickets import Billing, Choice, Reply, Ticket

from agency import Agent, Context, Message, Send


class Sends(Agent):
    async def handle(self, message: Message[str], ctx: Context) -> Send[int] | Send[str]:
        return Send("next", 1)


class Either(Agent):
    async def handle(self, message: Message[str], ctx: Context) -> Send[str] | int:
        return 1


async def count(text: str) -> int:
    return len(text)


class Checked(Agent):
    async def handle(self, message: Message[Ticket], ctx: Context[Choice]) -> None:
        assert_type(message.payload, Ticket)
        assert_type(ctx.state, Choice)
        assert_type(await ctx.ask(Billing, message.payload), Reply)
        assert_type(await ctx.ask(Billing(), message.payload), Reply)
        assert_type(await ctx.gather(ctx.ask(Billing, it) for it in [message.payload]), list[Reply])
        assert_type(await ctx.ask(Sends, "x"), Any)
        assert_type(await ctx.ask(Either, "x"), int)
        assert_type(await ctx.generate(Choice), Choice)
        assert_type(await ctx.step("count", count, "text"), int)
        assert_type((await ctx.approve(5)).payload, int)
"""


def test_a_users_agents_pass_strict_mypy_and_ask_infers_its_reply():
    main(["init"])
    Path("typed.py").write_text(TYPED)
    files = ["typed.py", "team.py", "test_team.py", ROOT / "examples" / "support_tickets.py"]
    # Agency is found as an installed package, which takes py.typed. Its heavy extras say nothing of a user's types.
    light = "pydantic_ai.*,openai.*,anthropic.*,mcp.*,numpy.*,pymilvus.*,huggingface_hub.*,psycopg.*,gguf.*,httpx2.*"
    Path("mypy.ini").write_text(
        f"[mypy]\nstrict = true\ncache_dir = {os.devnull}\n[mypy-{light}]\nfollow_imports = skip\n"
    )
    run = subprocess.run([sys.executable, "-m", "mypy", *files], capture_output=True, text=True)
    assert run.returncode == 0, run.stdout
