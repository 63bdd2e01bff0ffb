import runpy
from functools import partial
from pathlib import Path

import pytest

import agency
from agency.testing import ScriptedModel, tool_call

EXAMPLES = Path(__file__).parents[2] / "examples"
APPROVE, NEXT = {"verdict": "approve", "score": 9}, {"reason": "Met.", "verdict": "pass"}
SAID = {"conclusion": "Serve soup.", "reason": "It is warm."}


def debate(speaker):
    return [SAID, SAID, {"agreed": True}, SAID, SAID, {"speakers": [speaker]}, {"choice": 1}, {"choice": 1}]


def step(number, after=(), **fields):
    return {"number": number, "goal": f"Step {number}", "after": after, "done_when": "it is there"} | fields


# The model's replies, something that its last prompt must hold, and what is printed.
SCRIPTS = {
    "pipeline": ([{"product": "kettle", "problem": "a leak"}, "Sorry."], "a leak", "Sorry."),
    "supervisor": (
        [{"steps": [step(1, role="write"), step(2, [1], role="translate")]}, "Bread!", "Pain !"],
        "Bread!",
        "Pain !",
    ),
    "plan_and_execute": (
        [{"steps": [step(1)]}, tool_call("stock", product="Bolts"), "120", NEXT, APPROVE],
        "120",
        "120",
    ),
    "debate": (debate("Doctor"), "1. Serve soup.", "Serve soup."),
    "review_loop": ([{"text": "Closed."}, APPROVE], "Closed.", "Closed."),
    "content_studio": (
        [{"topic": "Tides", "outline": ["Moon"], "style_rules": []}, "It pulls.", APPROVE],
        "Moon",
        "It pulls.",
    ),
    "drift_check": (
        [
            "Bell.",
            {"reason": "No.", "relevance": 0},
            {"steps": [step(1)]},
            "Rarely.",
            {"reason": "Yes.", "relevance": 9},
        ],
        "cactus",
        "Rarely.",
    ),
    "triage": ([{"kind": "simple"}, "Lima."], "Peru", "Lima."),
    "mixed": ([*debate("Cook"), "We serve soup.", "Servimos sopa."], "We serve soup.", "Servimos sopa."),
}


@pytest.mark.parametrize("name", SCRIPTS)
def test_the_example_runs(name, monkeypatch, capsys):
    script, passed_on, printed = SCRIPTS[name]
    model, real = ScriptedModel(script), partial(agency.Agency, store="memory://")
    monkeypatch.setattr(agency, "Agency", lambda agents, **_: real(agents, model=model))
    runpy.run_path(str(EXAMPLES / f"{name}.py"), run_name="__main__")
    assert (capsys.readouterr().out, len(model.prompts)) == (f"{printed}\n", len(script))
    assert passed_on in model.prompts[-1]
