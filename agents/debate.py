"""Short turns under a moderator, then closing summaries that are merged and voted on."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, Literal

from pydantic import BaseModel, Field, create_model

from agency import Agent, AgentRef, AskError, Context, Handover, Message

from .team import M, Team, answer_as
from .text import as_text, labelled, shorten

MOST_TURN = 400
"""The characters of a conclusion, and of its reason, that the others hear."""


class Position(BaseModel):
    """A turn, or a closing summary."""

    conclusion: str
    reason: str

    def __str__(self) -> str:
        return f"{shorten(self.conclusion, MOST_TURN)} Reason: {shorten(self.reason, MOST_TURN)}"


class Floor(BaseModel):
    """The debate as it stands: the last round's positions by speaker, and for a vote the proposals, from 1."""

    question: Any
    positions: dict[str, Position] = {}
    focus: str = ""
    proposals: list[str] = []

    def __str__(self) -> str:
        return labelled(
            {
                "Question": as_text(self.question),
                "Positions": [f"{speaker}: {position}" for speaker, position in self.positions.items()],
                "The moderator asks": self.focus,
                "Proposals": [f"{number}. {text}" for number, text in enumerate(self.proposals, 1)],
            }
        )


class Ruling(BaseModel):
    """The moderator's word on a round. `focus` is what the next one should settle."""

    agreed: bool
    focus: str = ""


class Proposals(BaseModel):
    """The closing summaries with duplicates merged, the best supported first."""

    proposals: list[str] = Field(min_length=1)


class Vote(BaseModel):
    """A proposal's number, or 0 for none of them."""

    choice: int = Field(ge=0)


class Resolution(BaseModel):
    """How a debate ended. `dissent` has the closing summary of each debater who did not vote for the conclusion."""

    conclusion: str
    votes: dict[str, int]
    """By proposal."""
    tied: bool
    """The vote was even, and the moderator's order decided."""
    dissent: dict[str, Position]
    rounds: int
    agreed: bool
    """The rounds ended in agreement."""

    def __str__(self) -> str:
        conclusion = f"{self.conclusion} (The vote was tied.)" if self.tied else self.conclusion
        return "\n".join([conclusion, *(f"{name} dissents: {position}" for name, position in self.dissent.items())])


class Debater(Agent):
    """Argues from its `stance`. Its messages have the purposes "argue", "close" and "vote"."""

    stance = ""
    instructions = "You are {name} in a debate. {stance}"
    prompts = {
        "argue": "Answer the question in one short sentence, and give your reason in another. If others have spoken, "
        "answer their strongest point, or change your mind if it is better than yours.",
        "close": "The debate is over. Give your final answer in one short sentence, and your main reason in another.",
        "vote": "Vote for the proposal that you find best: give its number, or 0 if you reject them all.",
    }

    async def handle(self, message: Message[Floor], ctx: Context) -> Position | Vote:
        def on_the_ballot(vote: Vote) -> None:
            if vote.choice > len(message.payload.proposals):
                raise ValueError(f"there is no proposal {vote.choice}")

        who = self.instructions.replace("{name}", self.name).replace("{stance}", self.stance)
        prompt = f"{message.payload}\n{self.prompts[message.purpose]}"
        if message.purpose == "vote":
            return await ctx.generate(Vote, prompt, instructions=who, validate=on_the_ballot)
        return await ctx.generate(Position, prompt, instructions=who)


class Moderator(Agent):
    """Takes no side. Its messages have the purposes "rule" and "merge"."""

    instructions = (
        "You moderate a debate and take no side. agreed is true only if all positions give the same answer to the "
        "question. If they do not, give as focus one short question that would settle their difference."
    )
    merging = (
        "Name one speaker for each different answer that these positions give, the best argued first. "
        "Of speakers who give the same answer, name only the clearest."
    )

    async def handle(self, message: Message[Floor], ctx: Context) -> Ruling | Proposals:
        if message.purpose == "merge":
            # Proposals keep a speaker's own words, because a small model that rewords them changes their sense.
            positions = message.payload.positions
            speaker: Any = Literal[*positions]
            wanted: Any = create_model("Speakers", speakers=(list[speaker], Field(min_length=1)))
            chosen = await ctx.generate(wanted, str(message.payload), instructions=self.merging)
            return Proposals(proposals=[positions[name].conclusion for name in chosen.speakers])
        return await ctx.generate(Ruling, str(message.payload))


class Debate(Team):
    """Up to `rounds` rounds (5), ended early by agreement. In each, all speak at once and hear only the round before.

    A debater that fails is left out from then on, which makes the result partial.
    """

    def __init__(
        self,
        name: str,
        debaters: Sequence[AgentRef],
        *,
        moderator: AgentRef | None = None,
        rounds: int = 5,
        **settings: Any,
    ) -> None:
        super().__init__(name, **settings)
        self.debaters, self.rounds = self.listed("debaters", debaters, 2), self.counted("rounds", rounds, 1)
        self.moderator = moderator or self.own("moderator", Moderator)
        self.members = [self.moderator, *self.debaters]
        self.handovers = [
            Handover(self, self.moderator, "moderate", carries=[Floor]),
            *(Handover(self, debater, "argue", carries=[Floor]) for debater in self.debaters),
        ]

    async def handle(self, message: Message[Any], ctx: Context) -> Resolution:
        seats: dict[str, AgentRef] = {}
        for number, debater in enumerate(self.debaters, 1):
            name = ctx.find(debater)[0].agent.name
            seats[f"{name} {number}" if name in seats else name] = debater

        async def hear(purpose: str, floor: Floor, wanted: type[M]) -> dict[str, M]:
            async def one(debater: AgentRef) -> M | AskError:
                try:
                    answer = await ctx.ask(debater, floor, purpose=purpose, context_refs=message.context_refs)
                    return answer_as(wanted, answer)
                except AskError as error:
                    return error

            heard = {}
            for name, answer in zip(list(seats), await ctx.gather(map(one, seats.values())), strict=True):
                if not isinstance(answer, AskError):
                    heard[name] = answer
                    continue
                del seats[name]
                if not seats:
                    raise answer
                ctx.gap(f"{name} left the debate: {answer}")
            return heard

        floor, ruling, rounds = Floor(question=message.payload), Ruling(agreed=False), 0
        while rounds < self.rounds and not ruling.agreed:
            rounds += 1
            ctx.progress(f"Round {rounds} of at most {self.rounds}")
            floor = Floor(question=message.payload, positions=await hear("argue", floor, Position))
            ruling = answer_as(Ruling, await ctx.ask(self.moderator, floor, purpose="rule"))
            floor.focus = "" if ruling.agreed else ruling.focus

        floor.focus = ""
        floor.positions = closings = await hear("close", floor, Position)
        merged = answer_as(Proposals, await ctx.ask(self.moderator, floor, purpose="merge"))
        floor.proposals = proposals = list(dict.fromkeys(merged.proposals))
        choices = {name: vote.choice for name, vote in (await hear("vote", floor, Vote)).items()}
        counts = Counter(choices.values())
        votes = {proposal: counts[number] for number, proposal in enumerate(proposals, 1)}
        winner = max(votes, key=votes.__getitem__)
        if not votes[winner]:
            ctx.gap(f"No debater of {self.name} voted for any proposal.")
        return Resolution(
            conclusion=winner,
            votes=votes,
            tied=list(votes.values()).count(votes[winner]) > 1,
            dissent={name: said for name, said in closings.items() if choices.get(name) != proposals.index(winner) + 1},
            rounds=rounds,
            agreed=ruling.agreed,
        )
