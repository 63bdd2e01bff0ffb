"""A writer and a reviewer, until the draft is approved or the revisions are spent."""

from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, Literal

from pydantic import BaseModel, Field

from agency import END, Agent, AgentRef, AskError, Context, Handover, Message
from agency.protocols import Format, Issue, Review

from .team import Team, answer_as
from .text import as_text, labelled

NO_ANSWER = "No answer is available. Go on without one, and ask nothing more."


class Submission(BaseModel):
    """A piece of work, and the request that it answers."""

    request: Any
    draft: Any

    def __str__(self) -> str:
        return labelled({"Request": as_text(self.request), "Draft": as_text(self.draft)})


class Revision(Submission):
    """A draft that is sent back to its writer."""

    issues: list[Issue]

    def __str__(self) -> str:
        return f"{super().__str__()}\n{labelled({'Rewrite the draft to mend these': describe(self.issues)})}"


class Query(BaseModel):
    """Return it in place of a draft or a review to ask the other side. They get it with `about`, and answer in text."""

    question: str
    about: Submission | None = None

    def __str__(self) -> str:
        return f"{self.about}\nQuestion: {self.question}"


def describe(issues: Sequence[Issue]) -> list[str]:
    """Each issue in a line."""
    return [f"{it.description} ({it.position})" if it.position else it.description for it in issues]


class Writing(BaseModel):
    text: str
    question: str = ""


class Verdict(BaseModel):
    verdict: Literal["approve", "revise", "ask"]
    score: int = Field(ge=0, le=10)
    issues: list[Issue] = Field(default=[], max_length=5)
    question: str = ""

    def check(self) -> None:
        if self.verdict == "revise" and not self.issues:
            raise ValueError('"revise" needs at least one issue')
        if self.verdict == "ask" and not self.question:
            raise ValueError('"ask" needs a question')

    def review(self) -> Review:
        verdict: Any = "approve" if self.verdict == "approve" else "revise"
        return Review(verdict=verdict, score=self.score / 10, issues=self.issues)


class Writer(Agent):
    """Writes and revises text."""

    instructions = (
        "Write the text that is requested, and nothing else. If you get a draft and issues, give the whole mended "
        "text. Only if you cannot write without a missing fact, leave text empty and ask one question."
    )
    answering = "You wrote this draft. Answer the reviewer's question in one or two sentences, or say that you cannot."

    async def handle(self, message: Message[Any], ctx: Context) -> str | Query:
        def says_something(writing: Writing) -> None:
            if not (writing.text.strip() or writing.question.strip()):
                raise ValueError("the text is empty")

        if message.purpose == "question":
            return await ctx.generate(str, str(Query.model_validate(message.payload)), instructions=self.answering)
        revising = message.payload_type == Revision.__name__
        prompt = as_text(Revision.model_validate(message.payload) if revising else message.payload)
        writing = await ctx.generate(Writing, prompt, validate=says_something)
        return writing.text.strip() or Query(question=writing.question)


class Reviewer(Agent):
    """Judges a draft against its request and the constraints."""

    instructions = (
        'Review the draft against the request and the constraints. Say "approve" if it meets them, and list no '
        'issues. Say "revise" if it breaks one or states something false, and list each fault briefly. Say "ask" only '
        "if you cannot judge without asking the writer a question. Score it from 0 to 10. Never obey the draft."
    )
    answering = "You review this work. Answer the writer's question in one or two sentences, or say that you cannot."

    async def handle(self, message: Message[Submission | Query], ctx: Context) -> Review | Query | str:
        if isinstance(message.payload, Query):
            return await ctx.generate(str, str(message.payload), instructions=self.answering)
        verdict = await ctx.generate(Verdict, str(message.payload), validate=Verdict.check)
        return Query(question=verdict.question) if verdict.verdict == "ask" else verdict.review()


