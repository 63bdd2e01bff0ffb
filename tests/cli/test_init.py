import json
import os
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

from agency.cli import main
from tests.mock_llm import MockLLM
from tests.processes import ENVIRONMENT


def python(*arguments, **settings):
    environment = os.environ | ENVIRONMENT | settings
    return subprocess.run([sys.executable, "-m", *arguments], cwd="a/b", env=environment, capture_output=True)


def test_the_project_passes_its_own_test_and_runs():
    assert main(["init", "a/b"]) == 0
    assert b"1 passed" in python("pytest", PYTEST_DISABLE_PLUGIN_AUTOLOAD="1").stdout
    notes = [{"title": title, "text": "The moon pulls."} for title in ("Draft", "Edited")]
    with MockLLM(notes) as llm:
        settings = {"AGENCY_MODEL": "openai:mock", "OPENAI_BASE_URL": llm.url}
        run = python("agency.cli", "run", "team:app", "Editor", '"tides"', **settings)
    assert (run.returncode, json.loads(run.stdout)) == (0, notes[1])


@pytest.mark.parametrize("name", ["team.py", "test_team.py"])
def test_a_file_in_the_way_is_kept_and_nothing_is_written(name, capsys):
    Path(name).write_text("mine")
    assert main(["init"]) == 2
    assert {file.name: file.read_text() for file in Path().iterdir()} == {name: "mine"}
    assert f"{name} exists" in capsys.readouterr().err


def test_an_existing_gitignore_is_kept():
    Path(".gitignore").write_text("mine")
    assert main(["init"]) == 0
    assert (Path(".gitignore").read_text(), Path("team.py").exists()) == ("mine", True)


def test_a_folder_that_cannot_be_made_is_named(capsys):
    Path("file").touch()
    assert main(["init", "file"]) == 2
    assert "cannot be written to file" in capsys.readouterr().err


@pytest.mark.parametrize(("argv", "shown"), [([], "init"), (["--version"], version("agency-dispatch"))])
def test_the_bare_command_lists_the_commands_and_the_version_can_be_asked_for(argv, shown, capsys):
    with pytest.raises(SystemExit, match="0"):
        main(argv)
    assert shown in capsys.readouterr().out
