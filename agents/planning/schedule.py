"""Running a plan: each item starts the moment its dependencies have delivered.

Every change goes through `record`, which stores it before it is acted on, so nobody departs from the stored plan.
Only the loop that calls `next` reads or changes the plan. The items' branches get what they need when they start, so
a replay does not depend on timing.
"""

from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from itertools import count
from typing import Any

from agency import Amendment, AskError, Context, LimitError, Message
from agency.protocols import ItemResult, PlanItem

from .progress import UPDATES, PlanEdit, PlanProgress, PlanUpdate

Work = Callable[[Any], Awaitable[ItemResult]]


class Schedule:
    """One run of a plan, inside one hop. An item whose `work` raises `AskError` is skipped, and its error kept.

    Once `limits` holds an error, nothing more starts. With `amendable`, `next` also gives what people send to the task.
    """

    def __init__(
        self, message: Message[Any], ctx: Context, roles: dict[str, str], work: Work, *, amendable: bool = False
    ) -> None:
        self.plan = PlanProgress(team=message.recipient, roles=roles)
        self.errors: dict[str, AskError] = {}
        self.limits: list[LimitError] = []
        self._run, self._ctx, self._work, self._amendable = message.id, ctx, work, amendable
        self._ready: list[str] = []
        self._unmet: dict[str, set[str]] = {}
        self._dependents: dict[str, list[str]] = {}
        self._running: dict[str, str] = {}
        self._amendments: list[Amendment] = []
        self._seen: set[str] = set()
        self._listening = self._replaying = False
        self._names = map(str, count())

    @asynccontextmanager
    async def running(self, items: Sequence[PlanItem]) -> AsyncIterator[None]:
        """Store the plan. Inside the block, call `next` until it gives None. Raises `GateError` for a bad plan."""
        edit = PlanEdit(put=list(items))
        self.plan.check(edit)
        await self.record(team=self.plan.team, roles=self.plan.roles, edit=edit)
        async with self._ctx.branches() as self._branches:
            yield
        blocked = "A limit was reached first." if self.limits else "It needs an item that is not covered."
        if left := self.plan.having("waiting"):
            await self.record(results=[ItemResult(item_id=it.id, status="skipped", summary=blocked) for it in left])

    async def complete(self, items: Sequence[PlanItem]) -> None:
        """Run a plan to its end, with nothing done between its items."""
        async with self.running(items):
            while await self.next():
                pass

    async def record(self, **changes: Any) -> None:
        """Store a `PlanUpdate` with these fields, and act on it. An edit must have passed `plan.check`."""
        update = PlanUpdate(run=self._run, **changes)
        await self._ctx.save(UPDATES, update.model_dump(exclude_defaults=True))
        undone = any(self.plan.delivered(result.item_id) for result in update.results)
        self.plan.apply(update)
        if undone or "edit" in changes:
            self._index()
            return
        for id in (result.item_id for result in update.results if self.plan.delivered(result.item_id)):
            for dependent in self._dependents.pop(id, ()):
                self._unmet[dependent].remove(id)
                self._ready += [] if self._unmet[dependent] else [dependent]

    async def next(self) -> ItemResult | Amendment | None:
        """Start what is ready, and wait for an item's result or an amendment. None when nothing more can start."""
        while self.limits or not self._amendments:
            await self._start()
            if not self._running:
                if self.limits or not (self._amendable and self._receive(await self._ctx.amendments())):
                    return None
                continue
            ended = await self._branches.next()
            self._replaying = ended.replayed
            if ended.name not in self._running:
                self._listening = False
                self._receive(ended.value)
                continue
            id = self._running.pop(ended.name)
            result = ItemResult(item_id=id, status="skipped", summary=str(ended.error))
            try:
                result = ended.value
            except AskError as error:
                self.errors[id] = error
            except LimitError as error:
                self.limits.append(error)
            await self.record(results=[result])
            return result
        return self._amendments.pop(0)

    def raise_if_stopped(self) -> None:
        """Raise the limit that was reached, or the first failure if no item has delivered."""
        failures = [] if self.plan.having("done", "low_confidence") else list(self.errors.values())
        errors: Sequence[Exception] = self.limits or failures
        if errors:
            # With all of them as its cause, `agency retry` sends each of these asks again.
            raise errors[0] from ExceptionGroup("the items that stopped", errors)

    def progress(self, text: str) -> None:
        """Like `ctx.progress`, but not said again by a replay, which would make a long plan's events quadratic."""
        if not self._replaying:
            self._ctx.progress(text)

    async def _start(self) -> None:
        ready, self._ready = [] if self.limits else self._ready, []
        if self._amendable and not self._listening and not self.limits:
            self._listening = True
            self._branches.start(next(self._names), self._ctx.amendments(wait=True))
        if ready:
            await self.record(started=ready)
        for id in ready:
            self._running[name := next(self._names)] = id
            self._branches.start(name, self._work(self.plan.items[id]))

    def _receive(self, amendments: list[Amendment]) -> bool:
        self._amendments = [it for it in amendments if it.id not in self._seen]
        self._seen.update(it.id for it in amendments)
        return bool(self._amendments)

    def _index(self) -> None:
        """Work out what each waiting item lacks. Between edits, a result touches only its own dependents."""
        waiting = self.plan.having("waiting")
        self._unmet = {it.id: {id for id in it.dependencies if not self.plan.delivered(id)} for it in waiting}
        self._ready, self._dependents = [id for id, unmet in self._unmet.items() if not unmet], defaultdict(list)
        for id, unmet in self._unmet.items():
            for dependency in unmet:
                self._dependents[dependency].append(id)
