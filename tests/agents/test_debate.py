import pytest

from agency import Agency, PermanentError, WiringError
from agency.agents import Debate, Debater
from agency.testing import ScriptedModel, crash_and_replay


def debate(names="ABC", **options):
    return Debate("debate", [Debater(name=name) for name in names], **options)


def script(votes, agreed=False, silent=""):
    def reply(request):
        fields, speaker = request.output_schema["properties"], request.turns[0].text.split()[2]
        if speaker in silent:
            return PermanentError("hoarse")
        if "agreed" in fields:
            return {"agreed": agreed, "focus": "What of sleep?"}
        if "speakers" in fields:
            return {"speakers": ["A", list(votes)[-1]]}
        if "choice" in fields:
            return {"choice": votes[speaker]}
        return {"conclusion": "tea" if speaker == "A" else "coffee", "reason": "long " * 200}

    return ScriptedModel(reply)


async def run(team, model):
    async with Agency([team], store="memory://", model=model) as agency:
        return await agency.run(team, "Tea or coffee?")


async def test_five_rounds_then_a_vote_that_keeps_the_dissent():
    model = script({"A": 1, "B": 2, "C": 2})
    out = (await run(debate(), model)).output
    assert (out.conclusion, out.votes, out.tied) == ("coffee", {"tea": 1, "coffee": 2}, False)
    assert (out.rounds, out.agreed, list(out.dissent), out.dissent["A"].conclusion) == (5, False, ["A"], "tea")
    assert len(model.prompts) == 5 * 4 + 3 + 1 + 3
    second_round, fifth_round = model.prompts[4], model.prompts[16]
    assert "C: coffee" in second_round and "What of sleep?" in second_round and "long " * 100 not in second_round
    assert len(fifth_round) == len(second_round)


async def test_agreement_ends_the_rounds_but_a_debater_may_still_dissent():
    out = (await run(debate(), script({"A": 1, "B": 1, "C": 0}, agreed=True))).output
    assert (out.rounds, out.agreed, out.conclusion, list(out.dissent)) == (1, True, "tea", ["C"])


async def test_a_tie_is_shown_and_a_conclusion_without_votes_is_partial():
    tied = await run(debate("AB", rounds=1), script({"A": 2, "B": 1}))
    assert (tied.output.conclusion, tied.output.tied, "tied" in str(tied.output)) == ("tea", True, True)
    assert (await run(debate("AB", rounds=1), script({"A": 0, "B": 0}))).status == "partial"


async def test_a_failed_debater_is_named_and_the_rest_go_on():
    result = await run(debate(rounds=2), script({"A": 2, "C": 2}, silent="B"))
    assert (result.status, result.output.conclusion, len(result.gaps)) == ("partial", "coffee", 1)
    assert result.gaps[0].startswith("B left")
    assert (await run(debate(), script({}, silent="ABC"))).status == "failed"


def test_a_debate_needs_two_debaters_and_a_round():
    for options in ({"names": "A"}, {"rounds": 0}):
        with pytest.raises(WiringError):
            debate(**options)


async def test_a_crash_at_any_write_changes_nothing():
    model = script({"A": 1, "B": 2, "C": 2})
    results = await crash_and_replay(lambda: Agency([debate(rounds=2)], model=model), "debate", "Tea or coffee?")
    assert (len(results) > 10, results[0].output.conclusion) == (True, "coffee")