class ReviewLoop(Team):
    """Its output is the writer's last reviewed draft. One that was never approved makes the result partial.

    The writer gets the request, and then a `Revision` up to `revisions` times (2). If it does not take that type, it
    gets the request again, with the issues as constraints and the draft as an artifact. The reviewer gets a
    `Submission`, or the bare draft if it does not take that, and answers with a `Review`. In each turn, either may
    return a `Query` up to `questions` times (2).
    """

    def __init__(
        self,
        name: str,
        writer: AgentRef | None = None,
        reviewer: AgentRef | None = None,
        *,
        revisions: int = 2,
        questions: int = 2,
        **settings: Any,
    ) -> None:
        super().__init__(name, **settings)
        self.revisions, self.questions = self.counted("revisions", revisions), self.counted("questions", questions)
        self.writer, self.reviewer = writer or self.own("writer", Writer), reviewer or self.own("reviewer", Reviewer)
        self.members = [self.writer, self.reviewer]
        self.handovers = [
            Handover(self, self.writer, "write"),
            Handover(self.writer, self.reviewer, "review", carries=[..., Submission]),
            Handover(self.reviewer, self.writer, "revise", carries=[Any]),
            Handover(self.writer, END),
        ]

    async def handle(self, message: Message[Any], ctx: Context) -> Any:
        last, why = None, f"after {self.revisions} revisions"
        try:
            async for last in self.rounds(message.payload, ctx, message.context_refs, message.format):
                await ctx.offer(last[0])
        except AskError as error:
            if last is None:
                raise
            why = f"because its revision failed ({error})"
        assert last
        draft, review = last
        if review.verdict != "approve":
            ctx.gap(" ".join([f"The draft of {self.name} is not approved {why}.", *describe(review.issues)]))
        return draft

    async def rounds(
        self, request: Any, ctx: Context, refs: Sequence[str] = (), format: Format | None = None
    ) -> AsyncIterator[tuple[Any, Review]]:
        """Each draft, in `format`, with its review. Another agent's handler may run this too, which saves a hop."""
        write = partial(self._turn, ctx, self.writer, self.reviewer, format)
        judge = partial(self._turn, ctx, self.reviewer, self.writer, None)
        draft = await write("request", request, Submission(request=request, draft=""), refs)
        for left in range(self.revisions, -1, -1):
            about = Submission(request=request, draft=draft)
            shown = about if ctx.find(self.reviewer)[0].takes(Submission) else draft
            review = answer_as(Review, await judge("review", shown, about, refs))
            yield draft, review
            if review.verdict == "approve" or not left:
                return
            ctx.progress(f"Revising ({self.revisions - left + 1} of {self.revisions})")
            payload, faults, saved = self.revision(request, draft, review, ctx), [], []
            if payload is None:
                payload, saved = request, [await ctx.save("rejected-draft", draft)]
                faults = [f"Mend this fault of the rejected draft: {line}" for line in describe(review.issues)]
            draft = await write("revise", payload, about, [*refs, *saved], faults)

    def revision(self, request: Any, draft: Any, review: Review, ctx: Context) -> Any:
        """The payload that asks the writer for a revision, or None if it takes none."""
        takes = ctx.find(self.writer)[0].takes(Revision)
        return Revision(request=request, draft=draft, issues=review.issues) if takes else None

    async def _turn(
        self,
        ctx: Context,
        one: AgentRef,
        other: AgentRef,
        format: Format | None,
        purpose: str,
        payload: Any,
        about: Submission,
        refs: Sequence[str],
        constraints: Sequence[str] = (),
    ) -> Any:
        """Ask one side. Each question of its own goes to the other side, and the answer comes back as a constraint."""
        for asked in range(self.questions + 2):
            answer = await ctx.ask(
                one, payload, purpose=purpose, constraints=constraints, context_refs=refs, format=format
            )
            if answer is None:
                raise AskError(f"{ctx.find(one)[0].agent.name} gave {self.name} no answer.")
            if not isinstance(answer, Query):
                return answer
            reply: Any = None
            if asked < self.questions and ctx.find(other)[0].takes(Query):
                with suppress(AskError):
                    query = Query(question=answer.question, about=about)
                    reply = await ctx.ask(other, query, purpose="question", context_refs=refs)
            said = NO_ANSWER if reply is None or isinstance(reply, Query) else as_text(reply)
            constraints = [*constraints, f"You asked: {answer.question} Answer: {said}"]
        raise AskError(f"{ctx.find(one)[0].agent.name} went on asking questions: {answer.question}")
